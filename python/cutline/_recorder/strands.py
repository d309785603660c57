"""Strands of work, and the releases and acquires that join them. docs/reference/waits.md has the convention."""

import _thread
import asyncio
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum
from typing import Any, NamedTuple

from .code import is_app_calling, site
from .export import exporter
from .otlp import Context, Span, new_span_id, new_trace_id


class Means(str, Enum):
    """What a wait goes through."""

    THREAD = "thread"
    TASK = "task"
    JOB = "job"
    PROCESS = "process"
    CALLBACK = "callback"
    FUTURE = "future"
    QUEUE = "queue"
    EVENT = "event"
    SEMAPHORE = "semaphore"
    LOCK = "lock"
    REQUEST = "request"
    REPLY = "reply"


class Mark(NamedTuple):
    """A release, for an acquire to name."""

    context: Context
    time: int
    strand: str


Marks = tuple[Mark, ...]


@dataclass(slots=True)
class Tally:
    """What one request has done, in all its strands."""

    accesses: int = 0


class Strand:
    """Work that is in program order. It leaves no span until it does something."""

    def __init__(
        self, means: Means, name: str, origin: Marks, trace: Context | None = None, at: int | None = None
    ) -> None:
        self.id = new_span_id()
        self.name = name
        self.means = means
        # What its spans descend from, while none is open.
        self.trace = trace or Context(origin[-1].context.trace if origin else new_trace_id(), "")
        self.open_spans: list[Context] = []
        self.request: Tally | None = None
        self.unseen_at_start = None if origin else f"whatever started this {means.value}"
        # A wait that may come at any time, and is not recorded.
        self.doubt: str | None = None
        self.accesses = 0
        self.is_accessing = False
        self._origin: Marks | None = origin
        self._time = at or time.time_ns()
        # The release that nothing has followed yet.
        self._latest: Marks | None = origin or None
        self._seen: Marks = origin

    @property
    def parent(self) -> Context:
        return self.open_spans[-1] if self.open_spans else self.trace

    def tick(self, at: int | None = None) -> int:
        """The time of its next event, which is later than all that it knows of."""
        if self._origin is not None:
            self.begin()
        self._latest = None
        now = at or time.time_ns()
        self._time = now if now > self._time else self._time + 1
        return self._time

    def begin(self) -> None:
        if self._origin is None:
            return
        origin, self._origin = self._origin, None
        name = f"{self.means._value_} {self.name}".strip() if self.means is not Means.PROCESS else "main thread"
        more: dict[str, object] = {"cutline.unseen": self.unseen_at_start, "cutline.strand.name": name}
        span = self.wait("start", self.means, more, origin, at=self._time)
        span.parent = self.trace
        exporter.add(span)

    def start_work(self, at: int | None = None) -> int:
        """The time at which something starts that is no wait."""
        if self.doubt:
            self.unseen(self.doubt)
        return self.tick(at)

    def span(self, name: str, attributes: dict[str, object]) -> Span:
        """Starts one."""
        start = self.start_work()
        return Span(name, self.parent, start, {"cutline.strand": self.id, **attributes})

    def wait(self, role: str, means: Means, more: dict[str, object], marks: Marks = (), at: int | None = None) -> Span:
        links = []
        for mark in marks:
            links.append(mark.context)
            self._time = max(self._time, mark.time)
        start, by = self.tick(at), means._value_
        self._time = start + 1
        attributes = {"cutline.strand": self.id, "cutline.wait": role, "cutline.by": by, **more}
        return Span(f"cutline {role} {by}", self.parent, start, attributes, start + 1, links=links)

    def release(self, means: Means, *, is_cited: bool = False) -> Marks:
        """`is_cited` asks for a span of its own, with the application's line."""
        if self._latest and not is_cited and not (self._origin and self.unseen_at_start):
            return self._latest
        span = self.wait("release", means, site() if is_cited else {})
        exporter.add(span)
        self._latest = marks = (Mark(span.context, span.start + 1, self.id),)
        return marks

    def acquire(self, means: Means, marks: Marks) -> None:
        marks = tuple(mark for mark in marks if mark.strand != self.id and mark not in self._seen)
        if marks:
            self._seen = marks
            exporter.add(self.wait("acquire", means, {}, marks))

    def join(self, other: "Strand") -> None:
        """`other` has ended."""
        if other is not self:
            self.acquire(other.means, other.release(other.means))

    def send_on(self, channel: str, means: Means) -> None:
        """A release for another process, which knows the channel's name and no id."""
        exporter.add(self.wait("release", means, {"cutline.channel": channel}))

    def receive_on(self, channel: str, means: Means) -> None:
        exporter.add(self.wait("acquire", means, {"cutline.channel": channel}))

    def unseen(self, what: str) -> None:
        """It has waited, and what for is not known."""
        exporter.add(self.wait("acquire", Means.EVENT, {"cutline.unseen": what, **site()}))


