"""Scatters, bags, counting and sorting: their accuracy in 16 bits, and the memory they take."""

import itertools
import math

import numpy as np
import pytest
import tensorglass as torch
import tensorglass.nn.functional as F
from tensorglass.autograd import gradcheck, gradgradcheck

narrow_reals = pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16], ids=str)


def noise(*sizes, dtype=torch.float64):
    return torch.randn(sizes, generator=torch.Generator().manual_seed(0)).to(dtype)


def places(limit, *sizes):
    return torch.randint(limit, sizes, generator=torch.Generator().manual_seed(1))


def allocations(body):
    """The bytes of each storage that `body` makes."""
    with torch.trace() as trace:
        body()
    return [event.fields["bytes"] for event in trace.events() if event.kind == "storage_new"]


def gradient(function, x, seed):
    x = x.detach().requires_grad_()
    return torch.autograd.grad(function(x), x, seed)[0]


def spread(index, like):
    return index[:, None].expand(like.shape)


# Each takes a table, a vector of indices, and a row for each index.
SCATTERS = {
    "scatter_add": lambda t, i, v: t.scatter_add(0, spread(i, v).contiguous(), v),
    "scatter_add by rows": lambda t, i, v: t.scatter_add(0, spread(i, v), v),
    "scatter_add along rows": lambda t, i, v: t.t().scatter_add(1, spread(i, v).t(), v.t()),
    "scatter_reduce": lambda t, i, v: t.scatter_reduce(0, spread(i, v).contiguous(), v, "mean"),
    "index_add": lambda t, i, v: t.index_add(0, i.int(), v, alpha=0.75),
    "index_reduce": lambda t, i, v: t.index_reduce(0, i, v, "mean", include_self=False),
    "index_put": lambda t, i, v: t.index_put((i,), v, accumulate=True),
    "index": lambda t, i, v: gradient(lambda x: x[i], t, v),
    "gather": lambda t, i, v: gradient(lambda x: x.gather(0, spread(i, v)), t, v),
    "embedding": lambda t, i, v: gradient(lambda x: F.embedding(i, x), t, v),
    "embedding by frequency": lambda t, i, v: gradient(
        lambda x: F.embedding(i, x, scale_grad_by_freq=True), t, v
    ),
    "embedding_bag": lambda t, i, v: F.embedding_bag(torch.arange(len(v))[None], v, mode="sum"),
    "embedding_bag's gradient": lambda t, i, v: gradient(
        lambda x: F.embedding_bag(i[:, None], x), t, v
    ),
}


@narrow_reals
@pytest.mark.parametrize("name", SCATTERS)
@pytest.mark.parametrize(("gap", "width"), [(1, 1), (1, 9), (9000, 9)])
def test_a_long_16_bit_sum_is_rounded_once(name, dtype, gap, width):
    # Quarters add up exactly in float32, so the answer is the exact one, rounded.
    table = places(8, 2 * gap + 1, width).to(dtype)
    index, values = places(3, 5000) * gap, (places(8, 5000, width) / 4).to(dtype)
    exact = SCATTERS[name](table.double(), index, values.double())
    assert torch.equal(SCATTERS[name](table, index, values), exact.to(dtype))


@narrow_reals
def test_a_16_bit_product_or_mean_may_pass_through_a_number_that_is_too_large(dtype):
    large = 2.0 ** (15 if dtype == torch.float16 else 60)
    index, start = torch.zeros(3, dtype=torch.long), torch.ones(1, dtype=dtype)
    factors = torch.tensor([large, large, 1 / large], dtype=dtype)
    assert start.scatter_reduce(0, index, factors, "prod").item() == large
    terms = torch.full((3,), large, dtype=dtype)
    assert start.index_reduce(0, index, terms, "mean", include_self=False).item() == large


