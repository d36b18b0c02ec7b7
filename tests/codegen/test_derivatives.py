"""What a formula makes its node save, and the kernels that record the node."""

import pytest

FUNCTIONS = """
- func: mix(Tensor self, Tensor other, int dim, Tensor? weight) -> Tensor
  doc: Mixes.
  dispatch: {CPU: kernel}
  inplace: mix_
  out: mix.out
- func: mix.twin(Tensor self) -> Tensor
  doc: Mixes too.
  dispatch: {CPU: kernel}
- func: _top_two(Tensor self) -> (Tensor values, Tensor indices)
  doc: Picks.
  dispatch: {CPU: kernel}
"""


@pytest.mark.parametrize(
    ("formula", "tensors", "others"),
    [
        ("grad", [], []),
        ("grad * other * other", ["other"], []),
        ("grad.sum(dim) * result", ["result"], ["dim"]),
        ("grad.view(self.sizes())", [], ["self_sizes"]),
        ("grad * self / self.numel()", ["self"], ["self_numel"]),
        ("scatter(grad, geometry_of(other))", [], ["other_geometry"]),
        ("scale(grad, weight)", ["weight"], []),
        ("grad * grad.dim()", [], []),
        ('myself(grad, other_one, at::weight, "self")', [], []),
        ("grad / grad.size(0) * weight->dim()", ["weight"], []),
    ],
)
def test_formula_saves_only_what_it_names(tree, formula, tensors, others):
    saved = tree.write(FUNCTIONS, f"- name: mix\n  self: {formula}\n").derivatives()["mix"].saved
    assert [item.name for item in saved if item.is_tensor] == tensors
    assert [item.name for item in saved if not item.is_tensor] == others


def test_nodes_are_numbered_in_the_order_of_the_file(tree):
    tree.write(
        FUNCTIONS,
        """
        - name: mix.twin
          self: grad
        - name: mix
          self: grad
        - name: _top_two
          outputs: values
          self: grad
        """,
    )
    nodes = [derivative.node for derivative in tree.derivatives().values()]
    assert nodes == ["MixBackward0", "MixBackward1", "TopTwoBackward0"]


def test_edges_follow_the_schema_and_not_the_file(tree):
    mix = tree.write(FUNCTIONS, "- name: mix\n  weight: grad\n  self: grad\n").derivatives()["mix"]
    assert [argument.name for argument in mix.inputs] == ["self", "weight"]
    assert [mix.edges_of(formula) for formula in mix.formulas] == [[1], [0]]


def test_tensor_is_saved_only_if_a_gradient_that_needs_it_is_wanted(tree):
    tree.write(FUNCTIONS, "- name: mix\n  self: grad * other\n  other: grad * self\n")
    code = tree.code("autograd/")
    assert "if (node->should_compute_output(0)) node->other_ = {other," in code
    assert "if (node->should_compute_output(1)) node->self_ = {self," in code
    assert "node->self_ = {copy_before_write(self)," in code, (
        "the in-place form overwrites what it saves"
    )


def test_only_the_listed_outputs_get_a_history(tree):
    tree.write(FUNCTIONS, "- name: _top_two\n  outputs: values\n  self: put(grad, indices)\n")
    code = tree.code("autograd/")
    assert "set_history(values, node);" in code
    assert "set_history(indices" not in code
    assert "node->indices_ = {indices, /*is_output=*/true};" in code


def test_operator_gets_a_failing_node_unless_it_is_said_to_have_no_gradient(tree):
    failing = '<NotImplemented>("mix.twin")'
    assert failing in tree.write(FUNCTIONS).code("autograd/")
    assert failing not in tree.write(FUNCTIONS, "- no_gradient: mix.twin\n").code("autograd/")
