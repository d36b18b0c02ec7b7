"""Seeded property tests: each operator against NumPy, over random shapes, strides and dtypes."""

import math

import numpy as np
import pytest
import tensorglass as torch

DTYPES = [np.float32, np.float64, np.int64, np.int16, np.uint8]
REALS = DTYPES[:2]


def samples(dtypes=DTYPES, count=40):
    """Arrays with ties, in any order in memory and with gaps, each with an axis."""
    random = np.random.default_rng(0)
    for i in range(count):
        shape = random.integers(1, 6, random.integers(1, 4))
        shape[random.integers(len(shape))] = random.choice([2, 9, 130, 300])
        array = random.integers(-40, 40, shape).astype(dtypes[i % len(dtypes)])
        if array.dtype.kind == "f":
            array /= 8
        array = array[..., :: random.integers(1, 3)].transpose(random.permutation(len(shape)))
        yield array, int(random.integers(-array.ndim, array.ndim))


def check(got, want):
    assert tuple(got.shape) == np.shape(want)
    np.testing.assert_allclose(got.numpy(), want, rtol=2e-5, atol=1e-5)


def wide(array):
    return array.astype(np.float64 if array.dtype.kind == "f" else np.int64)


def descending_order(array, axis):
    return np.argsort(-wide(array), axis, kind="stable")