@pytest.mark.parametrize("dtype", [torch.float32, torch.int16, torch.int64], ids=str)
@pytest.mark.parametrize("include_self", [False, True])
@pytest.mark.parametrize("sizes", [(7, 3), (300, 150), (2, 1500)])
def test_means_and_extremes_agree_with_numpy(dtype, include_self, sizes):
    table, values = (noise(sizes[0], 4) * 9).to(dtype), (noise(*sizes) * 9).round().to(dtype)
    index = places(3, *sizes)
    for reduce, fold in (("mean", np.mean), ("amax", np.max), ("amin", np.min)):
        want = table.double().numpy()
        for row, column in np.ndindex(sizes[0], 3):
            group = values[row][index[row] == column].tolist()
            if group:
                want[row, column] = fold(group + [want[row, column]] * include_self)
        got = table.scatter_reduce(1, index, values, reduce, include_self=include_self)
        np.testing.assert_allclose(got, want if dtype.is_floating_point else want // 1, atol=1e-5)


@narrow_reals
def test_a_few_updates_into_a_large_table_make_no_large_tensor(dtype):
    table, index = torch.zeros(100_000, 8, dtype=dtype), torch.tensor([0, 99_999, 0])
    rows = torch.ones(3, 8, dtype=dtype)

    def update():
        table.index_add_(0, index, rows, alpha=2)
        table.scatter_reduce_(0, spread(index, rows), rows, "mean")
        table.index_reduce_(0, index, rows, "amax", include_self=False)
        table.index_put_((index,), rows, accumulate=True)

    assert max(allocations(update), default=0) <= 3 * 8
    assert table[[0, 1, -1], 0].tolist() == [3, 0, 2]


@narrow_reals
def test_16_bit_operands_are_not_copied_to_float32(dtype):
    x, index = noise(64, 64, dtype=dtype), places(64, 64)
    for body in (
        lambda: gradient(lambda t: F.embedding(index, t), x, x),
        lambda: F.embedding(index, x, max_norm=1.0),
        lambda: gradient(lambda t: F.embedding_bag(index[:, None], t), x, x),
        lambda: x.topk(2, 0),
        lambda: x.median(0),
        lambda: torch.searchsorted(x, x[:, :2]),
        x.histc,
    ):
        assert max(allocations(body)) <= x.nbytes


def test_results_go_straight_into_out():
    x, index = noise(40, 50), places(40, 40)
    out, positions = torch.empty_like(x), torch.empty_like(x, dtype=torch.long)
    for body in (
        lambda: torch.index_select(x, 0, index, out=out),
        lambda: torch.index_add(x, 0, index, x, out=out),
        lambda: torch.cat([x[:7], x[7:]], out=out),
        lambda: torch.stack(x.unbind(), out=out),
        lambda: torch.tril(x, out=out),
        lambda: torch.sort(x, 0, out=(out, positions)),
        out.triu_,
    ):
        assert sum(allocations(body)) <= index.nbytes


def test_a_bad_index_leaves_out_as_it_was():
    out = torch.zeros(2)
    with pytest.raises(IndexError, match="the index 2"):
        torch.index_add(torch.ones(2), 0, torch.tensor([0, 2]), torch.ones(2), out=out)
    assert out.tolist() == [0, 0]


def test_bags_make_no_row_for_each_index():
    table, index = noise(10, 256).requires_grad_(), places(10, 4, 500)
    weights = noise(4, 500).requires_grad_()
    for options in (
        {"mode": "max", "max_norm": 99},
        {"per_sample_weights": weights, "mode": "sum"},
    ):
        made = allocations(lambda o=options: F.embedding_bag(index, table, **o).sum().backward())
        assert max(made) <= table.nbytes


@pytest.mark.parametrize("integers", [torch.int32, torch.int64], ids=str)
@pytest.mark.parametrize("mode", ["sum", "mean", "max"])
@pytest.mark.parametrize("include_last_offset", [False, True])
def test_bags_and_their_gradients_agree_with_embedding(integers, mode, include_last_offset):
    index, offsets = places(6, 40).to(integers), torch.tensor([0, 9, 9, 30, 37], dtype=integers)
    bounds = offsets.tolist() + [40] * (not include_last_offset)

    def plain(table):
        reduce = {"sum": torch.sum, "mean": torch.mean, "max": torch.amax}[mode]
        runs = [index[start:end] for start, end in itertools.pairwise(bounds)]
        runs = [F.embedding(run[run != 2], table) for run in runs]
        return torch.stack([reduce(run, 0) if len(run) else run.sum(0) for run in runs])

    def fused(table):
        options = {"mode": mode, "include_last_offset": include_last_offset, "padding_idx": -4}
        return F.embedding_bag(index, table, offsets, **options)

    table, seed = noise(1100, 6).t(), noise(1100, len(bounds) - 1).t()
    torch.testing.assert_close(fused(table), plain(table))
    torch.testing.assert_close(gradient(fused, table, seed), gradient(plain, table, seed))


@pytest.mark.parametrize("scales", [False, True])
def test_weighted_bags_have_second_derivatives(scales):
    index, offsets = torch.tensor([3, 0, 1, 3, 2, 3]), torch.tensor([0, 2, 2, 5])

    def bags(table, weights):
        return torch.embedding_bag(table, index, offsets, scales, 0, False, weights, True, 1)[0]

    table, weights = noise(4, 2).requires_grad_(), noise(6).requires_grad_()
    assert bags(table, weights).grad_fn.name() == "EmbeddingBagBackward0"
    if scales:
        # Row 3 is in two bags, and once more after the last.
        (grad,) = torch.autograd.grad(bags(table, weights).sum(), table)
        torch.testing.assert_close(grad[3], weights[[0, 3]].mean().expand(2))
    else:
        assert gradcheck(bags, (table, weights))
    assert gradgradcheck(lambda t: bags(t, weights.detach()), (table,))
    assert scales or gradgradcheck(bags, (table, weights))


@pytest.mark.parametrize("index", [-1, 4])
def test_a_bag_refuses_an_index_outside_its_table(index):
    with pytest.raises(RuntimeError, match=f"the index {index} is out of range for a table of 4"):
        F.embedding_bag(torch.tensor([[0, index]]), noise(4, 2))


def test_counting_makes_no_copy_of_its_input():
    values = places(200, 20_000).to(torch.uint8)[::2]
    weights, reals = noise(10_000, dtype=torch.float16), noise(100, 100).t()
    for body in (values.bincount, lambda: values.bincount(weights), lambda: reals.histc(200)):
        assert max(allocations(body)) <= 200 * 8
    assert values.bincount().tolist() == np.bincount(values).tolist()
    np.testing.assert_allclose(values.bincount(weights), np.bincount(values, weights.double()))
    assert reals.histc(7, -1, 2).tolist() == np.histogram(reals, 7, (-1, 2))[0].tolist()


@narrow_reals
def test_a_16_bit_histogram_counts_past_what_its_dtype_can_step_through(dtype):
    values = torch.tensor([0.0, 1.0, math.nan, 5.0], dtype=dtype).repeat(4096)
    assert values.histc(2, 0, 1).tolist() == [4096, 4096]


@pytest.mark.parametrize("name", ["bool", "uint8", "int8", "int16", "int32", "float16", "bfloat16"])
@pytest.mark.parametrize("length", [9, 500])
def test_every_dtype_sorts_as_its_values_do_in_float64(name, length):
    x = (noise(length, 3) * 50).to(torch.int64).to(getattr(torch, name))
    if x.is_floating_point():
        x[:7, 0] = torch.tensor([0.0, -0.0, math.nan, math.inf, -math.inf, -math.nan, 0.0])
    for descending in (False, True):
        values, order = x.sort(0, descending)
        assert torch.equal(order, x.double().argsort(0, descending))
        torch.testing.assert_close(values, x.gather(0, order), equal_nan=True, rtol=0, atol=0)
    assert x.argsort(0).tolist() == np.argsort(x.double().numpy(), 0, kind="stable").tolist()


@pytest.mark.parametrize("offset", [-(2**62), -3, -1, 0, 2, 4, 2**62])
@pytest.mark.parametrize("sizes", [(0, 3), (3, 0), (1, 1), (3, 5), (5, 3)])
def test_triangle_indices_name_what_the_triangle_keeps(sizes, offset):
    for triangle, indices in ((torch.tril, torch.tril_indices), (torch.triu, torch.triu_indices)):
        kept = triangle(torch.ones(sizes), offset).nonzero().t()
        assert torch.equal(indices(*sizes, offset), kept)


def test_a_small_corner_of_a_huge_matrix_is_listed_at_once():
    assert torch.tril_indices(10**9, 10**9, 1 - 10**9).tolist() == [[10**9 - 1], [0]]
