"""HTTP calls. One that no instrumentation traces gets a span here, so that the server can name its caller."""

import http.client
from collections.abc import MutableMapping
from typing import Any

from .code import site
from .export import exporter
from .otlp import Context, Kind, Span, new_trace_id
from .patching import Call, Steps, around, around_async, around_if, before, on_import
from .strands import current

_HEADER = "traceparent"
_HEADER_FORMS = (_HEADER, _HEADER.encode())


def _start(method: str) -> Span:
    strand = current()
    span = strand.span(method, {"http.request.method": method, **site()})
    span.kind = Kind.CLIENT
    if not span.parent.span and strand.request is None:
        span.parent = Context(new_trace_id(), "")
    exporter.unfinished[span.id] = span
    return span


def _traceparent(span: Span) -> str:
    return f"00-{span.parent.trace}-{span.id}-01"


def _finish(span: Span, status: int | None) -> None:
    span.attributes["http.response.status_code"] = status
    span.is_error = status is None
    span.end = current().tick()
    if exporter.unfinished.pop(span.id, None):
        exporter.add(span)


def _put_request(connection: Any, method: str, *_args: object, **_kwargs: object) -> None:
    is_export = (connection.host, connection.port) == (exporter.host, exporter.port)
    connection._cutline_method = None if is_export else method


def _put_header(connection: Any, header: str | bytes, *_values: object) -> None:
    if header.lower() in _HEADER_FORMS:
        connection._cutline_method = None


def _end_headers(call: Call) -> Steps:
    connection = call.target
    connection._cutline_span = _start(connection._cutline_method)
    connection.putheader(_HEADER, _traceparent(connection._cutline_span))
    try:
        yield
    except BaseException:
        if span := vars(connection).pop("_cutline_span", None):
            _finish(span, None)
        raise


def _get_response(call: Call) -> Steps:
    span = vars(call.target).pop("_cutline_span")
    try:
        yield
    finally:
        _finish(span, getattr(call.result, "status", None))


def _traced(call: Call, method: str, headers: MutableMapping[str, str], status: str) -> Steps:
    """`status` is the attribute of the response that has it."""
    if _HEADER in headers:
        yield
        return
    span = _start(method)
    headers[_HEADER] = _traceparent(span)
    try:
        yield
    finally:
        # A redirect copies the headers.
        headers.pop(_HEADER, None)
        _finish(span, getattr(call.result, status, None))


def _httpx_request(call: Call) -> Steps:
    request = call.get(1, "request")
    yield from _traced(call, request.method, request.headers, "status_code")


def _aiohttp_request(call: Call) -> Steps:
    headers = call.kwargs["headers"] = call.target._prepare_headers(call.kwargs.get("headers"))
    yield from _traced(call, call.get(1, "method"), headers, "status")


def _patch_httpx(httpx: Any) -> None:
    around(httpx.HTTPTransport, "handle_request", _httpx_request)
    around_async(httpx.AsyncHTTPTransport, "handle_async_request", _httpx_request)


def install() -> None:
    connection = http.client.HTTPConnection
    before(connection, "putrequest", _put_request)
    before(connection, "putheader", _put_header)
    around_if(connection, "endheaders", lambda own: getattr(own, "_cutline_method", None), _end_headers)
    around_if(connection, "getresponse", lambda own: hasattr(own, "_cutline_span"), _get_response)
    on_import("httpx", _patch_httpx)
    on_import("aiohttp.client", lambda client: around_async(client.ClientSession, "_request", _aiohttp_request))
