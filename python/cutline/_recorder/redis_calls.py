"""redis-py: commands as accesses, and locks and lists as waits."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from .accesses import Access, Accessing, digest, text_of, without_ids
from .patching import Call, Hook, Steps, around, around_async, on_import
from .redis_commands import Command
from .strands import Means, current

_PUSHES = ("LPUSH", "RPUSH", "LPUSHX", "RPUSHX")
_POPS = ("LPOP", "RPOP", "BLPOP", "BRPOP", "LMOVE", "BLMOVE", "RPOPLPUSH", "BRPOPLPUSH")
_UNSEEN_WAITS = ("XREAD", "XREADGROUP", "BZPOPMIN", "BZPOPMAX", "BLMPOP", "BZMPOP")
_REMOVALS = ("DEL", "UNLINK", "EVAL", "EVALSHA")

# The commands by which a lock works are no accesses.
_is_locking = ContextVar("is_locking", default=False)
# The keys that this process took by SETNX, as a hand-made lock does.
_claimed: set[str] = set()


def _access(client: Any, command: Command, *, is_watched: bool = False) -> Access | None:
    if not command.keys:
        return None
    settings = getattr(getattr(client, "connection_pool", None), "connection_kwargs", {})
    attributes = {
        "db.system.name": "redis",
        "server.port": settings.get("port"),
        "db.namespace": str(settings.get("db", 0)),
        "db.operation.name": command.name,
        "cutline.keys": command.keys,
    }
    if is_watched:
        attributes["cutline.isolation"] = "locked"
    return Access(f"redis {command.name} {without_ids(command.keys[0])}", attributes)


def _item_channel(key: str, item: object) -> str:
    return f"redis {key} {digest(item)}"


def _before(command: Command) -> None:
    if command.name in _PUSHES:
        for item in command.arguments[1:]:
            current().send_on(_item_channel(command.keys[0], item), Means.QUEUE)


def _after(command: Command, result: object) -> None:
    if not result:
        return
    if command.name in _UNSEEN_WAITS:
        current().unseen(f"Redis's {command.name}")
    elif command.name in _POPS:
        items = list(result) if isinstance(result, (list, tuple)) else [result]
        key = text_of(items.pop(0)) if command.name in ("BLPOP", "BRPOP") else command.keys[0]
        for item in items:
            current().receive_on(_item_channel(key, item), Means.QUEUE)


def _run(call: Call, *, is_watched: bool = False) -> Steps:
    command = Command(call.args[1:])
    access = None if _is_locking.get() else _access(call.target, command, is_watched=is_watched)
    with Accessing() as start:
        if access is None:
            yield
        elif command.name == "SETNX":
            yield
            if call.result:
                _claimed.add(command.keys[0])
                current().receive_on(f"redis {command.keys[0]}", Means.LOCK)
                access.record()
        elif command.name in _REMOVALS and (key := command.keys[0]) in _claimed:
            _claimed.discard(key)
            access.record(start)
            current().send_on(f"redis {key}", Means.LOCK)
            yield
        else:
            _before(command)
            try:
                yield
            finally:
                access.record(start)
            _after(command, call.result)


def _run_pipeline(call: Call) -> Steps:
    pipeline = call.target
    commands = [Command(getattr(entry, "args", None) or entry[0]) for entry in pipeline.command_stack]
    accesses = [_access(pipeline, command, is_watched=pipeline.watching) for command in commands]
    with Accessing():
        for command in commands:
            _before(command)
        # A transaction that WATCH calls off raises, and has done nothing.
        yield
        for access in filter(None, accesses):
            access.record()
        for command, result in zip(commands, call.result, strict=False):
            _after(command, result)


@contextmanager
def _locking() -> Iterator[None]:
    token = _is_locking.set(True)
    try:
        yield
    finally:
        _is_locking.reset(token)


def _acquire(call: Call) -> Steps:
    with _locking():
        yield
    if call.result:
        current().receive_on(f"redis {text_of(call.target.name)}", Means.LOCK)


def _release(call: Call) -> Steps:
    current().send_on(f"redis {text_of(call.target.name)}", Means.LOCK)
    with _locking():
        yield


def _check_lock(_call: Call) -> Steps:
    with _locking():
        yield


def _take_message(call: Call) -> Steps:
    yield
    if call.result:
        current().unseen("a message from Redis's pub/sub")


def _patch(prefix: str, put: Callable[[object, str, Hook], None]) -> None:
    def patch_client(module: Any) -> None:
        put(module.Redis, "execute_command", _run)
        put(module.Pipeline, "immediate_execute_command", lambda call: _run(call, is_watched=True))
        put(module.Pipeline, "execute", _run_pipeline)
        put(module.PubSub, "parse_response", _take_message)

    def patch_lock(module: Any) -> None:
        put(module.Lock, "do_acquire", _acquire)
        put(module.Lock, "do_release", _release)
        put(module.Lock, "locked owned do_extend do_reacquire", _check_lock)

    def patch_cluster(module: Any) -> None:
        put(module.RedisCluster, "execute_command", _run)

    on_import(f"{prefix}.client", patch_client)
    on_import(f"{prefix}.lock", patch_lock)
    on_import(f"{prefix}.cluster", patch_cluster)


def install() -> None:
    for package in ("redis", "valkey"):
        _patch(package, around)
        _patch(f"{package}.asyncio", around_async)
