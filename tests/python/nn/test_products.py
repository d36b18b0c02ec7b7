"""Matrix products in every dtype and layout, by each of the CPU's kernels."""

import itertools

import numpy as np
import pytest
import tensorglass as torch
import tensorglass.nn.functional as F
from nn_helpers import copies_to_float32

NARROW = [torch.float16, torch.bfloat16]
REALS = [*NARROW, torch.float32, torch.float64]
INTEGERS = [torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64]

# The rows, terms and columns of a product.
SHAPES = {
    "tiny": (2, 3, 4),
    "no terms": (3, 0, 4),
    "dot": (1, 70001, 1),
    "few results": (1, 9001, 13),
    "few terms": (2100, 3, 1),
    "six by many": (6, 41, 1),
    "many by seven": (41, 7, 1),
    "one row": (1, 8300, 75),
    "three rows": (3, 2100, 531),
    "seven columns": (77, 70, 7),
    "blocks": (53, 45, 150),
    "fifteen rows": (15, 101, 300),
    "flipped": (17, 300, 410),
    "tall and deep": (400, 450, 130),
    "long sums": (17, 5000, 19),
}


def small_integers(*sizes, seed=0):
    """Their sums are exact in float32 in any order, so a result has one right rounding."""
    return np.random.default_rng([seed, *sizes]).integers(-3, 4, sizes).astype(np.float64)


def lying(array, dtype, transposed):
    """A view of a wider matrix of NaNs, which lies by rows or by columns."""
    stored = torch.from_numpy(array.T if transposed else array)
    room = torch.full((stored.shape[0], stored.shape[1] + 3), torch.nan, dtype=dtype)
    view = room[:, 1:-2].copy_(stored)
    return view.t() if transposed else view


@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize("shape", SHAPES)
def test_a_product_is_its_definition_rounded_once(shape, dtype):
    m, k, n = SHAPES[shape]
    a, b, c = small_integers(m, k), small_integers(k, n, seed=1), small_integers(m, n, seed=2)
    product = a @ b
    plain, added = (torch.from_numpy(x).to(dtype) for x in (product, 3 * c - product / 2))
    for turn_a, turn_b in itertools.product([False, True], repeat=2):
        left, right = lying(a, dtype, turn_a), lying(b, dtype, turn_b)
        assert torch.equal(left @ right, plain)
        assert torch.equal(lying(c, dtype, turn_a).addmm_(left, right, beta=3, alpha=-0.5), added)
        if dtype in NARROW:
            sums = torch.bmm(left[None], right[None], torch.float32)
            assert torch.equal(sums[0], torch.from_numpy(product).float())


@pytest.mark.parametrize("dtype", NARROW)
@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (1, 64), (4, 64), (20, 20), (300, 40)])
def test_long_sums_of_16_bit_terms_do_not_stall(rows, columns, dtype):
    ones = torch.ones(rows, 8192, dtype=dtype)
    assert (ones @ ones.new_ones(8192, columns) == 8192).all()


@pytest.mark.parametrize("dtype", INTEGERS)
def test_integers_wrap_round_in_their_own_dtype(dtype):
    a, b = (torch.from_numpy(small_integers(9, 70, seed=s) * 41).long().to(dtype) for s in (0, 1))
    assert np.array_equal((a @ b.t()).numpy(), a.numpy() @ b.numpy().T)
    assert np.array_equal(a.t().mv(b[:, 0]).numpy(), a.numpy().T @ b.numpy()[:, 0])


def test_out_is_written_where_it_lies_and_may_be_a_factor():
    a, b = (torch.from_numpy(small_integers(6, 6, seed=seed)) for seed in (0, 1))
    expected = a @ b
    wide = torch.zeros(6, 9, dtype=a.dtype)
    middle, column = wide[:, 1:7], wide[:, 8]
    with torch.trace() as trace:
        torch.mm(a, b, out=middle)
        torch.mv(a, b[:, 0], out=column)
    assert not [event for event in trace.events() if event.kind == "storage_new"]
    gap = a.new_zeros(6, 1)
    assert torch.equal(wide, torch.cat([gap, expected, gap, expected[:, :1]], 1))
    assert torch.equal(torch.mm(a, b, out=a), expected)


def test_only_16_bit_factors_have_another_out_dtype():
    x = torch.ones(1, 2, 2)
    with pytest.raises(RuntimeError, match="out_dtype"):
        torch.bmm(x, x, torch.float64)


@pytest.mark.parametrize("dtype", NARROW)
@pytest.mark.parametrize("batch", [(), (1,), (4,), (3, 40)])
def test_linear_makes_no_float_copy(batch, dtype):
    sizes = [(*batch, 96), (80, 96), (80,)]
    inputs = [torch.ones(size, dtype=dtype, requires_grad=True) for size in sizes]
    grad = torch.ones(*batch, 80, dtype=dtype)
    assert copies_to_float32(lambda: F.linear(*inputs).backward(grad)) == []
    assert copies_to_float32(inputs[0].float) != []
