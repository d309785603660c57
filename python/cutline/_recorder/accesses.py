"""Reads and writes of a store."""

import functools
import hashlib
import os
import re
from dataclasses import dataclass, field

from .code import site
from .export import exporter
from .otlp import Kind, Span
from .strands import current

# All the processes of a recording share it, and it is never written down.
_SECRET = os.environ.get("CUTLINE_SECRET", "").encode()[:64]
_ID = re.compile(r"[0-9a-f-]*[0-9][0-9a-f-]*")


def text_of(value: object) -> str:
    if type(value) is str:
        return value
    if isinstance(value, (bytes, bytearray, memoryview)):
        return bytes(value).decode(errors="backslashreplace")
    return str(value)


def digest(value: object) -> str:
    """Equal values have equal digests, and nothing else can be learnt from one."""
    return hashlib.blake2b(text_of(value).encode(errors="backslashreplace"), digest_size=8, key=_SECRET).hexdigest()


@functools.lru_cache
def without_ids(key: str) -> str:
    return _ID.sub("*", key)


@dataclass(slots=True)
class Access:
    name: str
    attributes: dict[str, object]
    site: dict[str, object] = field(default_factory=site)

    def record(self, start: int | None = None) -> None:
        """It ends now. `start` is a tick of the current strand."""
        strand = current()
        started = strand.start_work()
        attributes = {"cutline.strand": strand.id, **self.attributes, **self.site}
        exporter.add(Span(self.name, strand.parent, start or started, attributes, strand.tick(), kind=Kind.CLIENT))


class Accessing:
    """Around a call to a store. It gives the start, and tells the application's own span for the call from others."""

    __slots__ = ("_strand", "_was_accessing")

    def __enter__(self) -> int:
        self._strand = strand = current()
        strand.accesses += 1
        if strand.request:
            strand.request.accesses += 1
        self._was_accessing, strand.is_accessing = strand.is_accessing, True
        return strand.start_work()

    def __exit__(self, *_exception: object) -> None:
        self._strand.is_accessing = self._was_accessing
