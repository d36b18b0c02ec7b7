"""A backward node for each derivative: what it saves, and the formulas as its `apply`."""

from codegen import cpp, text
from codegen.derivatives import Derivative, Formula, Saved


def class_name(derivative: Derivative) -> str:
    """The C++ class of the node."""
    return derivative.node.rpartition("::")[2]


def member_name(saved: Saved) -> str:
    """The member of the node that holds `saved`."""
    return f"{saved.name}_" if saved.is_tensor else saved.name


def _member_type(saved: Saved) -> str:
    kind = saved.source.type
    if saved.fact_type:
        return saved.fact_type
    if saved.is_tensor:
        return "SavedIndices" if kind.is_list else "SavedVariable"
    if kind.is_list and kind.base == "int":
        return "SavedOptionalInts" if kind.optional else "DimVector"
    return cpp.value_type(kind).replace("string_view", "string")


def _public_name(saved: Saved) -> str:
    """What follows `grad_fn._saved_` for a number or a list of them; empty for anything else."""
    if not saved.fact_type:
        is_plain = saved.source.type.base in ("int", "float", "bool", "Scalar", "str")
        return saved.name if is_plain else ""
    if saved.fact_type not in ("DimVector", "int64_t"):
        return ""
    owner, _, fact = saved.expression.removesuffix("()").partition(".")
    return saved.name if fact == "dim" else f"{owner}_sym_{fact}"


def definition(derivative: Derivative, operator: str, *, takes_list: bool) -> list[str]:
    """The class. `takes_list` says that the operator returns a list, so many gradients arrive."""
    tensors = [saved for saved in derivative.saved if saved.is_tensor]
    apply = ["variable_list results(num_outputs());"]
    if tensors:
        # As in PyTorch, all that was saved is unpacked once, whether or not this pass needs it.
        apply.append("const std::lock_guard lock(mutex_);")
        apply += [f"const auto {s.name} = {member_name(s)}.unpack(this);" for s in tensors]
    has_argument_grad = any(saved.name == "grad" for saved in derivative.saved)
    if len(derivative.outputs) == 1 and not takes_list and not has_argument_grad:
        apply += ["const Tensor& grad = grads[0];", "if (!grad.defined()) return results;"]
    else:
        apply.append("if (!any_defined(grads)) return results;")
    for formula in derivative.formulas:
        apply += _evaluate(derivative, formula)

    name = f'"{derivative.node}"'
    if derivative.inplace_node:
        name = f'is_inplace ? "{derivative.inplace_node}" : {name}'
    body = [f"std::string name() const override {{ return {name}; }}", ""]
    body += text.block(
        "variable_list apply(variable_list&& grads) override", [*apply, "return results;"]
    )
    if tensors:
        visits = [f'{member_name(saved)}.visit("{saved.name}", visitor);' for saved in tensors]
        body += ["", f'const char* forward_name() const override {{ return "aten::{operator}"; }}']
        body += ["", *text.block("void for_each_saved(SavedVisitor visitor) override", visits)]
    if facts := [saved for saved in derivative.saved if _public_name(saved)]:
        shows = [f'show(visitor, "{_public_name(saved)}", {saved.name});' for saved in facts]
        body += ["", *text.block("void for_each_fact(FactVisitor visitor) const override", shows)]
    if derivative.inplace_node:
        body += ["", "bool is_inplace = false;"]
    if derivative.saved:
        body += ["", *(f"{_member_type(s)} {member_name(s)}{{}};" for s in derivative.saved)]
    return [*text.block(f"struct {class_name(derivative)} final : Node", body, ";"), ""]


def _evaluate(derivative: Derivative, formula: Formula) -> list[str]:
    if derivative.inputs[0].type.is_list:
        return [f"results = {formula.expression};"]
    edges = derivative.edges_of(formula)
    wanted = [f"task_should_compute_output({edge})" for edge in edges]
    slots = [f"results[{edge}]" for edge in edges]
    if len(edges) == 1:
        return text.block(f"if ({wanted[0]})", [f"{slots[0]} = {formula.expression};"])
    step = f"{cpp.call('std::tie', slots)} = {formula.expression};"
    mask = f"const std::array<bool, {len(edges)}> wanted{{{', '.join(wanted)}}}"
    return text.block(f"if ({mask}; wanted != decltype(wanted){{}})", [step])
