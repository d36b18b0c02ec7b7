"""Switches the recording of this thread's calls, in a `with` block or around a function."""

import copy
import functools
import inspect
from collections.abc import Callable, Generator
from typing import Any, TypeVar, cast

from tensorglass import _C

_Function = TypeVar("_Function", bound=Callable[..., Any])


class _Mode:
    """A context manager that is also a decorator, with or without brackets."""

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        return cls()(args[0]) if args and callable(args[0]) else super().__new__(cls)

    def __enter__(self) -> None:
        raise NotImplementedError

    def __exit__(self, *exception: object) -> None:
        raise NotImplementedError

    def _fresh(self) -> "_Mode":
        return copy.copy(self)

    def __call__(self, function: _Function) -> _Function:
        def call(*args: Any, **kwargs: Any) -> Any:
            with self._fresh():
                return function(*args, **kwargs)

        # A generator is in the mode while it runs, and its consumer is not.
        def generate(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
            inner = function(*args, **kwargs)
            resume, message = inner.send, None
            while True:
                try:
                    with self._fresh():
                        item = resume(message)
                except StopIteration as end:
                    return end.value
                try:
                    resume, message = inner.send, (yield item)
                except BaseException as error:
                    resume, message = inner.throw, error

        wrapper = generate if inspect.isgeneratorfunction(function) else call
        return cast("_Function", functools.wraps(function)(wrapper))


class _GradMode(_Mode):
    _enabled: bool

    def __init__(self) -> None:
        self._outer = None

    # These are in C++, where Ctrl-C cannot come between the switch and the `with` block.
    __enter__ = _C._enter_grad_mode
    __exit__ = _C._exit_grad_mode


class no_grad(_GradMode):
    """Switches recording off."""

    _enabled = False


class enable_grad(_GradMode):
    """Switches recording on."""

    _enabled = True


class set_grad_enabled(_Mode):
    """Switches recording at once. Used in a `with`, it switches back at the end."""

    def __init__(self, mode: bool) -> None:
        if not isinstance(mode, bool):
            raise TypeError(f"set_grad_enabled: expected a bool, not {type(mode).__name__}")
        self._mode = mode
        self._previous = _C.is_grad_enabled()
        _C._set_grad_enabled(mode)

    def __enter__(self) -> None:
        _C._set_grad_enabled(self._mode)

    def __exit__(self, *exception: object) -> None:
        _C._set_grad_enabled(self._previous)

    def __call__(self, function: _Function) -> _Function:
        self.__exit__()
        return (enable_grad if self._mode else no_grad)()(function)


class inference_mode(_Mode):
    """Switches recording off, and makes tensors that autograd can never use, which is quicker."""

    def __init__(self, mode: bool = True) -> None:
        self._mode = mode

    __enter__ = _C._enter_inference_mode
    __exit__ = _C._exit_inference_mode
