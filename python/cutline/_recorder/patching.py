"""Puts hooks around functions, also in modules that are imported later."""

import abc
import functools
import importlib.abc
import importlib.machinery
import sys
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from .code import is_app_calling


@dataclass(slots=True)
class Call:
    """A hook may change the arguments before the call, and the result after it."""

    args: list[Any]
    kwargs: dict[str, Any]
    result: Any = None

    @property
    def target(self) -> Any:
        """The `self` of a method."""
        return self.args[0]

    def get(self, position: int, name: str) -> Any:
        return self.args[position] if position < len(self.args) else self.kwargs.get(name)

    def set(self, position: int, name: str, value: object) -> None:
        if position < len(self.args):
            self.args[position] = value
        else:
            self.kwargs[name] = value


# What a hook does before its one `yield` comes before the call, and the rest after. An exception is thrown in there.
Steps = Generator[None, None, None]
Hook = Callable[[Call], Steps]


def around(owner: object, names: str, hook: Hook) -> None:
    """Runs each of the functions in `names` that `owner` has inside `hook`."""
    _replace(owner, names, lambda original: _hooked(original, hook))


def around_own(owner: object, names: str, hook: Hook) -> None:
    """The same, for the application's own calls. Those of libraries cost less."""

    def choosing(original: Callable[..., Any]) -> Callable[..., Any]:
        hooked = _hooked(original, hook)
        return lambda *args, **kwargs: (hooked if is_app_calling() else original)(*args, **kwargs)

    _replace(owner, names, choosing)


def around_if(owner: object, names: str, applies: Callable[[Any], object], hook: Hook) -> None:
    """The same, for the methods of those objects that `applies` picks."""

    def choosing(original: Callable[..., Any]) -> Callable[..., Any]:
        hooked = _hooked(original, hook)
        return lambda own, /, *args, **kwargs: (hooked if applies(own) else original)(own, *args, **kwargs)

    _replace(owner, names, choosing)


def around_bound(instance: object, names: str, hook: Hook) -> None:
    """The same, for the methods of one object."""
    for name in names.split():
        setattr(instance, name, functools.partial(_hooked(getattr(type(instance), name), hook), instance))


def before(owner: object, names: str, hook: Callable[..., None]) -> None:
    """Gives `hook` the arguments of each call first. It is for hot functions, since it costs less than `around`."""

    def hooked(original: Callable[..., Any]) -> Callable[..., Any]:
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            hook(*args, **kwargs)
            return original(*args, **kwargs)

        return wrapper

    _replace(owner, names, hooked)


def after(owner: object, names: str, hook: Callable[[Any, Any], None]) -> None:
    """Gives `hook` the `self` and the result of each call that returns. It costs as little as `before`."""

    def hooked(original: Callable[..., Any]) -> Callable[..., Any]:
        def wrapper(target: object, /, *args: Any, **kwargs: Any) -> Any:
            result = original(target, *args, **kwargs)
            hook(target, result)
            return result

        return wrapper

    _replace(owner, names, hooked)


def _hooked(original: Callable[..., Any], hook: Hook) -> Callable[..., Any]:
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        call = Call(list(args), kwargs)
        steps = hook(call)
        next(steps)
        try:
            call.result = original(*call.args, **call.kwargs)
        except BaseException as error:
            _throw(steps, error)
            raise
        next(steps, None)
        return call.result

    return wrapper


def around_async(owner: object, names: str, hook: Hook) -> None:
    def hooked(original: Callable[..., Any]) -> Callable[..., Any]:
        async def wrapper(*args: Any, **kwargs: Any) -> Any:
            call = Call(list(args), kwargs)
            steps = hook(call)
            next(steps)
            try:
                call.result = await original(*call.args, **call.kwargs)
            except BaseException as error:
                _throw(steps, error)
                raise
            next(steps, None)
            return call.result

        return wrapper

    _replace(owner, names, hooked)


def _throw(steps: Steps, error: BaseException) -> None:
    # A generator would turn this one into a RuntimeError.
    if isinstance(error, StopIteration):
        steps.close()
    else:
        steps.throw(error)


def _replace(owner: object, names: str, hooked: Callable[[Callable[..., Any]], Callable[..., Any]]) -> None:
    for name in names.split():
        if original := getattr(owner, name, None):
            setattr(owner, name, functools.wraps(original)(hooked(original)))


class _StandIn(abc.ABCMeta):
    """The type of a class that passes for one written in C. Classes that derive from it are ordinary."""

    original: type
    recorded: type
    plain: Callable[..., object]

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        if "recorded" not in vars(cls):
            return super().__call__(*args, **kwargs)
        return (cls.recorded if is_app_calling() else cls.plain)(*args, **kwargs)

    def __instancecheck__(cls, instance: object) -> bool:
        return cls.__subclasscheck__(type(instance))

    def __subclasscheck__(cls, subclass: type) -> bool:
        return ("recorded" in vars(cls) and issubclass(subclass, cls.original)) or super().__subclasscheck__(subclass)


def for_app(original: Callable[..., object], recorded: type) -> Any:
    """A constructor that gives the application a `recorded`, and libraries the `original`."""
    kind = original if isinstance(original, type) else type(original())
    bases = (kind,) if issubclass(recorded, kind) else ()
    members = {"original": kind, "recorded": recorded, "plain": staticmethod(original), "__slots__": ()}
    stand_in = _StandIn(kind.__name__, bases, members)
    if not bases:
        stand_in.register(recorded)
    return stand_in


class _Watcher(importlib.abc.MetaPathFinder):
    def __init__(self) -> None:
        self.waiting: dict[str, list[Callable[[Any], None]]] = {}

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name not in self.waiting:
            return None
        specs = (finder.find_spec(name, path, target) for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, specs), None)
        if spec and spec.loader:
            spec.loader = _Loader(spec.loader, self.waiting[name])
        return spec


class _Loader(importlib.abc.Loader):
    def __init__(self, inner: importlib.abc.Loader, patches: list[Callable[[Any], None]]) -> None:
        self._inner = inner
        self._patches = patches

    def __getattr__(self, name: str) -> object:
        return getattr(self._inner, name)

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> ModuleType | None:
        return self._inner.create_module(spec)

    def exec_module(self, module: ModuleType) -> None:
        self._inner.exec_module(module)
        for patch in self._patches:
            patch(module)


_watcher = _Watcher()


def on_import(name: str, patch: Callable[[Any], None]) -> None:
    """Calls `patch` with a module as soon as it is loaded."""
    if name in sys.modules:
        patch(sys.modules[name])
        return
    _watcher.waiting.setdefault(name, []).append(patch)
    if _watcher not in sys.meta_path:
        sys.meta_path.insert(0, _watcher)
