"""The application's queues. Taking an item comes after putting that item."""

import asyncio
import queue
from collections import deque
from typing import Any

from .patching import Call, Steps, around, around_async, around_own, for_app, on_import
from .signals import Permits
from .strands import Marks, Means, current


class _Items:
    """The releases of the items in one queue. It is by identity, since a queue need not be first in, first out."""

    def __init__(self) -> None:
        self._releases: dict[int, deque[Marks]] = {}
        self.finished: list[Marks] = []

    def put(self, item: object) -> None:
        self._releases.setdefault(id(item), deque()).append(current().release(Means.QUEUE))

    def got(self, item: object) -> None:
        if releases := self._releases.get(id(item)):
            current().acquire(Means.QUEUE, releases.popleft())


def _items(owner: Any) -> _Items | None:
    return getattr(owner, "_cutline_items", None)


def _new_queue(call: Call) -> Steps:
    yield
    own, items = call.target, _Items()
    put, get = own._put, own._get
    room = Permits(Means.QUEUE, own.maxsize) if own.maxsize > 0 else None

    def recorded_put(item: object) -> None:
        if room:
            room.take()
        items.put(item)
        put(item)

    def recorded_get() -> object:
        item = get()
        items.got(item)
        if room:
            room.give()
        return item

    own._put, own._get, own._cutline_items = recorded_put, recorded_get, items


def _task_done(call: Call) -> Steps:
    if items := _items(call.target):
        items.finished.append(current().release(Means.QUEUE))
    yield


def _join(call: Call) -> Steps:
    yield
    if items := _items(call.target):
        latest = {mark.strand: mark for marks in list(items.finished) for mark in marks}
        current().acquire(Means.QUEUE, tuple(latest.values()))


def _put(call: Call) -> Steps:
    call.target._cutline_items.put(call.get(1, "item"))
    yield


def _get(call: Call) -> Steps:
    yield
    call.target._cutline_items.got(call.result)


class SimpleQueue(queue.SimpleQueue[object]):
    def __init__(self) -> None:
        self._cutline_items = _Items()


def _of_stream(stream: Any) -> _Items:
    items: _Items = vars(stream._state).setdefault("_cutline_items", _Items())
    return items


def _send_on_stream(call: Call) -> Steps:
    _of_stream(call.target).put(call.get(1, "item"))
    yield


def _receive_on_stream(call: Call) -> Steps:
    yield
    _of_stream(call.target).got(call.result)


def _patch_anyio(memory: Any) -> None:
    """These count for libraries too: Starlette's middleware passes each response through one."""
    around(memory.MemoryObjectSendStream, "send_nowait", _send_on_stream)
    around(memory.MemoryObjectReceiveStream, "receive_nowait", _receive_on_stream)
    around_async(memory.MemoryObjectReceiveStream, "receive", _receive_on_stream)


def install() -> None:
    for kind in (queue.Queue, asyncio.Queue):
        around_own(kind, "__init__", _new_queue)
        around(kind, "task_done", _task_done)
    around(queue.Queue, "join", _join)
    around_async(asyncio.Queue, "join", _join)
    around(SimpleQueue, "put put_nowait", _put)
    around(SimpleQueue, "get get_nowait", _get)
    vars(queue).update(SimpleQueue=for_app(queue.SimpleQueue, SimpleQueue))
    on_import("anyio.streams.memory", _patch_anyio)
