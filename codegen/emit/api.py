"""What programs call: `at::add`, `Tensor::add` and `torch::zeros`. Each forwards to a stub."""

from collections.abc import Iterator
from dataclasses import replace

from codegen import cpp, text
from codegen.cpp import Parameter
from codegen.operators import Form, Operator

FACTORIES = "torch/csrc/autograd/generated/variable_factories"


def files(operators: list[Operator], tensor_body: str) -> dict[str, str]:
    """The public headers and their definitions. `tensor_body` is the template of the class."""
    functions, methods, definitions = [], [], []
    for op in operators:
        result = cpp.result_type(op.schema)
        for name, parameters in _functions(op):
            declaration = f"{result} {name}({cpp.declare(parameters, defaults=True)});"
            functions += [*text.comment(op.doc), declaration]
            definitions += _forward(op, f"{result} {name}({cpp.declare(parameters)})", "self")
        # Tensor::contiguous is written by hand, so that it can return before dispatching.
        if op.method and op.schema.name != "contiguous":
            parameters = [p for p in _parameters(op) if p.name != "self"]
            declared = cpp.declare(cpp.with_trailing_defaults(parameters), defaults=True)
            methods += [*text.comment(op.doc), f"{result} {op.schema.name}({declared}) const;"]
            head = f"{result} Tensor::{op.schema.name}({cpp.declare(parameters)}) const"
            this = "const_cast<Tensor&>(*this)" if op.schema.is_inplace else "*this"
            definitions += _forward(op, head, this)

    body = tensor_body.replace("  $methods", "\n".join(text.indent(methods)))
    return {
        "ATen/core/TensorBody.h": text.finish(body.splitlines()),
        **_header_and_source(
            "ATen/Functions", "A function for each operator.", "at", functions, definitions
        ),
        **_factories([op for op in operators if op.function and op.schema.has_options]),
    }


def _header_and_source(
    stem: str, summary: str, namespace: str, header: list[str], source: list[str]
) -> dict[str, str]:
    """A header of declarations and the source that defines them."""
    includes = [f"{stem}.h", "ATen/Operators.h"]
    base = "ATen/core/TensorBody.h" if namespace == "at" else "ATen/Functions.h"
    return {
        f"{stem}.h": text.cpp_file(".h", summary, [base], namespace, header),
        f"{stem}.cpp": text.cpp_file(".cpp", summary, includes, namespace, source),
    }


def _parameters(op: Operator) -> list[Parameter]:
    packed = cpp.packed_parameters(op.schema)
    return [replace(p, default=None) if p.name in op.cpp_required else p for p in packed]


def _functions(op: Operator) -> Iterator[tuple[str, list[Parameter]]]:
    if not op.function:
        return
    parameters = _parameters(op)
    if op.form is not Form.OUT:
        yield op.schema.name, cpp.with_trailing_defaults(parameters)
        return
    count = len(op.schema.outs)
    outs_first = parameters[-count:] + parameters[:-count]
    yield f"{op.schema.name}_out", cpp.with_trailing_defaults(outs_first)
    yield f"{op.schema.name}_outf", [replace(p, default=None) for p in parameters]


def _forward(op: Operator, head: str, this: str) -> list[str]:
    arguments = [this if a == "self" else a for a in cpp.unpacked_arguments(op.schema)]
    return [
        *text.block(head, [f"return {cpp.call(f'_ops::{op.identifier}::call', arguments)};"]),
        "",
    ]


def _factories(operators: list[Operator]) -> dict[str, str]:
    header, source = ["using namespace at;", ""], []
    for op in operators:
        parameters = cpp.with_trailing_defaults(_parameters(op))
        head = f"Tensor {op.schema.name}"
        header += [*text.comment(op.doc), f"{head}({cpp.declare(parameters, defaults=True)});"]
        body = [
            f"Tensor result = {cpp.call(f'at::{op.schema.name}', [p.name for p in parameters])};",
            "if (options.requires_grad()) result.set_requires_grad(true);",
            "return result;",
        ]
        source += [*text.block(f"{head}({cpp.declare(parameters)})", body), ""]
    summary = "The factories of `at`, in forms that honour `requires_grad`."
    return _header_and_source(FACTORIES, summary, "torch", header, source)
