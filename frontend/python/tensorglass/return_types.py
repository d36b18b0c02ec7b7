"""The named tuples that operators such as `max` return."""

import functools
import operator
from collections.abc import Iterable
from typing import Any

from tensorglass._ops import schemas_of


class _NamedResults(tuple[Any, ...]):
    __slots__ = ()
    _fields: tuple[str, ...]

    def __new__(cls, sequence: Iterable[Any], hidden: object = None) -> "_NamedResults":
        return super().__new__(cls, sequence)  # PyTorch's have hidden fields, though never any.

    def __repr__(self) -> str:
        lines = ",\n".join(
            f"{name}={value!r}" for name, value in zip(self._fields, self, strict=True)
        )
        return f"torch.return_types.{type(self).__name__}(\n{lines})"

    def __reduce__(self) -> tuple[Any, ...]:
        # An `out=` form has a class of the same name, and the pickle can name only one.
        return __getattr__(type(self).__name__), (tuple(self), {})


_made: dict[str, type[_NamedResults]] = {}  # For functions that have no schema.


@functools.cache
def _named_tuple(name: str, fields: tuple[str, ...]) -> type[_NamedResults]:
    """The class of the results of the operator `name`."""
    members = {field: property(operator.itemgetter(i)) for i, field in enumerate(fields)}
    namespace = {"__slots__": (), "_fields": fields, "__match_args__": fields, **members}
    made = type(name, (_NamedResults,), namespace)
    if not schemas_of(f"aten::{name}"):
        _made[name] = made
    return made


def _rebuild(name: str, fields: tuple[str, ...], values: tuple[Any, ...]) -> _NamedResults:
    # Files from TensorGlass 0.1 call this.
    return _named_tuple(name, fields)(values)


def __getattr__(name: str) -> type[_NamedResults]:
    if name in _made:
        return _made[name]
    for schema in schemas_of(f"aten::{name}").values():
        results = schema.rpartition(" -> ")[2].strip("()").split(", ")
        if len(results) > 1 and " " in results[0]:
            return _named_tuple(name, tuple(result.split()[-1] for result in results))
    raise AttributeError(f"TensorGlass lacks torch.return_types.{name}")
