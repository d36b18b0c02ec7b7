"""A value that another thread, or a collective, will give later.

A tensor on a device may still be being computed when it becomes a future's value. So a future
marks the streams that were current then. A waiter's stream waits for the marks, and a callback runs
on those streams, which leaves the program's own stream free.
"""

import contextlib
import threading
import traceback
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from tensorglass import _missing
from tensorglass._streams import Event, Stream
from tensorglass._tensor import Tensor
from tensorglass.utils._pytree import tree_leaves

__all__ = ["Future", "collect_all", "wait_all"]

_T = TypeVar("_T")
_U = TypeVar("_U")


class Future(Generic[_T]):
    """It is completed once, with a value or an exception. Any thread may use it.

    It follows tensors on every device, whatever `devices` lists.
    """

    def __init__(self, *, devices: Sequence[Any] | None = None) -> None:
        self.__lock = threading.Lock()
        self.__completed = threading.Event()
        self.__callbacks: list[Callable[[Future[_T]], object]] = []
        self.__value: Any = None
        self.__error: BaseException | None = None
        self.__marks: dict[Stream, Event] = {}

    def done(self) -> bool:
        """Whether it has a value or an exception."""
        return self.__completed.is_set()

    def wait(self) -> _T:
        """Blocks until it is done, and returns a value that is safe to use on this stream."""
        self.__completed.wait()
        for stream, mark in self.__marks.items():
            if (current := Stream._current(stream.device)) != stream:
                current.wait_event(mark)
                for tensor in _on_devices(self.__value):
                    if tensor.device == current.device:
                        tensor.record_stream(current)
        return self.value()

    def value(self) -> _T:
        """The value of a future that is done. It orders no streams."""
        if not self.done():
            raise RuntimeError("the future has no value yet; wait() for it")
        if self.__error is not None:
            raise self.__error
        return self.__value  # type: ignore[no-any-return]

    def set_result(self, result: _T) -> None:
        """Completes it, and runs its callbacks on this thread."""
        self.__complete(result, None)

    def set_exception(self, result: BaseException) -> None:
        """Completes it so that `wait` and `value` raise `result`."""
        if not isinstance(result, BaseException):
            raise TypeError(f"set_exception takes an exception, not {type(result).__name__}")
        self.__complete(None, result)

    def add_done_callback(self, callback: Callable[["Future[_T]"], object]) -> None:
        """Calls `callback(self)` once it is done. If that raises, the error is printed."""
        with self.__lock:
            if not self.done():
                self.__callbacks.append(callback)
                return
        self.__run(callback)

    def then(self, callback: Callable[["Future[_T]"], _U]) -> "Future[_U]":
        """A future of what `callback(self)` returns or raises, once this one is done."""
        following: Future[_U] = Future()

        def pass_on(done: Future[_T]) -> None:
            try:
                result = callback(done)
            except RuntimeError as error:
                following.set_exception(error)
            except Exception as error:
                wrapped = RuntimeError(f"a future's callback raised {error!r}")
                wrapped.__cause__ = error
                following.set_exception(wrapped)
            else:
                following.set_result(result)

        self.add_done_callback(pass_on)
        return following

    def __complete(self, value: Any, error: BaseException | None) -> None:
        streams = {Stream._current(tensor.device) for tensor in _on_devices(value)}
        marks = {stream: stream.record_event() for stream in streams}
        with self.__lock:
            if self.done():
                raise RuntimeError("the future has already been completed")
            self.__value, self.__error, self.__marks = value, error, marks
            callbacks, self.__callbacks = self.__callbacks, []
            self.__completed.set()
        for callback in callbacks:
            self.__run(callback)

    def __run(self, callback: Callable[["Future[_T]"], object]) -> None:
        with contextlib.ExitStack() as entered:
            for stream in self.__marks:
                entered.enter_context(stream)
            try:
                callback(self)
            except Exception:
                traceback.print_exc()


def _on_devices(value: Any) -> list[Tensor]:
    tensors = (leaf for leaf in tree_leaves(value) if isinstance(leaf, Tensor))
    return [tensor for tensor in tensors if tensor.device.type not in ("cpu", "meta")]


def collect_all(futures: list[Future[Any]]) -> Future[list[Future[Any]]]:
    """A future of the list itself, which is done when they all are, or when one fails."""
    if any(future is None for future in futures):
        raise RuntimeError("a future cannot be None")
    futures = list(futures)
    collected: Future[list[Future[Any]]] = Future()
    lock, left = threading.Lock(), len(futures)

    def note(done: Future[Any]) -> None:
        nonlocal left
        try:
            done.value()
            error = None
        except Exception as raised:
            error = raised
        with lock:
            was_open, left = left > 0, left - 1 if error is None else 0
            is_last = was_open and left == 0
        if is_last:
            collected.set_result(futures) if error is None else collected.set_exception(error)

    for future in futures:
        future.add_done_callback(note)
    if not futures:
        collected.set_result([])
    return collected


def wait_all(futures: list[Future[Any]]) -> list[Any]:
    """Waits for them all, and returns their values."""
    return [future.wait() for future in collect_all(futures).wait()]


def __getattr__(name: str) -> Any:
    return _missing.submodule_or_error(__name__, name)