class _Local(_thread._local):
    strand: Strand | None = None
    # That of a callback which a loop is running.
    callback: Strand | None = None


_local = _Local()
_ATTRIBUTE = "_cutline_strand"


def attach(worker: object, strand: Strand) -> None:
    """`worker` is a thread, a task or a future."""
    setattr(worker, _ATTRIBUTE, strand)


def strand_of(worker: object) -> Strand | None:
    return getattr(worker, _ATTRIBUTE, None)


def of_thread() -> Strand:
    if _local.strand is None:
        thread = threading.current_thread()
        _local.strand = strand_of(thread) or Strand(Means.THREAD, thread.name, ())
        attach(thread, _local.strand)
    return _local.strand


def set_thread_strand(strand: Strand) -> None:
    _local.strand = strand


def current() -> Strand:
    loop = asyncio._get_running_loop()
    if loop is None:
        return _local.strand or of_thread()
    task = asyncio.current_task(loop)
    if task is None:
        # Callbacks are in no order, so the thread's own strand must not collect what they see.
        serving: Marks = getattr(loop, "_cutline_serving", ())
        return _local.callback or Strand(Means.CALLBACK, "", of_thread().release(Means.CALLBACK) + serving)
    strand = strand_of(task)
    if strand is None:
        strand = Strand(Means.TASK, task.get_name(), ())
        attach(task, strand)
    return strand


def on_loop_serving(loop: Any) -> None:
    """The callbacks of connections come after what the current strand has done."""
    loop._cutline_serving = getattr(loop, "_cutline_serving", ()) + current().release(Means.CALLBACK)


def fork(means: Means, name: str = "", *, is_cited: bool = False) -> Strand:
    """A new strand, which starts after all that the current one has done."""
    parent = current()
    child = Strand(means, name, parent.release(means, is_cited=is_cited or is_app_calling()), parent.parent)
    child.request = parent.request
    return child


def switch(strand: Strand | None) -> Strand | None:
    """Makes `strand` that of the running task, callback or thread. Returns the one to switch back to."""
    loop = asyncio._get_running_loop()
    if loop is None:
        previous, _local.strand = _local.strand, strand
    elif task := asyncio.current_task(loop):
        previous = strand_of(task)
        setattr(task, _ATTRIBUTE, strand)
    else:
        previous, _local.callback = _local.callback, strand
    return previous


class Running:
    """Makes a strand the current one for a while."""

    __slots__ = ("_strand",)

    def __init__(self, strand: Strand) -> None:
        self._strand: Strand | None = strand

    def __enter__(self) -> None:
        self._strand = switch(self._strand)

    def __exit__(self, *_exception: object) -> None:
        switch(self._strand)


@contextmanager
def unrecorded() -> Iterator[None]:
    strand = Strand(Means.JOB, "cutline", ())
    exporter.ignored_strand = strand.id
    with Running(strand):
        yield


def declare_blind(what: str) -> None:
    """From now on, this process may hide races."""
    strand = current()
    span = strand.span("cutline blind", {"cutline.blind": what})
    span.end = strand.tick()
    exporter.add(span)
