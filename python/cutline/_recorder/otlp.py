"""Spans, and their form in OTLP's JSON."""

import functools
import json
import os
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

Attributes = Mapping[str, object]

# Not the shared generator, which tests seed.
_random = random.Random()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_random.seed)


def new_span_id() -> str:
    return f"{_random.getrandbits(64) or 1:016x}"


def new_trace_id() -> str:
    return f"{_random.getrandbits(128) or 1:032x}"


class Kind(IntEnum):
    INTERNAL = 1
    SERVER = 2
    CLIENT = 3
    PRODUCER = 4
    CONSUMER = 5


class Context(NamedTuple):
    """A span, or with an empty `span` just a trace."""

    trace: str
    span: str


class Event(NamedTuple):
    name: str
    time: int
    attributes: Attributes


@dataclass(slots=True)
class Span:
    name: str
    parent: Context
    start: int
    attributes: dict[str, object]
    end: int | None = None
    id: str = field(default_factory=new_span_id)
    kind: Kind = Kind.INTERNAL
    links: Sequence[Context] = ()
    events: Sequence[Event] = ()
    is_error: bool = False
    dropped_attributes: int = 0
    dropped_events: int = 0
    # That of the application's tracer, if it made this span.
    resource: Attributes | None = None

    @property
    def context(self) -> Context:
        return Context(self.parent.trace, self.id)

    def json(self) -> str:
        """Put together as text, since `json.dumps` would take most of the recorder's time."""
        text = (
            f'{{"traceId":"{self.parent.trace}","spanId":"{self.id}","parentSpanId":"{self.parent.span}",'
            f'"name":{_string(self.name)},"kind":{int(self.kind)},"startTimeUnixNano":"{self.start}",'
            f'"endTimeUnixNano":"{self.end or 0}","attributes":{pairs(self.attributes)}'
        )
        if self.links:
            links = ",".join([f'{{"traceId":"{link.trace}","spanId":"{link.span}"}}' for link in self.links])
            text += f',"links":[{links}]'
        if self.events:
            text += f',"events":[{",".join(map(_event, self.events))}]'
        if self.is_error:
            text += ',"status":{"code":2}'
        if self.dropped_attributes or self.dropped_events:
            text += f',"droppedAttributesCount":{self.dropped_attributes},"droppedEventsCount":{self.dropped_events}'
        return text + "}"


def _event(event: Event) -> str:
    return f'{{"timeUnixNano":"{event.time}","name":{_string(event.name)},"attributes":{pairs(event.attributes)}}}'


def pairs(attributes: Attributes) -> str:
    try:
        texts = list(map(_remembered_pair, attributes.keys(), attributes.values()))
    except TypeError:
        # A value is a list or a mapping.
        texts = [_pair(key, value) for key, value in attributes.items()]
    return f"[{','.join(filter(None, texts))}]"


def _pair(key: str, value: object) -> str:
    return "" if value is None else f'{{"key":{_string(key)},"value":{_value(value)}}}'


_remembered_pair = functools.lru_cache(maxsize=4096, typed=True)(_pair)


def _string(text: str) -> str:
    # A lone surrogate, as from a file name, would make the JSON invalid.
    return json.encoder.encode_basestring(text if text.isascii() else text.encode(errors="backslashreplace").decode())


def _value(value: object) -> str:
    if isinstance(value, str):
        return f'{{"stringValue":{_string(value)}}}'
    if isinstance(value, bool):
        return f'{{"boolValue":{json.dumps(value)}}}'
    if isinstance(value, int):
        return f'{{"intValue":"{int(value)}"}}'
    if isinstance(value, float) and abs(value) < float("inf"):
        return f'{{"doubleValue":{float(value)}}}'
    if isinstance(value, (list, tuple)):
        return f'{{"arrayValue":{{"values":[{",".join(map(_value, value))}]}}}}'
    return _value(str(value))
