"""Declares the hand-written implementations, and registers each form of them as a kernel."""

from codegen import cpp, text
from codegen.emit import stubs
from codegen.operators import Form, Kind, Operator, wrapped_overload
from codegen.schema import OPTIONS, Schema

# The registry puts a kernel for one of these inside the checks of ATen/DeviceCall.h.
ACCELERATORS = ("PrivateUse1",)
BACKENDS = ("CPU", "Meta", *ACCELERATORS)
_KEYS = {
    Kind.COMPOSITE: ("CompositeImplicitAutograd",),
    Kind.EXPLICIT: ("CompositeExplicitAutograd",),
    Kind.KERNEL: BACKENDS,
    Kind.STRUCTURED: BACKENDS,
}


def files(operators: list[Operator]) -> dict[str, str]:
    """`NativeFunctions.h`, and the kernels for the backends and for BackendSelect."""
    declarations, wrappers, rows = [], [], []
    for index, op in enumerate(operators):
        if op.is_native:
            declarations.append(_native_declaration(op))
        parameters = cpp.declare(cpp.dispatcher_parameters(op.schema))
        result = cpp.result_type(op.schema)
        if body := _wrapper_body(op, operators):
            function = f"wrap_{op.identifier}"
            wrappers += [*text.block(f"{result} {function}({parameters})", body), ""]
        else:
            pointer = f"std::add_pointer_t<{cpp.function_type(op.schema)}>"
            function = f"static_cast<{pointer}>(native::{op.schema.name})"
        rows += [stubs.kernel_row(index, key, function, takes_keys=False) for key in _keys(op)]
        if op.is_factory:
            function = f"select_{op.identifier}"
            arguments = ["native::backend_keys(device)", *cpp.names(op.schema)]
            body = [f"return {cpp.call(f'_ops::{op.identifier}::redispatch', arguments)};"]
            wrappers += [*text.block(f"{result} {function}({parameters})", body), ""]
            rows.append(stubs.kernel_row(index, "BackendSelect", function, takes_keys=False))

    includes = ["ATen/NativeFunctions.h", "ATen/Operators.h", "ATen/Startup.h"]
    includes += ["ATen/core/dispatch/Registry.h", "ATen/native/Forms.h"]
    body = ["namespace {", "", *wrappers, "}  // namespace", ""]
    body += stubs.registration("void impl::register_kernels()", rows)
    return {
        "ATen/NativeFunctions.h": text.cpp_file(
            ".h",
            "The functions that are written by hand in ATen/native.",
            ["ATen/EmptyTensor.h", "ATen/Functions.h", "ATen/Output.h", "ATen/TensorOperators.h"],
            "at::native",
            declarations,
        ),
        "ATen/RegisterKernels.cpp": text.cpp_file(
            ".cpp",
            "Each form of each implementation, and the table that registers them.",
            includes,
            "at",
            body,
        ),
    }


def _keys(op: Operator) -> tuple[str, ...]:
    # With an empty list there is no backend to go by, and the implementation says what is wrong.
    takes_only_lists = {argument.type.is_list for argument in op.schema.tensors} == {True}
    if op.kind is Kind.EXPLICIT and not op.declared.is_view:
        return _KEYS[op.kind] + ACCELERATORS
    return _KEYS[op.kind] + ("Undefined",) * (op.kind is Kind.KERNEL and takes_only_lists)


def _native_declaration(op: Operator) -> str:
    parameters, result = cpp.packed_parameters(op.schema), cpp.result_type(op.schema)
    if op.kind is Kind.STRUCTURED:
        parameters, result = [*parameters, cpp.Parameter("Output&", "into")], "void"
    return f"{result} {op.schema.name}({cpp.declare(parameters)});"


def _native_call(schema: Schema, options: str, extra: list[str]) -> str:
    arguments = [options if p.name == "options" else p.name for p in cpp.packed_parameters(schema)]
    return cpp.call(f"native::{schema.name}", arguments + extra)


def _wrapper_body(op: Operator, operators: list[Operator]) -> list[str]:
    """What stands between the dispatcher and the implementation; empty if nothing need."""
    if op.wraps:
        target = wrapped_overload(op, operators)
        arguments = [
            own.name
            if own.type.base == other.type.base
            else f"detail::wrapped_scalar_tensor({own.name})"
            for own, other in zip(op.schema.arguments, target.schema.arguments, strict=True)
        ]
        return [f"return {cpp.call(f'_ops::{target.identifier}::call', arguments)};"]
    if op.kind is Kind.STRUCTURED:
        output, result = {
            Form.DECLARED: ("native::Output into;", "into.take()"),
            Form.INPLACE: ("auto into = native::Output::in_place(self);", "self"),
            Form.OUT: ("auto into = native::Output::out(out);", "out"),
        }[op.form]
        return [output, _native_call(op.declared, "", ["into"]) + ";", f"return {result};"]
    if op.is_native:
        made = _native_call(op.schema, cpp.call("native::pack_options", list(OPTIONS)), [])
        return [f"return native::pinned_if(pin_memory, {made});"] if op.schema.has_options else []
    if op.form is Form.INPLACE:
        return [f"return native::write_in_place(self, {_native_call(op.declared, '', [])});"]
    return _out_body(op)


def _out_body(op: Operator) -> list[str]:
    outs = [argument.name for argument in op.schema.outs]
    lines = []
    if any(a.name == "dtype" and a.type.optional for a in op.schema.arguments):
        lines.append(f"if (!dtype) dtype = {outs[0]}.scalar_type();")
    computed = _native_call(op.declared, f"{outs[0]}.options()", [])
    if len(outs) == 1:
        return [*lines, f"return native::write_out(out, {computed});"]
    writes = [f"native::write_out({out}, std::get<{i}>(results))" for i, out in enumerate(outs)]
    return [*lines, f"const auto results = {computed};", f"return {{{', '.join(writes)}}};"]
