"""The corners where tensor libraries tend to differ.

The expected values are PyTorch 2.14's, or the exact ones where it promises less: the order of ties
in a sort, the last digits of a variance, and a scatter from the tensor that it writes.
"""

import math

import numpy as np
import pytest
import tensorglass as torch
from tensorglass import tensor

nn = torch._C._nn
NAN, INF = math.nan, math.inf


def same(got, want):
    np.testing.assert_allclose(got.tolist(), want, rtol=1e-6)


def gradients(function, *data):
    inputs = [tensor(values, requires_grad=True) for values in data]
    return torch.stack(torch.autograd.grad(function(*inputs).sum(), inputs))


def test_empty_reductions_give_the_identity():
    empty = torch.zeros(2, 0)
    same(empty.prod(1), [1, 1])
    same(empty.nansum(1), [0, 0])
    same(empty.logsumexp(1), [-INF, -INF])
    same(empty.norm(3, 1), [0, 0])
    same(empty.median(), NAN)
    assert empty.cumsum(1).shape == empty.sort().values.shape == empty.flip(1).shape == (2, 0)


def test_a_zero_dim_tensor_has_one_line_of_one_element():
    x = tensor(-4.5)
    for result in (
        x.cumsum(-1),
        x.cummax(0)[0],
        x.sort()[0],
        x.topk(1)[0],
        x.median(0)[0],
        x.prod(0),
        x.flip(0),
        x.roll(1),
        x.logsumexp(0),
    ):
        assert result.tolist() == -4.5


@pytest.mark.parametrize("length", [5, 200])
@pytest.mark.parametrize("dtype", [torch.float16, torch.float32, torch.float64])
def test_nan_sorts_last_and_wins_selections(length, dtype):
    x = torch.arange(length, dtype=dtype)
    x[0], x[1], x[2] = INF, -NAN, -INF
    assert x.argsort().tolist() == [2, *range(3, length), 0, 1]
    assert x.topk(2).indices.tolist() == [1, 0]
    assert x.median(0).indices == 1
    assert x.cummax(0).values[1:].isnan().all()
    assert all(extreme.isnan() for extreme in x.aminmax())


def test_the_two_zeros_sort_as_equals():
    assert tensor([0.0, -0.0] * 100).argsort().tolist() == list(range(200))


def test_nan_and_infinities_in_pointwise_operators():
    same(torch.fmax(tensor([NAN, 6.0]), tensor([2.0, NAN])), [2, 6])
    same(tensor([NAN, 1.0]).clamp(min=tensor([0.0, NAN])), [NAN, NAN])
    same(tensor([INF, -INF, INF]).logaddexp(tensor([INF, -INF, 1.0])), [INF, -INF, INF])
    same(torch.zeros(3).xlogy(tensor([0.0, -1.0, NAN])), [0, 0, NAN])
    same(tensor([NAN, INF, -INF]).half().nan_to_num(), [0, 65504, -65504])
    same(tensor([[-INF, -INF], [INF, 1.0]]).logsumexp(1), [-INF, INF])


def test_log1p_of_the_largest_numbers_is_finite():
    same(tensor([3.4e38, 1.0]).log1p(), np.log1p([3.4e38, 1.0]))
    same(tensor([1.7e308], dtype=torch.float64).log1p(), np.log1p([1.7e308]))


def test_a_power_by_truth_values_has_a_gradient():
    same(gradients(lambda x: x.pow(tensor([True, False])), [2.0, 3.0]), [[1, 0]])


def test_long_and_narrow_sums_do_not_stall():
    same(torch.full((600_000,), 0.75).cumsum(0)[-1], 450_000)
    ones = torch.ones(4096, dtype=torch.bfloat16)
    assert (ones.cumsum(0)[-1], ones.nansum(), ones.norm()) == (4096, 4096, 64)


def test_variance_survives_a_large_mean():
    x = tensor([-7.0, -1.0, 1.0, 8.0]) + 1e7
    same(x.var(correction=0), 28.6875)
    same(torch.stack([x, x], 1).var(0, correction=0), [28.6875] * 2)
    assert torch.full((7,), 0.1, dtype=torch.float64).std() == 0


def test_gradients_at_ties():
    same(gradients(torch.median, [7.0, 1.0, 7.0]), [[0.5, 0, 0.5]])
    same(gradients(lambda x: x.norm(INF), [7.0, 1.0, -7.0]), [[0.5, 0, -0.5]])
    same(gradients(lambda x: x.amax(0), [NAN, 1.0]), [[NAN, NAN]])
    same(
        gradients(torch.clamp, [0.0, 1.0, 0.0, 3.0], [0.0, 0.0, 0.0, 2.0], [1.0, 1.0, 0.0, 1.0]),
        [[0.5, 0.5, 1, 0], [0.5, 0, 0, 0], [0, 0.5, 0, 1]],
    )


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x.clamp(min=0),
        lambda x: x.clamp(-1, 0),
        lambda x: nn.hardtanh(x, 0, 1),
        lambda x: x.atan2(x),
        lambda x: x.norm(0.5),
        torch.norm,
        torch.std,
    ],
)
def test_the_gradient_at_a_corner_is_zero(function):
    same(gradients(function, [0.0, 0.0]), [[0, 0]])


