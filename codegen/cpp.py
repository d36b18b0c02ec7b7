"""How schemas are spelled in C++.

There are three spellings. The *dispatcher's* follows the schema exactly. The *public* one has
defaults, packs the four option arguments into a TensorOptions, and puts `out=` tensors first. The
*native* one, which implementations have, packs the options and has no defaults.
"""

from dataclasses import dataclass, replace

from codegen.schema import OPTIONS, Argument, Schema, Type

_PLAIN = {"int": "int64_t", "float": "double", "str": "std::string_view"}
_DEFAULTS = {
    "None": "std::nullopt",
    "True": "true",
    "False": "false",
    "Mean": "Reduction::Mean",
    "long": "kLong",
    "contiguous_format": "MemoryFormat::Contiguous",
}
_UNPACKED = {
    "dtype": "options.scalar_type_opt()",
    "layout": "options.layout_opt()",
    "device": "options.device_opt()",
    "pin_memory": "options.pinned_memory_opt()",
    "memory_format": "memory_format ? memory_format : options.memory_format_opt()",
}


@dataclass(frozen=True)
class Parameter:
    """A parameter of a C++ function."""

    type: str
    name: str
    default: str | None = None


def value_type(kind: Type) -> str:
    """The type of a value, with no reference."""
    element = _PLAIN.get(kind.base, kind.base)
    if not kind.is_list:
        return f"std::optional<{element}>" if kind.optional else element
    if kind.base == "Tensor":
        return "List<std::optional<Tensor>>" if kind.optional_elements else "TensorList"
    if kind.base == "int":
        return "OptionalIntArrayRef" if kind.optional else "IntArrayRef"
    if kind.base == "bool":
        return f"std::array<bool, {kind.size}>"
    return f"std::optional<ArrayRef<{element}>>" if kind.optional else f"ArrayRef<{element}>"


def parameter_type(kind: Type) -> str:
    """The type of a parameter."""
    if kind.is_written and not kind.is_list:
        return "Tensor&"
    by_reference = kind.optional_elements or (
        kind.base in ("Tensor", "Scalar") and not kind.is_list
    )
    return f"const {value_type(kind)}&" if by_reference else value_type(kind)


def result_type(schema: Schema) -> str:
    """The type that the function returns."""

    def one(kind: Type) -> str:
        if kind.is_list:
            return f"std::vector<{_PLAIN.get(kind.base, kind.base)}>"
        return "Tensor&" if kind.is_written else value_type(kind)

    types = [one(result.type) for result in schema.returns]
    if len(types) > 1:
        return f"std::tuple<{', '.join(types)}>"
    return types[0] if types else "void"


def _default(argument: Argument) -> str | None:
    text = argument.default
    if text is None:
        return None
    if text.startswith("["):
        return "{" + text[1:-1].replace(",", ", ") + "}"
    return _DEFAULTS.get(text, text.replace("'", '"'))


def dispatcher_parameters(schema: Schema) -> list[Parameter]:
    """One parameter for each argument."""
    return [Parameter(parameter_type(a.type), a.name) for a in schema.arguments]


def packed_parameters(schema: Schema) -> list[Parameter]:
    """The parameters with the options packed, and the defaults that C++ allows."""
    parameters = []
    for argument in schema.arguments:
        if not (schema.has_options and argument.name in OPTIONS):
            kind = parameter_type(argument.type)
            parameters.append(Parameter(kind, argument.name, _default(argument)))
        elif argument.name == "dtype":
            default = {None: None, "None": "{}"}.get(argument.default, _default(argument))
            parameters.append(Parameter("TensorOptions", "options", default))
    return parameters


def with_trailing_defaults(parameters: list[Parameter]) -> list[Parameter]:
    """Drops each default that a parameter without one follows."""
    required = [index for index, parameter in enumerate(parameters) if parameter.default is None]
    last = max(required, default=-1)
    return [replace(p, default=None) if i < last else p for i, p in enumerate(parameters)]


def unpacked_arguments(schema: Schema) -> list[str]:
    """The dispatcher's arguments, in terms of the packed parameters."""
    unpacked = _UNPACKED if schema.has_options else {}
    return [unpacked.get(argument.name, argument.name) for argument in schema.arguments]


def declare(parameters: list[Parameter], *, defaults: bool = False) -> str:
    """A parameter list, without its brackets."""
    return ", ".join(
        f"{p.type} {p.name}" + (f" = {p.default}" if defaults and p.default is not None else "")
        for p in parameters
    )


def names(schema: Schema) -> list[str]:
    """The names of the arguments."""
    return [argument.name for argument in schema.arguments]


def call(function: str, arguments: list[str]) -> str:
    """A call expression."""
    return f"{function}({', '.join(arguments)})"


def template_arguments(schema: Schema) -> str:
    """`Result, Args...` for the dispatcher's templates."""
    return ", ".join([result_type(schema), *(p.type for p in dispatcher_parameters(schema))])


def function_type(schema: Schema) -> str:
    """`Result(Args...)`."""
    return call(result_type(schema), [p.type for p in dispatcher_parameters(schema)])
