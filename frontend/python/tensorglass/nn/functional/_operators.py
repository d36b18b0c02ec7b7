"""The two namespaces of the extension in which the operators lie."""

from collections.abc import Callable, Sequence
from typing import Protocol

from tensorglass import _C
from tensorglass._tensor import Tensor

#: A value for each axis, or one for all.
PerAxis = int | Sequence[int]


class Operators(Protocol):
    """A namespace of functions that return a tensor."""

    def __getattr__(self, name: str) -> Callable[..., Tensor]: ...


functions: Operators = _C._functions
nn: Operators = _C._nn


def number_of(what: str, name: str, choices: tuple[str, ...]) -> int:
    """The number by which an operator knows a choice."""
    if name not in choices:
        raise ValueError(f"{what} should be one of {choices}, not {name!r}")
    return choices.index(name)