def test_a_narrow_quotient_is_rounded_before_it_is_cut():
    a, b = tensor([[7.65625, 1.0], [0.42578125, 1.0]], dtype=torch.bfloat16)
    same(a.div(b, rounding_mode="trunc"), [18, 1])


def test_result_dtypes():
    ints = tensor([1, 2], dtype=torch.int32)
    assert {
        r.dtype for r in (ints.prod(), ints.cumsum(0), ints.bool().cumprod(0), ints[None].trace())
    } == {torch.int64}
    assert {
        r.dtype for r in (ints.atan2(ints), ints.copysign(-1), ints.logsumexp(0), ints.logit())
    } == {torch.float32}
    assert nn.hardtanh(ints, -0.5, 1.5).dtype == ints.nan_to_num().dtype == torch.int32
    assert ints.half().lerp(ints.half(), tensor(0.5).double()).dtype == torch.float16


def test_results_lie_in_memory_as_in_pytorch():
    x = torch.ones(3, 4).t()
    assert x.flip(0).stride() == x.sort().values.stride() == (1, 4)
    assert x.tril().stride() == x.cumsum(0).stride() == x.roll(1, 0).stride() == (3, 1)
    assert x.nonzero().stride() == (1, 12)


def test_node_names():
    x = torch.ones(2, 2, requires_grad=True)
    results = x.log1p(), x[0] @ x, x.diag(), x.t().reshape(2, 1, 2), nn.elu(x), nn.elu_(x * 1)
    names = "Log1PBackward0 SqueezeBackward4 DiagonalBackward0_copy"
    names += " ReshapeAliasBackward0 EluBackward0 EluBackward1"
    assert [result.grad_fn.name() for result in results] == names.split()


@pytest.mark.parametrize(
    ("draw", "values", "following"),
    [
        (lambda: torch.dropout(torch.ones(10), 0.5, True), [2, 2, 2, 2, 0, 2, 2, 0, 0, 2], 0.3138),
        (lambda: torch.full((10,), 0.5).bernoulli(), [0, 1, 1, 0, 1, 0, 1, 0, 0, 1], 0.6387),
        (lambda: torch.ones(10).multinomial(6, True), [0, 2, 2, 1, 5, 1], 0.6826),
        (lambda: torch.ones(6).multinomial(6), [0, 5, 3, 1, 2, 4], 0.6826),
        (lambda: torch.randn(20, dtype=torch.half)[-3:], [-0.6177, -0.7979, -0.1316], 0.8300),
    ],
)
def test_a_seed_gives_pytorchs_draws(draw, values, following):
    torch.manual_seed(1)
    assert draw().tolist() == pytest.approx(values, abs=1e-3)
    assert torch.rand(1).item() == pytest.approx(following, abs=1e-4)


def test_a_scatter_reads_its_source_before_it_writes():
    x = torch.arange(4.0)
    same(x.masked_scatter_(x > 0, x), [0, 0, 1, 2])


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda x: x.index_copy_(0, tensor([0, -1]), torch.zeros(2, 3)), IndexError, "index -1"),
        (lambda x: x.index_fill_(1, tensor([0, -4]), 0), IndexError, "index -4"),
        (lambda x: x.index_copy_(0, tensor([1, 0]), x), RuntimeError, "overlaps"),
        (lambda x: x.masked_scatter_(x > 0, torch.zeros(5)), RuntimeError, "only 5"),
        (lambda x: x[:1].expand(2, 3).cumsum_(0), RuntimeError, "memory|several"),
        (lambda x: x.take(tensor([6])), IndexError, "index 6"),
        (lambda x: x[:0].index_select(0, tensor([0])), RuntimeError, "size is 0"),
        (lambda x: x[:0].median(0), IndexError, "empty"),
        (lambda x: x[:0].norm(INF), RuntimeError, "empty"),
        (lambda x: x.topk(4), RuntimeError, "top 4"),
        (lambda x: x.long().var(), RuntimeError, "Long"),
        (lambda x: x.bool().clamp_min(True), RuntimeError, "Bool"),
        (lambda x: x.flip(0, -2), RuntimeError, "twice"),
        (lambda x: x.repeat(2**62, 1), RuntimeError, "overflow"),
        (lambda x: x.repeat_interleave(tensor([1, -1]), 0), RuntimeError, "negative"),
        (lambda x: torch.constant_pad_nd(x, [-2, -2]), RuntimeError, "crop more"),
        (lambda x: torch.constant_pad_nd(x, [2**62, 2**62]), RuntimeError, "overflow"),
        (lambda x: torch.searchsorted(x, x, sorter=x.long() * 3), RuntimeError, "index 3"),
        (lambda x: tensor([-1]).bincount(), RuntimeError, "no bin for -1"),
        (lambda x: torch.cat([]), ValueError, "no tensors"),
        (lambda x: torch.einsum("ij,jk", x, x), RuntimeError, "'j' with the sizes 3 and 2"),
        (lambda x: torch.einsum("ij->k", x), RuntimeError, "'k'"),
        (lambda x: (x * 0).multinomial(1), RuntimeError, "sum to zero"),
        (lambda x: (x * 2).bernoulli(), RuntimeError, "probability"),
        (nn.glu, RuntimeError, "half"),
        (lambda x: x.to("meta").unique(), NotImplementedError, "meta"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(call, kind, words):
    x = torch.ones(2, 3)
    with pytest.raises(kind, match=words):
        call(x)
    assert x.tolist() == [[1] * 3] * 2
