"""Sends spans to the receiver, and says there whether this process sent all that it had."""

import _thread
import http.client
import os
import sys
import time
from collections import deque
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

from .otlp import Context, Span, new_span_id, new_trace_id, pairs

INTERVAL_SECONDS = 0.1
SPANS_AT_ONCE = 1000
CONVENTION = 1


class Exporter:
    def __init__(self) -> None:
        self.host = ""
        self.port = 0
        # That of cutline's own work in this process.
        self.ignored_strand = ""
        # Until the application's tracer gives another.
        self.service = os.environ.get("OTEL_SERVICE_NAME", "")
        self._reset()

    def _reset(self) -> None:
        # The spans that have started and not ended, by id.
        self.unfinished: dict[str, Span] = {}
        self._queue: deque[Span] = deque()
        # A signal handler may flush in the middle of a flush.
        self._sending = _thread.RLock()
        self._instance = f"{os.getpid()}-{new_span_id()}"
        self._is_open = False
        self._has_lost = False

    def start(self, endpoint: str) -> None:
        address = urlsplit(endpoint)
        self.host, self.port = address.hostname or "", address.port or 0

    def after_fork(self) -> None:
        """What is queued is the parent's to send."""
        self._reset()

    def add(self, span: Span) -> None:
        if span.attributes["cutline.strand"] == self.ignored_strand:
            return
        self._queue.append(span)
        if not self._is_open:
            self._is_open = True
            self._queue.appendleft(self._marker("open"))
            self.flush()
            # Not a threading.Thread, which the application would see.
            _thread.start_new_thread(self._keep_sending, ())

    def close(self) -> None:
        while self.unfinished:
            self.add(self.unfinished.popitem()[1])
        self.flush()
        if self._is_open and not self._has_lost:
            self._queue.append(self._marker("closed"))
            self.flush()

    def flush(self) -> None:
        with closing(self._connection()) as connection:
            self._flush_to(connection)

    def _connection(self) -> http.client.HTTPConnection:
        """It opens when it is used."""
        return http.client.HTTPConnection(self.host, self.port, timeout=10)

    def _flush_to(self, connection: http.client.HTTPConnection) -> None:
        with self._sending:
            while self._queue:
                batch = list(self._queue)[:SPANS_AT_ONCE]
                self._send(connection, batch)
                # Only now, so that a signal handler that cuts in sends them too.
                for _ in batch:
                    self._queue.popleft()

    def _marker(self, state: str) -> Span:
        now = time.time_ns()
        attributes: dict[str, object] = {"cutline.recording": state, "cutline.strand": f"{self._instance} marker"}
        return Span(f"cutline recording {state}", Context(new_trace_id(), ""), now, attributes, now)

    def _keep_sending(self) -> None:
        # Each system call hands the interpreter's lock over and back, which delays a request.
        # So one connection stays open while there is work.
        connection = self._connection()
        while True:
            time.sleep(INTERVAL_SECONDS)
            if self._queue:
                self._flush_to(connection)
            else:
                connection.close()

    def _resource_spans(self, spans: list[Span]) -> str:
        own = spans[0].resource
        name = str((own or {}).get("service.name", "unknown_service"))
        if name.startswith("unknown_service"):
            self.service = name = self.service or _program_name()
        identity = {"service.name": name, "service.instance.id": self._instance, "cutline.waits": CONVENTION}
        attributes, listed = pairs({**(own or {}), **identity}), ",".join(map(Span.json, spans))
        return f'{{"resource":{{"attributes":{attributes}}},"scopeSpans":[{{"spans":[{listed}]}}]}}'

    def _send(self, connection: http.client.HTTPConnection, batch: list[Span]) -> None:
        by_resource: dict[int, list[Span]] = {}
        for span in batch:
            by_resource.setdefault(id(span.resource), []).append(span)
        body = f'{{"resourceSpans":[{",".join(map(self._resource_spans, by_resource.values()))}]}}'.encode()
        try:
            connection.request("POST", "/v1/traces", body, {"Content-Type": "application/json"})
            response = connection.getresponse()
            reply = response.read()
            if response.status != http.client.OK:
                raise http.client.HTTPException(reply.decode(errors="replace"))
        except (OSError, http.client.HTTPException) as error:
            if not self._has_lost:
                print(f"cutline: spans are lost, since the receiver did not take them: {error}", file=sys.stderr)
            self._has_lost = True
            connection.close()


def _program_name() -> str:
    words = [word for word in sys.orig_argv[1:] if not word.startswith("-")]
    return Path(words[0]).stem if words and "-c" not in sys.orig_argv[:2] else "python"


exporter = Exporter()
