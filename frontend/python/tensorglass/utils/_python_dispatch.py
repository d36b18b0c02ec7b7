"""`TorchDispatchMode`: Python code that sees every operator below autograd, backward included."""

import contextlib
import threading
from collections.abc import Iterator
from typing import Any, TypeVar

from tensorglass import _C
from tensorglass._ops import OpOverload, ops

_Mode = TypeVar("_Mode", bound="TorchDispatchMode")


class TorchDispatchMode:
    """Derive from this, define `__torch_dispatch__`, and use an instance in a `with` statement.

    While that method runs its own mode is off, so calling `func` passes the call on: to the mode
    that was entered before this one, or else to the backend.
    """

    def __torch_dispatch__(
        self,
        func: OpOverload,
        types: tuple[type, ...],
        args: tuple[Any, ...] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        """Returns what `func(*args, **kwargs)` should. `types` is always empty."""
        raise NotImplementedError(f"{type(self).__name__} must define __torch_dispatch__")

    def __enter__(self: _Mode) -> _Mode:
        _push_mode(self)
        return self

    def __exit__(self, *exception: object) -> None:
        _pop_mode()


class BaseTorchDispatchMode(TorchDispatchMode):
    """A mode that passes every call on."""

    def __torch_dispatch__(
        self,
        func: OpOverload,
        types: tuple[type, ...],
        args: tuple[Any, ...] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        return func(*args, **(kwargs or {}))


class _ThreadState(threading.local):
    def __init__(self) -> None:
        self.modes: list[TorchDispatchMode] = []


_state = _ThreadState()


def _push_mode(mode: TorchDispatchMode) -> None:
    _state.modes.append(mode)
    _C._include_python_key(True)


def _pop_mode() -> TorchDispatchMode:
    if not _state.modes:
        raise RuntimeError("this thread has no TorchDispatchMode to leave")
    mode = _state.modes.pop()
    _C._include_python_key(bool(_state.modes))
    return mode


def _get_current_dispatch_mode() -> TorchDispatchMode | None:
    return _state.modes[-1] if _state.modes else None


def _get_current_dispatch_mode_stack() -> list[TorchDispatchMode]:
    return list(_state.modes)


def is_in_torch_dispatch_mode() -> bool:
    """Whether a mode would see a call made now, on this thread."""
    return bool(_state.modes)


@contextlib.contextmanager
def _pop_mode_temporarily() -> Iterator[TorchDispatchMode]:
    mode = _pop_mode()
    try:
        yield mode
    finally:
        _push_mode(mode)


@contextlib.contextmanager
def _disable_current_modes() -> Iterator[list[TorchDispatchMode]]:
    with contextlib.ExitStack() as restore:
        yield [restore.enter_context(_pop_mode_temporarily()) for _ in list(_state.modes)]


def _handle(name: str, overload: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """What the kernel of the Python key calls."""
    namespace, _, operator = name.partition("::")
    func = getattr(getattr(getattr(ops, namespace), operator), overload or "default")
    if not _state.modes:  # A guard that outlived the last mode has put the key back.
        return func(*args, **kwargs)
    with _pop_mode_temporarily() as mode:
        return mode.__torch_dispatch__(func, (), args, kwargs)


_C._set_dispatch_handler(_handle)
