"""The application's own OpenTelemetry spans. They are put in their strands, and sent along with the waits."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Any

from .export import exporter
from .otlp import Context, Event, Kind, Span
from .patching import Call, Steps, after, around, on_import
from .strands import Mark, Means, Strand, current, switch

_TAKE_CALLS = (Kind.SERVER, Kind.CONSUMER)


@dataclass(slots=True)
class _Started:
    span: Span
    context: Context
    strand: Strand
    accesses: int
    # The strand that its own displaced.
    host: Strand | None


def _context(context: Any) -> Context:
    return Context(f"{context.trace_id:032x}", f"{context.span_id:016x}")


@functools.cache
def _kind(theirs: Enum) -> Kind:
    return Kind[theirs.name]


def _start(own: Any, _result: None) -> None:
    strand, host, kind, context, caller = current(), None, _kind(own.kind), _context(own.context), own.parent
    parent = Context(context.trace, f"{caller.span_id:016x}" if caller else "")
    # A server that has no hook, or a consumer, may take many calls in one thread.
    if kind in _TAKE_CALLS and caller and strand.trace != parent and caller.is_remote:
        host, strand = strand, Strand(Means.JOB, own.name, strand.release(Means.JOB), parent)
        switch(strand)
    start = strand.start_work(own.start_time)
    span = Span(own.name, parent, start, {"cutline.strand": strand.id}, id=context.span, kind=kind)
    # Room for the release that a span needs if it ends in another strand.
    strand.tick(start + 1)
    span.resource = own.resource.attributes
    strand.open_spans.append(context)
    exporter.unfinished[span.id] = span
    own._cutline = _Started(span, context, strand, strand.accesses, host)


def _end(own: Any, _result: None) -> None:
    started: _Started | None = vars(own).pop("_cutline", None)
    if started is None:
        return
    span, strand = started.span, started.strand
    strand.open_spans.remove(started.context)
    span.name, span.is_error = own.name, not own.status.is_ok
    # The public views copy each item in Python.
    span.attributes.update(getattr(own._attributes, "_dict", None) or own.attributes)
    if own._links:
        span.links = [_context(link.context) for link in own.links]
    if own._events:
        span.events = [Event(event.name, event.timestamp, event.attributes or {}) for event in own.events]
    span.dropped_attributes, span.dropped_events = own.dropped_attributes, own.dropped_events
    is_on_database = "db.system" in span.attributes or "db.system.name" in span.attributes
    if is_on_database and (strand.is_accessing or strand.accesses > started.accesses):
        span.attributes["cutline.echo"] = True
    if current() is not strand:
        _end_elsewhere(span, strand)
    else:
        span.end = strand.tick(own.end_time)
        if started.host:
            switch(started.host)
    if exporter.unfinished.pop(span.id, None):
        exporter.add(span)


def _end_elsewhere(span: Span, starter: Strand) -> None:
    """A span lies in one strand. So this one gets its own, after its starter and in step with its ender."""
    attributes: dict[str, object] = {"cutline.strand": starter.id, "cutline.wait": "release", "cutline.by": "future"}
    release = Span("cutline release future", span.parent, span.start, attributes, span.start + 1)
    exporter.add(release)
    origin = (Mark(release.context, span.start + 1, starter.id),)
    own = Strand(Means.CALLBACK, span.name, origin, span.parent, at=span.start)
    own.begin()
    span.start = own.tick(span.start)
    span.attributes["cutline.strand"] = own.id
    own.acquire(Means.FUTURE, current().release(Means.FUTURE))
    span.end = own.tick()
    current().join(own)


def _new_provider(call: Call) -> Steps:
    yield
    name = str(call.target.resource.attributes.get("service.name", ""))
    if not name.startswith("unknown_service"):
        exporter.service = exporter.service or name


def _patch_sdk(trace: Any) -> None:
    after(trace.Span, "start", _start)
    after(trace.Span, "end", _end)
    around(trace.TracerProvider, "__init__", _new_provider)
    around(trace.TracerProvider, "add_span_processor", _add_processor)


def _mute(module: Any) -> None:
    export: Callable[..., object] = module.OTLPSpanExporter.export

    @functools.wraps(export)
    def export_elsewhere(own: object, *args: object, **kwargs: object) -> object:
        return module.SpanExportResult.SUCCESS if _is_repeat(own) else export(own, *args, **kwargs)

    module.OTLPSpanExporter.export = export_elsewhere


def _is_repeat(own: object) -> bool:
    """Whether an exporter sends to the receiver, which gets those spans from the recorder."""
    receiver = f"{exporter.host}:{exporter.port}"
    return any(kind.__name__ == "OTLPSpanExporter" for kind in type(own).__mro__) and receiver in getattr(
        own, "_endpoint", receiver
    )


def _add_processor(call: Call) -> Steps:
    processor = call.get(1, "span_processor")
    if _is_repeat(getattr(processor, "span_exporter", None)):
        # Even muted, its queue would cost a tenth of a request.
        processor.on_end = lambda _span: None
    yield


def install() -> None:
    on_import("opentelemetry.sdk.trace", _patch_sdk)
    for protocol in ("http", "grpc"):
        on_import(f"opentelemetry.exporter.otlp.proto.{protocol}.trace_exporter", _mute)
