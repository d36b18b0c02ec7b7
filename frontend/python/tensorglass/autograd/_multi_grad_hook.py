"""A hook on the gradients of several tensors. `torch.autograd.graph` has this name."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, Literal

from tensorglass import _C
from tensorglass._tensor import Tensor
from tensorglass.utils.hooks import RemovableHandle


class _Handle(RemovableHandle):
    """Removes the hook from each of the tensors."""

    def __init__(self, places: list[object]) -> None:
        self.__places = places

    def remove(self) -> None:
        """Stops the hook from being called."""
        while self.__places:
            _C._remove_arrival_hook(self.__places.pop())


def register_multi_grad_hook(
    tensors: Sequence[Tensor], fn: Callable[[Any], None], *, mode: Literal["all", "any"] = "all"
) -> RemovableHandle:
    """Calls `fn` once in each backward pass that reaches any of `tensors`.

    With "all", it is called when the last of their gradients has arrived, with a list that has None
    for each that the pass does not compute. With "any", it is called with the first to arrive.
    """
    if mode not in ("all", "any"):
        raise ValueError(f"register_multi_grad_hook: mode is 'all' or 'any', not {mode!r}")
    tensors = tuple(tensors)
    if mode == "all" and not all(tensor.requires_grad for tensor in tensors):
        raise RuntimeError("register_multi_grad_hook: a tensor does not require a gradient")
    arrivals = [_C._arrival_of(tensor) for tensor in tensors]
    key = object()

    # Each pass keeps its own tally, so passes may nest, run on several threads or fail halfway.
    def await_all(place: int, gradient: Tensor | None) -> None:
        notes = _C._pass_notes()
        if key not in notes:
            notes[key] = sum(map(_C._is_due, arrivals)), {}
        due, arrived = notes[key]
        arrived[place] = gradient
        if len(arrived) == due:
            del notes[key]
            fn([arrived.get(each) for each in range(len(arrivals))])

    def take_first(place: int, gradient: Tensor | None) -> None:
        notes = _C._pass_notes()
        if gradient is not None and key not in notes:
            notes[key] = place
            fn(gradient)

    hook = await_all if mode == "all" else take_first
    return _Handle(
        [
            _C._add_arrival_hook(tensor, functools.partial(hook, place))
            for place, tensor in enumerate(tensors)
            if tensor.requires_grad
        ]
    )
