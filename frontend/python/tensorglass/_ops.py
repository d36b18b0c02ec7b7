"""`torch.ops`: any operator of the dispatcher by name, with the arguments of its schema."""

import enum
from typing import Any

from tensorglass import _C
from tensorglass._schema import FunctionSchema


class Tag(enum.Enum):
    """A fact about an operator that its schema does not state. See ATen/core/enum_tag.h."""

    core = 0
    data_dependent_output = 1
    dynamic_output_shape = 2
    inplace = 3
    inplace_view = 4
    nondeterministic_bitwise = 5
    nondeterministic_seeded = 6
    out = 7
    pointwise = 8
    reduction = 9
    view_copy = 10


def schemas_of(name: str) -> dict[str, str]:
    """The schema of each overload of an operator such as "aten::add", by the overload's name."""
    heads = ((schema.partition("(")[0].partition("."), schema) for schema in _C._schemas())
    return {overload: schema for (found, _, overload), schema in heads if found == name}


class OpOverload:
    """One overload, such as `torch.ops.aten.add.Tensor`."""

    def __init__(self, packet: "OpOverloadPacket", overload: str, schema: str) -> None:
        self.overloadpacket = self._overloadpacket = packet
        self._overloadname = overload or "default"
        self._schema = FunctionSchema(schema)
        self.namespace, _, self._opname = packet._name.partition("::")
        self.is_view = any(a.is_alias and not a.is_write for a in self._schema.arguments)
        self.__module__ = f"torch._ops.{self.namespace}"
        self._call = _C._find_operator(packet._name, [overload])
        self.__name__ = f"{packet.__name__}.{self._overloadname}"

    def name(self) -> str:
        """Such as "aten::add.Tensor"."""
        return str(self._schema).partition("(")[0]

    @property
    def tags(self) -> list[Tag]:
        """What kind of operator it is."""
        return [tag for tag in Tag if _C._has_tag(self.name(), tag.value)]

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._call(*args, **kwargs)

    def __str__(self) -> str:
        return f"{self.overloadpacket}.{self._overloadname}"

    def __repr__(self) -> str:
        return f"<OpOverload(op='{self.overloadpacket}', overload='{self._overloadname}')>"


class OpOverloadPacket:
    """All the overloads of one operator, such as `torch.ops.aten.add`. A call picks one."""

    def __init__(self, name: str, schemas: dict[str, str]) -> None:
        self._name = self._qualified_op_name = name
        self.__name__ = name.partition("::")[2]
        self._overloads = {
            key or "default": OpOverload(self, key, schema) for key, schema in schemas.items()
        }
        self._call = _C._find_operator(name, list(schemas))

    def overloads(self) -> list[str]:
        """The names of the overloads."""
        return list(self._overloads)

    def __getattr__(self, overload: str) -> OpOverload:
        known = vars(self).get("_overloads", {})
        if overload not in known:
            raise AttributeError(
                f"TensorGlass lacks the overload '{overload}'; there are {', '.join(known)}"
            )
        found: OpOverload = known[overload]
        return found

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._call(*args, **kwargs)

    def __str__(self) -> str:
        return self._name.replace("::", ".")

    def __repr__(self) -> str:
        return f"<OpOverloadPacket(op='{self}')>"


class _Namespace:
    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __getattr__(self, name: str) -> OpOverloadPacket:
        namespace = vars(self).get("__name__")
        schemas = schemas_of(f"{namespace}::{name}")
        if not schemas:
            raise AttributeError(f"TensorGlass lacks torch.ops.{namespace}.{name}")
        packet = vars(self)[name] = OpOverloadPacket(f"{namespace}::{name}", schemas)
        return packet


class _Namespaces:
    def __getattr__(self, name: str) -> _Namespace:
        if name.startswith("__"):
            raise AttributeError(name)
        namespace = vars(self)[name] = _Namespace(name)
        return namespace


ops = _Namespaces()
