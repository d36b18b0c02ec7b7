"""Parses an operator's schema. Each class prints back the text that it was parsed from."""

import re
from dataclasses import dataclass

BASE_TYPES = (
    *("Tensor", "Scalar", "int", "float", "bool", "str"),
    *("ScalarType", "Layout", "Device", "MemoryFormat", "Generator", "Storage"),
)

# The four arguments that the C++ API packs into one TensorOptions.
OPTIONS = ("dtype", "layout", "device", "pin_memory")

_TYPE = r"(?P<base>\w+)(?:\((?P<alias>[^)]*)\))?(?P<inner>\?)?(?:\[(?P<size>\d*)\](?P<outer>\?)?)?"
_ARGUMENT = re.compile(_TYPE + r"(?: (?P<name>\w+)(?:=(?P<default>.+))?)?")
_SCHEMA = re.compile(
    r"(?P<name>\w+)(?:\.(?P<overload>\w+))?\((?P<arguments>.*)\) -> (?P<returns>.+)"
)


class SchemaError(ValueError):
    """The text is not a schema."""


@dataclass(frozen=True)
class Type:
    """Such as `Tensor(a!)`, `int[2]?` or `Tensor?[]`."""

    base: str
    alias: str = ""
    optional: bool = False
    is_list: bool = False
    size: int | None = None
    optional_elements: bool = False

    @property
    def is_tensor(self) -> bool:
        """Whether it is one tensor, which may be optional."""
        return self.base == "Tensor" and not self.is_list

    @property
    def is_written(self) -> bool:
        """Whether the operator writes to it."""
        return self.alias.endswith("!")

    def __str__(self) -> str:
        text = self.base + (f"({self.alias})" if self.alias else "")
        if self.is_list:
            text += f"{'?' * self.optional_elements}[{self.size or ''}]"
        return text + "?" * self.optional


@dataclass(frozen=True)
class Argument:
    """An argument or a result. A result may have no name."""

    type: Type
    name: str = ""
    default: str | None = None
    keyword_only: bool = False

    @staticmethod
    def parse(text: str, *, keyword_only: bool = False) -> "Argument":
        """Reads `int dim=0`."""
        match = _ARGUMENT.fullmatch(text)
        if not match:
            raise SchemaError(f"'{text}' should read like 'int dim=0'")
        if match["base"] not in BASE_TYPES:
            raise SchemaError(f"'{match['base']}' is not one of the types {', '.join(BASE_TYPES)}")
        is_list = match["size"] is not None
        kind = Type(
            base=match["base"],
            alias=match["alias"] or "",
            optional=bool(match["outer"] if is_list else match["inner"]),
            is_list=is_list,
            size=int(match["size"]) if match["size"] else None,
            optional_elements=is_list and bool(match["inner"]),
        )
        if match["default"] == "None" and not kind.optional:
            raise SchemaError(f"'{text}' defaults to None, so its type needs a '?'")
        return Argument(kind, match["name"] or "", match["default"], keyword_only)

    @property
    def is_out(self) -> bool:
        """Whether it is an `out=` argument."""
        return self.keyword_only and self.type.is_written

    def __str__(self) -> str:
        default = "" if self.default is None else f"={self.default}"
        return f"{self.type} {self.name}".rstrip() + default


@dataclass(frozen=True)
class Schema:
    """Such as `add.Tensor(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor`."""

    name: str
    overload: str
    arguments: tuple[Argument, ...]
    returns: tuple[Argument, ...]

    @staticmethod
    def parse(text: str) -> "Schema":
        """Reads a schema, which must be spaced as it prints."""
        match = _SCHEMA.fullmatch(text)
        if not match:
            raise SchemaError("a schema should read like 'name.overload(Tensor self) -> Tensor'")
        arguments: list[Argument] = []
        keyword_only = False
        for part in _split(match["arguments"]):
            if part == "*":
                keyword_only = True
                continue
            argument = Argument.parse(part, keyword_only=keyword_only)
            if not argument.name or argument.name in [a.name for a in arguments]:
                raise SchemaError(f"the argument '{part}' needs a name of its own")
            arguments.append(argument)
        results = match["returns"]
        parts = _split(results[1:-1]) if results.startswith("(") else [results]
        returns = tuple(Argument.parse(part) for part in parts)
        schema = Schema(match["name"], match["overload"] or "", tuple(arguments), returns)
        if str(schema) != text:
            raise SchemaError(f"this should be written '{schema}'")
        return schema

    @property
    def full_name(self) -> str:
        """Such as `add.Tensor`."""
        return f"{self.name}.{self.overload}" if self.overload else self.name

    @property
    def has_options(self) -> bool:
        """Whether it takes the four arguments of a TensorOptions."""
        return set(OPTIONS) <= {argument.name for argument in self.arguments}

    @property
    def tensors(self) -> list[Argument]:
        """The arguments that hold tensors."""
        return [argument for argument in self.arguments if argument.type.base == "Tensor"]

    @property
    def outs(self) -> list[Argument]:
        """The `out=` arguments."""
        return [argument for argument in self.arguments if argument.is_out]

    @property
    def is_inplace(self) -> bool:
        """Whether it writes to its first argument, and returns that."""
        return bool(self.arguments) and self.arguments[0].type.is_written and not self.outs

    @property
    def is_view(self) -> bool:
        """Whether its results share the memory of its first argument."""
        return any(r.type.alias and not r.type.is_written for r in self.returns)

    def __str__(self) -> str:
        parts = [str(a) for a in self.arguments if not a.keyword_only]
        if keywords := [str(a) for a in self.arguments if a.keyword_only]:
            parts += ["*", *keywords]
        results = ", ".join(map(str, self.returns))
        if len(self.returns) != 1:
            results = f"({results})"
        return f"{self.full_name}({', '.join(parts)}) -> {results}"


def _split(text: str) -> list[str]:
    """Splits at the commas that stand outside square brackets."""
    return re.split(r", (?![^\[]*\])", text) if text else []
