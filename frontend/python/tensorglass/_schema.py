"""An operator's schema, as `torch.ops.aten.add.Tensor._schema` shows it."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Argument:
    """An argument or a result."""

    name: str
    type: str
    kwarg_only: bool
    is_write: bool
    is_alias: bool

    @property
    def is_out(self) -> bool:
        """Whether it is an `out=` argument."""
        return self.kwarg_only and self.is_write


def _arguments(text: str) -> list[Argument]:
    arguments = []
    kwarg_only = False
    # A comma inside brackets belongs to a default value.
    for item in filter(None, re.split(r", (?![^\[]*\])", text)):
        if item == "*":
            kwarg_only = True
            continue
        declaration = item.partition("=")[0]
        alias = re.search(r"\(.*\)", declaration)
        kind, _, name = re.sub(r"\(.*\)", "", declaration).partition(" ")
        arguments.append(Argument(name, kind, kwarg_only, "!" in declaration, alias is not None))
    return arguments


class FunctionSchema:
    """The parts of a schema. `str` gives its text."""

    def __init__(self, text: str) -> None:
        self._text = text
        call, _, results = text.rpartition(") -> ")
        full_name, _, arguments = call.partition("(")
        self.name, _, self.overload_name = full_name.partition(".")
        self.arguments = _arguments(arguments)
        self.returns = _arguments(results[1:-1] if results.startswith("(") else results)
        self.is_mutable = any(argument.is_write for argument in self.arguments)

    def __repr__(self) -> str:
        return self._text
