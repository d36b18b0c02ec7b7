"""Python's handle on the gradient reducer, which is in distributed/impl/reducer/Reducer.h."""

import functools
import weakref
from collections.abc import Callable, Sequence
from typing import Any

from tensorglass import _C
from tensorglass._tensor import Tensor


class GradBucket:
    """One bucket of gradients, as a communication hook is given it."""

    def __init__(
        self,
        index: int,
        is_last: bool,
        buffer: Tensor,
        gradients: Sequence[Tensor],
        parameters: Sequence[Tensor],
    ) -> None:
        self.__index, self.__is_last, self.__buffer = index, is_last, buffer
        self.__gradients, self.__parameters = gradients, parameters

    def index(self) -> int:
        """Its place in the order in which the buckets leave."""
        return self.__index

    def is_last(self) -> bool:
        """Whether no other follows in this step."""
        return self.__is_last

    def buffer(self) -> Tensor:
        """This rank's gradients, one after another, not yet divided by the number of ranks."""
        return self.__buffer

    def set_buffer(self, buffer: Tensor) -> None:
        """Replaces that, for a hook that this one goes on to call."""
        self.__buffer = buffer

    def gradients(self) -> list[Tensor]:
        """A view of the first buffer for each parameter."""
        return list(self.__gradients)

    def parameters(self) -> list[Tensor]:
        """The parameters whose gradients it holds."""
        return list(self.__parameters)


def _result_of(future: Any) -> Tensor:
    result = future.wait()
    if isinstance(result, list | tuple) and len(result) == 1:  # As a Work's own future gives it.
        result = result[0]
    if not isinstance(result, Tensor):
        raise TypeError(
            f"a communication hook's future should hold a tensor, not a {type(result).__name__}"
        )
    return result


def _start_hook(reducer: "weakref.ref[Any]", *parts: Any) -> Callable[[], Tensor]:
    future = reducer()._hook(GradBucket(*parts))  # type: ignore[union-attr]
    if not hasattr(future, "wait"):
        raise TypeError(
            f"a communication hook should return a Future, not a {type(future).__name__}"
        )
    return functools.partial(_result_of, future)


class Reducer:
    """Averages the gradients of some parameters over a group."""

    def __init__(
        self, named: dict[str, Tensor], sparse: set[int], group: Any, caps: list[int], *flags: bool
    ) -> None:
        parameters = list(named.values())
        backend = group._backend_for(parameters[0].device)
        is_sparse = [id(parameter) in sparse for parameter in parameters]
        self._handle = _C._new_reducer(backend, parameters, list(named), is_sparse, caps, *flags)
        self._hook: Callable[[GradBucket], Any] | None = None

    def _rebuild_buckets(self) -> None:
        """Raises if the last step is unfinished. Libraries call it by this name before forward."""
        _C._reducer_prepare_for_forward(self._handle)

    def prepare_for_backward(self, outputs: object = None) -> None:
        """Makes the next backward pass average. The engine tells which parameters it will reach."""
        _C._reducer_prepare_for_backward(self._handle)

    def set_hook(self, hook: Callable[[GradBucket], Any]) -> None:
        """Makes `hook` communicate each bucket."""
        if self._hook is not None:
            raise RuntimeError("register_comm_hook: this model has a communication hook already")
        # The hook's state may hold the model, and the collector cannot see a cycle through C++.
        self._hook = hook
        _C._reducer_set_comm_hook(self._handle, functools.partial(_start_hook, weakref.ref(self)))
