"""Softmax and its logarithm, along any dimension and in every real dtype."""

import numpy as np
import pytest
import tensorglass as torch
from nn_helpers import assert_close, assert_derivatives, noise, tensor

TOLERANCES = {torch.float64: 1e-12, torch.float32: 2e-6, torch.float16: 1e-3, torch.bfloat16: 8e-3}
# As [outer, length, inner]: short rows, rows longer than a tile, lines that hold several rows of a
# matrix and end early, and several bands with a narrow one last.
SHAPES = [(700, 7, 1), (2, 9001, 1), (3, 50, 3), (1, 1, 5), (2, 5, 40), (1, 3, 1100), (1, 9001, 2)]


def plain_log_softmax(x):
    shifted = x - x.max(1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(1, keepdims=True))


@pytest.mark.parametrize("sizes", SHAPES)
@pytest.mark.parametrize("dtype", TOLERANCES)
def test_softmax_matches_its_definition(sizes, dtype):
    x, g = tensor(3 * noise(*sizes), dtype), tensor(noise(*sizes, seed=1), dtype)
    log_p, wide_g = plain_log_softmax(x.double().numpy()), g.double().numpy()
    tolerance = TOLERANCES[dtype]
    y, log_y = x.softmax(1), x.log_softmax(1)
    assert_close(log_y, log_p, tolerance)
    np.testing.assert_allclose(y.double().numpy(), np.exp(log_p), 2 * tolerance, tolerance / 1e4)

    # Backward starts from the rounded results.
    p, q = y.double().numpy(), np.exp(log_y.double().numpy())
    expected = p * (wide_g - (wide_g * p).sum(1, keepdims=True))
    assert_close(torch._softmax_backward_data(g, y, 1, dtype), expected, tolerance)
    expected = wide_g - q * wide_g.sum(1, keepdims=True)
    assert_close(torch._log_softmax_backward_data(g, log_y, 1, dtype), expected, tolerance)


@pytest.mark.parametrize("sizes", SHAPES)
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
@pytest.mark.parametrize("function", [torch.softmax, torch.log_softmax])
def test_half_to_float_is_the_softmax_of_a_float_copy(sizes, dtype, function):
    x, g = tensor(noise(*sizes), dtype).requires_grad_(), tensor(noise(*sizes), torch.float32)
    fused, copied = function(x, 1, dtype=torch.float32), function(x.float(), 1)
    assert fused.dtype == torch.float32
    assert_close(fused, copied.detach().numpy(), 1e-6)
    (gradient,), (expected,) = torch.autograd.grad(fused, x, g), torch.autograd.grad(copied, x, g)
    assert gradient.dtype == dtype
    assert_close(gradient, expected.double().numpy(), TOLERANCES[dtype])


def test_half_to_float_has_a_second_derivative():
    def second(softmax):
        x = tensor(noise(2, 3), torch.float16).requires_grad_()
        (first,) = torch.autograd.grad(softmax(x).square().sum(), x, create_graph=True)
        return torch.autograd.grad(first[0, 0], x)[0]

    expected = second(lambda x: x.float().softmax(1)).double().numpy()
    assert_close(second(lambda x: x.softmax(1, torch.float32)), expected, 1e-3)


@pytest.mark.parametrize("function", [torch.softmax, torch.log_softmax])
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_masks_and_nan_are_the_same_down_columns_as_along_rows(function, dtype):
    inf, nan = float("inf"), float("nan")
    rows = [[-inf, -inf, 1], [-inf] * 3, [1, inf, 2], [nan, 1, 2], [1, 2, nan], [1e4, -1e4, 1e4]]
    x = torch.tensor(rows, dtype=dtype)
    along_rows = function(x, 1)
    assert along_rows.isnan().all(1).tolist() == [False, True, True, True, True, False]
    assert_close(function(x.t().contiguous(), 0).t(), along_rows.double().numpy(), 1e-6)


def test_an_inner_dimension_copies_nothing_and_has_derivatives():
    x = torch.ones(2, 3, 4, requires_grad=True)
    g = torch.ones(2, 3, 4)
    with torch.trace() as trace:
        torch.autograd.grad(x.softmax(1), x, g)
    assert [e.name for e in trace.events() if e.kind == "kernel"] == ["softmax", "softmax"]
    assert_derivatives(lambda x: x.softmax(1) + x.log_softmax(0), noise(2, 3, 4))
