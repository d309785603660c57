"""Requests and replies, at WSGI and ASGI servers. The hooks are on the servers, so any framework will do."""

import re
from collections.abc import Awaitable, Callable, Iterable, Iterator, MutableMapping
from typing import Any

from .export import exporter
from .otlp import Context, new_trace_id
from .patching import Call, Hook, Steps, after, around, around_async, around_if, before, on_import
from .strands import Marks, Means, Running, Strand, Tally, current, switch

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]

_TRACEPARENT = re.compile(r"[0-9a-f]{2}-([0-9a-f]{32})-([0-9a-f]{16})-")


class Request:
    """It follows its caller and the server's start, and not the requests before it."""

    def __init__(self, name: str, traceparent: str | None, startup: Marks = ()) -> None:
        found = _TRACEPARENT.match(traceparent or "")
        self._caller = Context(*found.groups()) if found else None
        origin = startup + current().release(Means.REQUEST)
        self.strand = Strand(Means.REQUEST, name, origin, self._caller or Context(new_trace_id(), ""))
        self._tally = self.strand.request = Tally()
        self._accesses_at_reply: int | None = None
        if found:
            self.strand.begin()
        else:
            self.strand.unseen_at_start = "a request from a client that is not recorded"

    def reply(self) -> None:
        """Call it before each part of the response is handed to the server."""
        if self._caller is None or self._accesses_at_reply == self._tally.accesses:
            return
        # A client may or may not wait for the later parts.
        doubt = None if self._accesses_at_reply is None else "the rest of a streamed reply"
        self._accesses_at_reply = self._tally.accesses
        span = current().wait("reply", Means.REPLY, {"cutline.unseen": doubt})
        span.parent = self._caller
        exporter.add(span)


class Wsgi:
    def __init__(self, app: Callable[..., Iterable[bytes]]) -> None:
        self._app = app

    def __getattr__(self, name: str) -> object:
        return getattr(self._app, name)

    def __call__(self, environ: dict[str, Any], start_response: Callable[..., object]) -> Iterable[bytes]:
        name = f"{environ.get('REQUEST_METHOD')} {environ.get('PATH_INFO')}"
        request = Request(name, environ.get("HTTP_TRACEPARENT"))
        with Running(request.strand):
            try:
                body = self._app(environ, start_response)
            except BaseException:
                request.reply()
                raise
            if isinstance(body, (list, tuple)):
                request.reply()
                return body
        return _Body(body, request)


class _Body:
    def __init__(self, body: Iterable[bytes], request: Request) -> None:
        self._body = body
        self._request = request
        self._parts: Iterator[bytes] | None = None

    def __iter__(self) -> Iterator[bytes]:
        return self

    def __next__(self) -> bytes:
        host = switch(self._request.strand)
        try:
            self._parts = self._parts or iter(self._body)
            return next(self._parts)
        finally:
            self._request.reply()
            switch(host)

    def close(self) -> None:
        if hasattr(self._body, "close"):
            with Running(self._request.strand):
                self._body.close()


class Asgi:
    def __init__(self, app: Callable[[Message, Receive, Send], Awaitable[None]]) -> None:
        self._app = app
        self._startup: Marks = ()

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            await self._serve(scope, receive, send)
            return
        if scope["type"] == "websocket":
            current().doubt = "a message on a WebSocket"

        async def recorded_send(message: Message) -> None:
            if message["type"] == "lifespan.startup.complete":
                self._startup = current().release(Means.REQUEST)
                current().doubt = "the server's shutdown"
            await send(message)

        await self._app(scope, receive, recorded_send)

    async def _serve(self, scope: Message, receive: Receive, send: Send) -> None:
        traceparent = dict(scope["headers"]).get(b"traceparent", b"").decode("latin-1")
        request = Request(f"{scope['method']} {scope['path']}", traceparent, self._startup)

        async def recorded_send(message: Message) -> None:
            request.reply()
            await send(message)

        with Running(request.strand):
            try:
                await self._app(scope, receive, recorded_send)
            except BaseException:
                request.reply()
                raise


def _wrapping(attribute: str, wrapper: Callable[[Any], object]) -> Hook:
    def wrap(call: Call) -> Steps:
        yield
        setattr(call.target, attribute, wrapper(getattr(call.target, attribute)))

    return wrap


def _wsgiref_run(call: Call) -> Steps:
    call.set(1, "application", Wsgi(call.get(1, "application")))
    yield


def _hypercorn_wrap(call: Call) -> Steps:
    call.set(1, "app", Asgi(call.get(1, "app")))
    yield


def _aiohttp_handle(call: Call) -> Steps:
    message = call.args[1]
    request = Request(f"{message.method} {message.path}", message.headers.get("traceparent"))
    with Running(request.strand):
        try:
            yield
        finally:
            request.reply()


def _is_wsgi(handler: object) -> bool:
    return hasattr(handler, "run_wsgi") or hasattr(handler, "get_environ")


def _handle_one(_call: Call) -> Steps:
    with Running(current()):
        yield


def _parse_request(handler: Any, is_parsed: bool) -> None:
    if is_parsed and not _is_wsgi(handler):
        handler._cutline_request = Request(
            f"{handler.command} {handler.path.split('?')[0]}", handler.headers.get("traceparent")
        )
        switch(handler._cutline_request.strand)


def _flush_headers(handler: object) -> None:
    if request := vars(handler).pop("_cutline_request", None):
        request.reply()


def _patch_http_server(module: Any) -> None:
    around_if(module.BaseHTTPRequestHandler, "handle_one_request", lambda handler: not _is_wsgi(handler), _handle_one)
    after(module.BaseHTTPRequestHandler, "parse_request", _parse_request)
    before(module.BaseHTTPRequestHandler, "flush_headers", _flush_headers)


def install() -> None:
    patches: dict[str, Callable[[Any], None]] = {
        "http.server": _patch_http_server,
        "wsgiref.handlers": lambda module: around(module.BaseHandler, "run", _wsgiref_run),
        "werkzeug.serving": lambda module: around(module.BaseWSGIServer, "__init__", _wrapping("app", Wsgi)),
        "waitress.server": lambda module: around(module.BaseWSGIServer, "__init__", _wrapping("application", Wsgi)),
        "gunicorn.workers.base": lambda module: around(module.Worker, "load_wsgi", _wrapping("wsgi", Wsgi)),
        "uvicorn.config": lambda module: around(module.Config, "load", _wrapping("loaded_app", Asgi)),
        "hypercorn.app_wrappers": lambda module: around(module.ASGIWrapper, "__init__", _hypercorn_wrap),
        "aiohttp.web_app": lambda module: around_async(module.Application, "_handle", _aiohttp_handle),
    }
    for name, patch in patches.items():
        on_import(name, patch)
