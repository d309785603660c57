"""Starting and joining threads."""

import threading

from .code import is_app_calling
from .patching import Call, Steps, around, before
from .strands import Means, attach, current, fork, strand_of

_is_alive = threading.Thread.is_alive


def _start(thread: threading.Thread) -> None:
    if thread.ident is None:
        attach(thread, fork(Means.THREAD, thread.name))


def _join(call: Call) -> Steps:
    yield
    strand = strand_of(call.target)
    if strand and call.target.ident is not None and not _is_alive(call.target):
        current().join(strand)


def _poll(call: Call) -> Steps:
    yield
    strand = strand_of(call.target)
    if strand and not call.result and is_app_calling():
        current().join(strand)


def install() -> None:
    before(threading.Thread, "start", _start)
    around(threading.Thread, "join", _join)
    around(threading.Thread, "is_alive", _poll)