ALONG_AN_AXIS = {
    "cumsum": (lambda x, d: x.cumsum(d), lambda a, d: wide(a).cumsum(d)),
    "cumprod": (lambda x, d: x.sign().cumprod(d), lambda a, d: np.sign(wide(a)).cumprod(d)),
    "prod": (lambda x, d: x.sign().prod(d), lambda a, d: np.sign(wide(a)).prod(d)),
    "cummax": (lambda x, d: x.cummax(d).values, np.maximum.accumulate),
    "cummin": (lambda x, d: x.gather(d, x.cummin(d).indices), np.minimum.accumulate),
    "diff": (lambda x, d: x.diff(2, d), lambda a, d: np.diff(a, 2, d)),
    "sort": (lambda x, d: x.sort(d).values, np.sort),
    "argsort": (lambda x, d: x.argsort(d), lambda a, d: np.argsort(a, d, kind="stable")),
    "descending": (lambda x, d: x.argsort(d, descending=True), descending_order),
    "top one": (lambda x, d: x.topk(1, d).indices, lambda a, d: a.argmax(d, keepdims=True)),
    "top tenth": (
        lambda x, d: x.topk(x.size(d) // 10, d).indices,
        lambda a, d: descending_order(a, d).take(np.arange(a.shape[d] // 10), d),
    ),
    "median": (
        lambda x, d: x.median(d).values,
        lambda a, d: np.sort(a, d).take((a.shape[d] - 1) // 2, d),
    ),
    "kthvalue": (lambda x, d: x.kthvalue(x.size(d), d).values, np.max),
    "count_nonzero": (lambda x, d: x.count_nonzero(d), np.count_nonzero),
    "logsumexp": (
        lambda x, d: x.logsumexp(d),
        lambda a, d: np.logaddexp.reduce(a.astype(float), d),
    ),
    "flip": (lambda x, d: x.flip(d), np.flip),
    "flip all": (lambda x, d: x.flip(list(range(x.dim()))), lambda a, d: np.flip(a)),
    "roll": (lambda x, d: x.roll(-7, d), lambda a, d: np.roll(a, -7, d)),
    "tile": (lambda x, d: x.tile(2, 3), lambda a, d: np.tile(a, (2, 3))),
    "repeat_interleave": (
        lambda x, d: x.repeat_interleave(torch.arange(x.size(d)) % 3, d),
        lambda a, d: a.repeat(np.arange(a.shape[d]) % 3, d),
    ),
    "tril": (lambda x, d: x[None].tril(d), lambda a, d: np.tril(a[None], d)),
    "triu": (lambda x, d: x[None].triu(d), lambda a, d: np.triu(a[None], d)),
    "nonzero": (lambda x, d: x.nonzero(), lambda a, d: np.argwhere(a)),
    "unique slices": (lambda x, d: (x > 0).unique(dim=d), lambda a, d: np.unique(a > 0, axis=d)),
    "tensor_split": (lambda x, d: x.tensor_split(4, d)[2], lambda a, d: np.array_split(a, 4, d)[2]),
}


@pytest.mark.parametrize("name", ALONG_AN_AXIS)
def test_operator_along_an_axis(name):
    ours, theirs = ALONG_AN_AXIS[name]
    for array, axis in samples():
        check(ours(torch.from_numpy(array), axis), theirs(array, axis))


def test_moments_over_any_dimensions():
    for array, axis in samples(REALS):
        for axes in (axis, None, tuple({0, array.ndim - 1})):
            variance, mean = torch.var_mean(torch.from_numpy(array), axes, correction=0)
            check(variance, wide(array).var(axes))
            check(mean, wide(array).mean(axes))


@pytest.mark.parametrize("order", [0, 1, 2, 3.5, math.inf, -math.inf])
def test_vector_norm(order):
    for array, axis in samples(REALS):
        check(torch.from_numpy(array).norm(order, axis), np.linalg.norm(wide(array), order, axis))


@pytest.mark.parametrize("order", [None, "fro", 1, -1, math.inf, -math.inf])
def test_matrix_norm(order):
    array = np.random.default_rng(0).normal(size=(3, 5))
    check(torch.linalg.norm(torch.from_numpy(array), order), np.linalg.norm(array, order))


def test_unique_and_bincount():
    for array, _ in samples():
        values, inverse, counts = torch.from_numpy(array).unique(
            return_inverse=True, return_counts=True
        )
        check(values, np.unique(array))
        check(values[inverse], array)
        check(counts, np.unique(array, return_counts=True)[1])
        check(inverse.flatten().bincount(), counts.numpy())


@pytest.mark.parametrize("side", ["left", "right"])
def test_searchsorted(side):
    for array, _ in samples():
        line = np.sort(array, None)[::2]
        got = torch.searchsorted(torch.from_numpy(line), torch.from_numpy(array), side=side)
        check(got, np.searchsorted(line, array, side))


@pytest.mark.parametrize(
    "equation",
    [
        "ij,jk",
        "ij,jk->ki",
        "bij,bjk->bik",
        "ii",
        "iji->ij",
        "ij->",
        "i,j",
        "i,i",
        "ij,kl->ik",
        "ij,jk,kl->li",
        "ij,ij,ij->j",
        "...ij,...j->...i",
        "i...,...",
        "iB,Ba",
    ],
)
def test_einsum(equation):
    random = np.random.default_rng(0)
    terms = equation.replace("...", "xy").partition("->")[0].split(",")
    arrays = [random.normal(size=[2 + ord(letter) % 4 for letter in term]) for term in terms]
    check(torch.einsum(equation, *map(torch.from_numpy, arrays)), np.einsum(equation, *arrays))


@pytest.mark.parametrize("dims", [0, 1, ([0, 2], [2, 0])])
def test_tensordot(dims):
    a = np.arange(24.0).reshape(2, 3, 4)
    check(
        torch.tensordot(torch.from_numpy(a), torch.from_numpy(a.T), dims),
        np.tensordot(a, a.T, dims),
    )


@pytest.mark.parametrize("shape", [(100_000,), (3, 40_000), (40_000, 3), (200, 600)])
def test_threads_share_long_lines(shape):
    array = np.random.default_rng(0).normal(size=shape)
    x, before = torch.from_numpy(array), torch.get_num_threads()
    torch.set_num_threads(3)
    try:
        for axis in (0, -1):
            check(x.var(axis), array.var(axis, ddof=1))
            check(x.cumsum(axis), array.cumsum(axis))
            check(x.sort(axis).values, np.sort(array, axis))
    finally:
        torch.set_num_threads(before)
