"""How a Python call finds its overload."""

import pickle
import warnings

import numpy as np
import pytest
import tensorglass as torch

IN_PLACE = ("+", "-", "*", "//", "%", "**", "&", "|", "^", "<<", ">>")


@pytest.fixture
def grid():
    return torch.arange(6.0).view(2, 3)


@pytest.mark.parametrize(
    "sizes", [(3, 2), ((3, 2),), ([3, -1],), (np.int64(3), torch.tensor(2)), (torch.Size([3, 2]),)]
)
def test_sizes_may_be_spread_or_packed(grid, sizes):
    assert grid.view(*sizes).shape == (3, 2)


def test_keywords_have_their_python_and_numpy_names(grid):
    assert torch.sum(input=grid, dim=0).tolist() == [3, 5, 7]
    assert grid.sum(axis=1, keepdims=True).tolist() == [[3], [12]]
    assert grid.sum(None).item() == grid.amax(None).item() + 10


def test_self_comes_first_in_a_method_wherever_the_schema_has_it(grid):
    assert grid.where(grid > 3, -1).tolist() == [[-1, -1, -1], [-1, 4, 5]]


def test_zero_dim_tensor_is_a_number_only_if_no_overload_takes_a_tensor(grid):
    assert torch.max(grid, torch.tensor(1)).shape == (2, 3)
    assert torch.arange(torch.tensor(3)).tolist() == [0, 1, 2]


def test_tensor_that_needs_a_gradient_is_never_read_as_a_number():
    with pytest.raises(TypeError):
        torch.ones(2).add(torch.ones(2), alpha=torch.tensor(2.0, requires_grad=True))


def test_number_goes_to_the_tensor_overload_and_yields_in_promotion():
    x = torch.ones(2, dtype=torch.half, requires_grad=True)
    results = [x + 1, x - 1, x * 2.5, x / 2]
    assert [y.grad_fn.name() for y in results] == [
        f"{n}Backward0" for n in ["Add", "Sub", "Mul", "Div"]
    ]
    assert {y.dtype for y in results} == {torch.half}


def test_out_receives_the_result_and_is_returned(grid):
    out = torch.empty(0)
    assert torch.add(grid, 1, out=out) is out
    assert out.tolist() == [[1, 2, 3], [4, 5, 6]]
    pair = (torch.empty(0), torch.empty(0, dtype=torch.long))
    assert torch.max(grid, 1, out=pair).indices is pair[1]
    assert pair[1].tolist() == [2, 2]


def test_several_results_come_as_a_named_tuple(grid):
    result = grid.max(0)
    assert isinstance(result, torch.return_types.max)
    assert result.values is result[0]
    assert pickle.loads(pickle.dumps(result)).indices.tolist() == [1, 1, 1]


@pytest.mark.parametrize(
    ("args", "kwargs"),
    [(("a",), {}), ((True,), {}), ((0,), {"dim": 1}), ((), {"dims": 0}), ((0, 1), {})],
)
def test_call_that_fits_nothing_lists_the_overloads(grid, args, kwargs):
    with pytest.raises(TypeError, match=r"(?s)fits none.*sum\(int\[1\]\? dim, bool keepdim=False"):
        grid.sum(*args, **kwargs)


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda x: x.sum(5), IndexError),
        (lambda x: x.view(4), RuntimeError),
        (lambda x: torch.cat([]), ValueError),
        (lambda x: x.bool().neg(), NotImplementedError),
        (lambda x: x + 2**70, OverflowError),
        (lambda x: x.view(2**70), ValueError),
        (lambda x: x + "a", TypeError),
        (lambda x: torch.empty(2**60), RuntimeError),
        (lambda x: torch.Tensor.add(3), TypeError),
    ],
)
def test_errors_arrive_as_the_types_that_pytorch_raises(grid, call, error):
    with pytest.raises(error):
        call(grid)


def test_cpp_warning_becomes_a_python_warning(grid):
    with pytest.warns(UserWarning, match="resized"):
        torch.neg(grid, out=torch.empty(1))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        with pytest.raises(UserWarning):
            torch.neg(grid, out=torch.empty(1))


def test_operators_have_docstrings_and_pickle_by_name():
    assert "add(Tensor input, Tensor other, *, Scalar alpha=1)" in torch.add.__doc__
    for operator in (torch.relu, torch.Tensor.relu):
        assert pickle.loads(pickle.dumps(operator)) is operator


def test_ops_reaches_a_schema_by_name(grid):
    assert torch.ops.aten.add.Tensor(grid, grid, alpha=2).tolist() == (grid * 3).tolist()
    assert torch.ops.aten.sum(grid, [0]).tolist() == [3, 5, 7]
    assert "dim_IntList" in torch.ops.aten.sum.overloads()
    with pytest.raises(AttributeError, match="lacks"):
        _ = torch.ops.aten.no_such_operator


@pytest.mark.parametrize(
    "expression",
    [f"a {op} b" for op in (*IN_PLACE, "/", "<", "<=", ">", ">=", "==", "!=")],
)
def test_pythons_operators_agree_with_numpy_either_way_round(expression):
    code = compile(expression, "", "eval")
    left, right = np.array([7, -5, 2]), np.array([2, 3, 1])
    for a, b in ((left, right), (left, 2), (7, right)):
        ours = {k: torch.tensor(v) if np.ndim(v) else v for k, v in (("a", a), ("b", b))}
        assert eval(code, ours).tolist() == pytest.approx(eval(code, {"a": a, "b": b}).tolist())


@pytest.mark.parametrize("operator", IN_PLACE)
def test_augmented_assignment_writes_in_place(operator):
    original = torch.tensor([7, 5])
    names = {"x": original}
    exec(f"x {operator}= 2", names)
    assert names["x"] is original
    assert original.tolist() == [eval(f"{n} {operator} 2") for n in (7, 5)]


@pytest.mark.parametrize("operator", [torch.mm, torch.matmul])
def test_out_form_refuses_to_be_differentiated(operator):
    x, out = torch.ones(1, 1, requires_grad=True), torch.empty(0)
    with pytest.raises(RuntimeError, match="cannot be differentiated"):
        operator(x, x, out=out)
    with torch.no_grad():
        assert operator(x, x, out=out).tolist() == [[1]]


def test_argument_that_has_no_derivative_may_not_require_a_gradient():
    scores, weight = torch.ones(1, 2), torch.ones(2, requires_grad=True)
    with pytest.raises(RuntimeError, match="`weight` requires a gradient"):
        torch.ops.aten.nll_loss(scores, torch.tensor([0]), weight)


def test_the_old_spelling_with_a_leading_scale_still_works():
    x, y = torch.ones(2), torch.tensor([1.0, 2.0])
    assert x.add_(2, y).tolist() == [3, 5]
    assert torch.sub(x, 0.5, y).tolist() == [2.5, 4]
    assert x.addcmul_(-1, y, y).tolist() == [2, 1]
    assert x.addcdiv(3, y, y).tolist() == [5, 4]
    with pytest.raises(TypeError):
        x.add_("two", y)
