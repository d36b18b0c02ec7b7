"""The stubs in `at::_ops`, which tie each overload to its row of the dispatcher."""

from codegen import cpp, text
from codegen.emit import api
from codegen.operators import Operator, by_family


def files(operators: list[Operator]) -> dict[str, str]:
    """For each family, its stubs, the public functions that call them, and its table of schemas."""
    result = {}
    for family, members in by_family(operators).items():
        header = [
            "// The family's rows of the dispatcher, in the order of these stubs.",
            f"extern constinit c10::impl::OperatorEntry* {family}_entries;",
            "",
            *(line for op in members for line in _declaration(op)),
        ]
        summary = "Stubs: `call` starts a dispatch, and `redispatch` passes one on."
        result[f"ATen/ops/{family}_ops.h"] = text.cpp_file(
            ".h", summary, ["ATen/core/dispatch/Builtin.h"], "at::_ops", header
        )

        body = [f"constinit c10::impl::OperatorEntry* _ops::{family}_entries = nullptr;", ""]
        for row, op in enumerate(members):
            body += [*_definition(op, row), *api.definitions(op)]
        includes = ["ATen/core/dispatch/Call.h", "ATen/native/Options.h"]
        includes += [f"ATen/ops/{family}.h", f"ATen/ops/{family}_ops.h"]
        summary = f"From a call of an operator of ATen/native/{family} to the dispatcher."
        result[f"ATen/ops/{family}.cpp"] = text.cpp_file(
            ".cpp", summary, includes, "at", [*body, *_schemas(family, members)]
        )
    return result


def _heads(op: Operator, scope: str) -> tuple[str, str]:
    parameters = cpp.dispatcher_parameters(op.schema)
    keys = cpp.Parameter("DispatchKeySet", "keys")
    prefix = f"{cpp.result_type(op.schema)} {scope}"
    return (
        f"{prefix}call({cpp.declare(parameters)})",
        f"{prefix}redispatch({cpp.declare([keys, *parameters])})",
    )


def _declaration(op: Operator) -> list[str]:
    members = [f"static {head};" for head in _heads(op, "")]
    return [
        *text.comment(str(op.schema), "//"),
        *text.block(f"struct {op.identifier}", members, ";"),
        "",
    ]


def _definition(op: Operator, row: int) -> list[str]:
    lines = []
    entry, types = f"{op.family}_entries[{row}]", cpp.template_arguments(op.schema)
    uses = (("call", [entry]), ("redispatch", [entry, "keys"]))
    for head, (function, first) in zip(_heads(op, f"_ops::{op.identifier}::"), uses, strict=True):
        expression = cpp.call(f"c10::impl::{function}<{types}>", first + cpp.names(op.schema))
        lines += [*text.block(head, [f"return {expression};"]), ""]
    return lines


def _schemas(family: str, operators: list[Operator]) -> list[str]:
    rows = []
    for op in operators:
        literal = str(op.schema).replace('"', '\\"')
        signature = f"&typeid({cpp.function_type(op.schema)})"
        adapter = f"c10::impl::call_unboxed_from_stack<{cpp.template_arguments(op.schema)}>"
        tags = ", ".join(f"Tag::{tag}" for tag in op.tags)
        rows.append(f'{{"aten::{literal}", {signature}, {adapter}, {{{tags}}}}},')
    body = [
        *text.block("static const c10::impl::BuiltinOperator kOperators[] =", rows, ";"),
        f"_ops::{family}_entries = c10::impl::add_builtin_operators(kOperators);",
    ]
    return text.block(f"void register_{family}_schemas()", body)


def kernel_row(row: int, key: str, function: str, *, takes_keys: bool = False) -> str:
    """A row of a table of kernels, for the overload at `row` of its family."""
    erased = f"reinterpret_cast<void (*)()>({function})"
    return f"{{{row}, DispatchKey::{key}, {str(takes_keys).lower()}, {erased}}},"


def registration(family: str, rows: list[str]) -> list[str]:
    """Statements that register a table of kernels for operators of `family`."""
    if not rows:
        return []
    table = text.block(f"static const c10::impl::BuiltinKernel {family}_kernels[] =", rows, ";")
    return [*table, f"c10::impl::add_builtin_kernels(_ops::{family}_entries, {family}_kernels);"]


def call_each(head: str, functions: list[str]) -> list[str]:
    """A function that calls these others, which are defined in the families' own files."""
    declarations = [f"void {function}();" for function in functions]
    return [*declarations, "", *text.block(head, [f"{function}();" for function in functions])]
