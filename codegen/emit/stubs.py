"""The stubs in `at::_ops`, which tie each overload to its row of the dispatcher."""

from codegen import cpp, text
from codegen.operators import Operator

SHARDS = 2


def files(operators: list[Operator]) -> dict[str, str]:
    """The stubs, and the table of schemas that start-up registers."""
    header: list[str] = []
    shards: list[list[str]] = [[] for _ in range(SHARDS)]
    # Overloads of one signature go to one shard, so that its templates are compiled once.
    signatures = list(dict.fromkeys(cpp.function_type(op.schema) for op in operators))
    for index, op in enumerate(operators):
        header += _declaration(op)
        shard = signatures.index(cpp.function_type(op.schema)) % SHARDS
        shards[shard] += _definition(op, index)

    summary = "A stub for each overload: `call` starts a dispatch, and `redispatch` passes one on."
    includes = ["ATen/Operators.h", "ATen/core/dispatch/Call.h", "ATen/core/dispatch/Registry.h"]
    result = {
        "ATen/Operators.h": text.cpp_file(
            ".h", summary, ["ATen/core/TensorBody.h"], "at::_ops", header
        )
    }
    for number, body in enumerate(shards):
        body = ["using c10::impl::builtin_operators;", "", *body]
        result[f"ATen/Operators_{number}.cpp"] = text.cpp_file(
            ".cpp", summary, includes, "at::_ops", body
        )
    result["ATen/RegisterSchemas.cpp"] = _schemas(operators)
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


def _definition(op: Operator, index: int) -> list[str]:
    lines = []
    entry, types = f"builtin_operators[{index}]", cpp.template_arguments(op.schema)
    uses = (("call", [entry]), ("redispatch", [entry, "keys"]))
    for head, (function, first) in zip(_heads(op, f"{op.identifier}::"), uses, strict=True):
        expression = cpp.call(f"c10::impl::{function}<{types}>", first + cpp.names(op.schema))
        lines += [*text.block(head, [f"return {expression};"]), ""]
    return lines


def _schemas(operators: list[Operator]) -> str:
    rows = []
    for op in operators:
        literal = str(op.schema).replace('"', '\\"')
        adapter = f"c10::impl::call_unboxed_from_stack<{cpp.template_arguments(op.schema)}>"
        rows.append(f'{{"aten::{literal}", &typeid({cpp.function_type(op.schema)}), {adapter}}},')
    body = [
        *text.block("static const c10::impl::BuiltinOperator kOperators[] =", rows, ";"),
        "c10::impl::Registry::get().add_builtin_operators(kOperators);",
    ]
    includes = ["ATen/Startup.h", "ATen/core/boxing/Boxing.h", "ATen/core/dispatch/Registry.h"]
    summary = "The schema, C++ signature and boxing adapter of each overload."
    return text.cpp_file(
        ".cpp", summary, includes, "at", text.block("void impl::register_schemas()", body)
    )


def kernel_row(index: int, key: str, function: str, *, takes_keys: bool) -> str:
    """A row of a table of kernels, for the overload at `index`."""
    erased = f"reinterpret_cast<c10::impl::KernelFunction::Erased>({function})"
    return f"{{{index}, DispatchKey::{key}, {str(takes_keys).lower()}, {erased}}},"


def registration(head: str, rows: list[str]) -> list[str]:
    """A function that registers a table of kernels."""
    table = text.block("static const c10::impl::BuiltinKernel kKernels[] =", rows, ";")
    register = "c10::impl::Registry::get().add_builtin_kernels(kKernels);"
    return text.block(head, [*table, register] if rows else [])
