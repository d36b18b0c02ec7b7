"""Shows what a tensor is made of, and the graph behind it. Neither needs a trace."""

import os
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from tensorglass import _C
from tensorglass._tensor import Tensor


class Place(NamedTuple):
    """A place in a program. What is not known is empty, or 0."""

    file: str = ""
    line: int = 0
    function: str = ""
    text: str = ""


class Answer(str):
    """Text that a prompt or a notebook shows as it is, and not in quotes."""

    __slots__ = ()

    def __repr__(self) -> str:
        return self.rstrip("\n")


def clean(text: str) -> str:
    """`text` as the core can take it, even if it came from a file name that is not UTF-8."""
    if not isinstance(text, str):
        raise TypeError(f"a name should be a str, not {type(text).__name__}")
    return text.encode(errors="replace").decode()


def explain(tensor: Tensor) -> Answer:
    """The anatomy of `tensor`: its TensorImpl, storage, keys, counts, base and history."""
    return Answer(_C._explain(tensor))


class Graph:
    """A picture of a backward graph, which a notebook shows. It holds no tensor and no node."""

    def __init__(self, drawing: object) -> None:
        self._drawing = drawing

    def dot(self) -> str:
        """The picture in Graphviz's language."""
        return _C._graph_dot(self._drawing)

    def svg(self) -> str:
        """The picture itself, which needs no Graphviz."""
        return _C._graph_svg(self._drawing)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes one of those two, by the ending of `path`: `.dot`, `.gv` or `.svg`."""
        _C._graph_save(self._drawing, os.fsencode(path))

    __str__ = dot
    _repr_svg_ = svg


def graph(tensor: Tensor, names: Mapping[str, Tensor] | Iterable[tuple[str, Tensor]] = ()) -> Graph:
    """The nodes that `tensor.backward()` would run, with what they saved.

    `names` are for its leaves, and may be a module's `named_parameters()`.
    """
    named = dict(names)
    return Graph(_C._graph(tensor, [clean(name) for name in named], list(named.values())))
