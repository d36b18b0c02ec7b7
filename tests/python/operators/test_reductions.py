"""Reductions, scans, distances and draws: every way through their kernels, and 16-bit inputs."""

import itertools
import math

import numpy as np
import pytest
import tensorglass as torch
import tensorglass.nn.functional as F

INF = math.inf
NARROW = [torch.float16, torch.bfloat16]
REALS = [*NARROW, torch.float32, torch.float64]

# Long and short rows, few and many columns, and sizes on either side of a tile.
SHAPES = [(3, 5, 7), (2, 40, 33), (700, 1, 3), (2, 3, 5000), (130, 2, 600), (40000, 2, 1)]


def sample(*sizes, dtype=torch.float32, seed=0):
    return torch.randn(sizes, generator=torch.Generator().manual_seed(seed)).to(dtype)


def exact(tensor):
    return tensor.detach().double().numpy()


def close(got, want, roundings=8):
    tolerance = roundings * torch.finfo(got.dtype).eps
    np.testing.assert_allclose(exact(got), want, rtol=tolerance, atol=tolerance)


def layouts(x):
    yield x
    yield x.permute(2, 0, 1).contiguous().permute(1, 2, 0)
    yield x.repeat_interleave(2, 2)[..., ::2]


def bytes_allocated_by(job):
    with torch.trace() as trace:
        job()
    return sum(event.fields["bytes"] for event in trace.events() if event.kind == "storage_new")


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32, torch.float64])
@pytest.mark.parametrize("shape", SHAPES)
def test_reductions_agree_with_numpy_in_any_layout(shape, dtype):
    base = sample(*shape, dtype=dtype)
    a = exact(base).astype(np.longdouble)  # NumPy sums columns one term after another.
    for dims in [(0,), (1,), (2,), (0, 1), (0, 2), (0, 1, 2)]:
        magnitudes = np.abs(a)
        norms = {p: (magnitudes**p).sum(dims) ** (1 / p) for p in (1, 2, 2.5)}
        norms[INF] = magnitudes.max(dims)
        log_sum = np.log(np.exp(a).sum(dims))
        for x in layouts(base):
            close(x.abs().sum(dims), norms[1])
            close(x.amin(dims), a.min(dims))
            close(x.logsumexp(dims), log_sum)
            close(x.var(dims, correction=0), a.var(dims), 64 if dtype == torch.float64 else 2)
            for order, want in norms.items():
                close(torch.linalg.vector_norm(x, order, dims), want, 64)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_place_of_an_extreme_counts_through_the_tensor_and_not_its_memory(shape):
    base = sample(*shape)
    for x, dim in itertools.product(layouts(base), [None, 0, 1, 2]):
        assert x.argmax(dim).tolist() == exact(base).argmax(dim).tolist()


@pytest.mark.parametrize("dtype", [torch.bool, torch.int8, *REALS])
@pytest.mark.parametrize(
    "shape", [(3, 5, 7), (900, 5, 1), (2, 64, 70), (2, 9000, 1), (1, 70, 257), (2, 3000, 2)]
)
def test_scans_carry_from_tile_to_tile(shape, dtype):
    x = (sample(*shape).abs() * 3).to(dtype)
    a = exact(x)
    if x.is_floating_point():
        close(x.cumsum(1), a.cumsum(1), 2)
        close(x.logcumsumexp(1), np.logaddexp.accumulate(a, 1), 1 if dtype in NARROW else 64)
    else:
        assert x.cumsum(1).tolist() == a.cumsum(1).tolist()
    values, places = x.cummax(1)
    assert exact(values).tolist() == np.maximum.accumulate(a, 1).tolist()
    assert x.gather(1, places).equal(values)


@pytest.mark.parametrize("before", [0, 100])
def test_logcumsumexp_passes_infinities_and_keeps_nan(before):
    x = torch.tensor([-INF] * before + [-INF, -INF, 1, INF, INF, math.nan, 1])
    got = x.logcumsumexp(0)[before:]
    np.testing.assert_equal(got.tolist(), [-INF, -INF, 1, INF, INF, math.nan, math.nan])


@pytest.mark.parametrize("dtype", NARROW)
def test_sixteen_bit_reals_are_accumulated_in_more_bits(dtype):
    count = 200_000
    x = torch.full((count,), 0.25, dtype=dtype)
    close(x.sum(), count / 4, 1)
    close(x.cumsum(0)[-1], count / 4, 1)
    close((x * 1024).norm(INF), 256, 1)
    close((x * 512).norm(), 128 * math.sqrt(count), 1)
    close(x.logsumexp(0), 0.25 + math.log(count), 1)
    close(x.logcumsumexp(0)[-1], 0.25 + math.log(count), 1)
    close(torch.stack([x, -x]).std(), 0.25, 1)
    close(torch.pdist(torch.stack([x, x * 2]), 1), [count / 4], 1)
    close(F.cosine_similarity(x * 1024, x, 0), 1, 1)


JOBS = {
    "prod": lambda x: x.prod(1),
    "argmax": lambda x: x.argmax(1),
    "var": lambda x: x.var(1),
    "std_mean": lambda x: torch.std_mean(x, 0),
    "norm": lambda x: x.norm(),
    "norm in float32": lambda x: torch.linalg.vector_norm(x, 3, 1, dtype=torch.float32),
    "logsumexp": lambda x: x.logsumexp(1),
    "cumsum_": lambda x: x.cumsum_(1),
    "normal_": lambda x: x.normal_(),
    "uniform_": lambda x: x.uniform_(),
    "exponential_": lambda x: x.exponential_(),
    "random_": lambda x: x.random_(9),
}


@pytest.mark.parametrize("dtype", NARROW)
@pytest.mark.parametrize("job", JOBS)
def test_sixteen_bit_inputs_are_not_copied(job, dtype):
    x = sample(200, 300, dtype=dtype)
    assert bytes_allocated_by(lambda: x.float()) >= 2 * x.nbytes
    assert bytes_allocated_by(lambda: JOBS[job](x)) < x.nbytes / 10


WRITERS = {
    "sum": lambda x, out: torch.sum(x, 1, out=out),
    "std": lambda x, out: torch.std(x, 1, out=out),
    "vector_norm": lambda x, out: torch.linalg.vector_norm(x, dim=1, out=out),
    "logsumexp": lambda x, out: torch.logsumexp(x, 1, out=out),
    "cumsum": lambda x, out: torch.cumsum(x.view(-1)[:50], 0, out=out),
    "ones": lambda x, out: torch.ones(50, out=out),
    "arange": lambda x, out: torch.arange(50, out=out),
    "randn": lambda x, out: torch.randn(50, out=out),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_an_out_tensor_is_written_with_no_temporary(writer):
    x, out = sample(50, 20), torch.full((50,), math.nan)
    assert bytes_allocated_by(lambda: WRITERS[writer](x, out)) == 0
    assert out.isfinite().all()


@pytest.mark.parametrize("count", [5, 16, 1030, 1040, 2055, 5000])
def test_a_draw_that_is_converted_run_by_run_takes_the_same_values(count):
    def drawn(dtype, draw):
        generator = torch.Generator().manual_seed(3)
        return draw(torch.empty(count, dtype=dtype), generator)

    for draw in (
        lambda x, g: x.exponential_(generator=g),
        lambda x, g: x.random_(100, generator=g),
        lambda x, g: x.bernoulli_(0.3, generator=g),
    ):
        assert drawn(torch.float32, draw).equal(drawn(torch.float64, draw).float())
    # A partial block at the end is drawn differently in 16 bits, as in PyTorch.
    whole = max(count - 32, 0)
    narrow, wide = (
        drawn(dtype, lambda x, g: x.normal_(generator=g)) for dtype in (torch.half, torch.float)
    )
    assert narrow[:whole].equal(wide.half()[:whole])
    assert narrow.isfinite().all()


ORDERS = [0, 0.5, 1, 2, 3, INF]


def distances_by_differences(x1, x2, order):
    return torch.linalg.vector_norm(x1.unsqueeze(-2) - x2.unsqueeze(-3), order, -1)


def value_and_gradients(function, *inputs):
    inputs = [x.detach().requires_grad_() for x in inputs]
    result = function(*inputs)
    weights = sample(*result.shape, dtype=torch.bfloat16, seed=9).to(result.dtype)
    grads = torch.autograd.grad(result, inputs, weights, materialize_grads=True)
    return [result, *grads]


def all_close(got, want):
    for a, b in zip(got, want, strict=True):
        scale = max(b.abs().max().item(), 1)
        close(a / scale, exact(b) / scale, 16)


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize(
    ("first", "second"),
    [((19, 5), (300, 5)), ((2, 1, 3, 17), (3, 4, 17)), ((3, 2100), (2, 5, 2100))],
)
def test_cdist_is_the_norm_of_each_difference(first, second, order):
    x1, x2 = sample(*first, dtype=torch.float64), sample(*second, dtype=torch.float64, seed=1)
    mode = "donot_use_mm_for_euclid_dist"
    all_close(
        value_and_gradients(lambda a, b: torch.cdist(a, b, order, mode), x1, x2),
        value_and_gradients(lambda a, b: distances_by_differences(a, b, order), x1, x2),
    )


@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize("order", ORDERS[:-1])
@pytest.mark.parametrize("sizes", [(2, 1), (35, 19), (270, 3)])
def test_pdist_is_the_upper_triangle_of_the_distances(sizes, order, dtype):
    x = sample(*sizes, dtype=dtype)
    rows, columns = torch.triu_indices(len(x), len(x), 1)
    all_close(
        value_and_gradients(lambda a: F.pdist(a, order), x),
        value_and_gradients(lambda a: (a[rows] - a[columns]).norm(order, 1), x.double()),
    )


@pytest.mark.parametrize("dtype", REALS)
def test_the_largest_difference_takes_the_gradient_even_if_the_distance_was_rounded(dtype):
    x = torch.tensor([[1000, 2], [0.001, 1]], dtype=dtype, requires_grad=True)
    F.pdist(x, INF).backward()
    assert x.grad.tolist() == [[1, 0], [-1, 0]]


@pytest.mark.parametrize("order", [1, 1.5, 2, 3, INF])
def test_distances_have_second_derivatives(order):
    x = sample(4, 3, dtype=torch.float64).requires_grad_()
    y = sample(2, 2, 3, dtype=torch.float64, seed=1).requires_grad_()
    for check in (torch.autograd.gradcheck, torch.autograd.gradgradcheck):
        assert check(lambda a: F.pdist(a, order), x)
        assert check(lambda a, b: torch.cdist(a, b, order), (x, y))


@pytest.mark.parametrize("order", ORDERS)
def test_points_that_meet_give_finite_first_and_second_gradients(order):
    x = torch.cat([sample(5, 3), sample(5, 3)[:2], torch.zeros(1, 3), torch.eye(1, 3)])
    x.requires_grad_()
    for distances in (F.pdist(x, order), torch.cdist(x, x, order)):
        (first,) = torch.autograd.grad(distances.square().sum(), x, create_graph=True)
        (second,) = torch.autograd.grad(first.square().sum(), x)
        assert first.isfinite().all()
        assert second.isfinite().all()


def test_distances_never_store_the_differences():
    x = sample(100, 400).requires_grad_()
    differences = 100 * 100 * 400 * 4
    assert bytes_allocated_by(lambda: F.pdist(x).sum().backward()) < differences / 20
    assert bytes_allocated_by(lambda: torch.cdist(x, x, 1).sum().backward()) < differences / 20


def test_distances_of_no_points_or_no_coordinates():
    assert F.pdist(torch.ones(0, 3)).shape == F.pdist(torch.ones(1, 3)).shape == (0,)
    assert F.pdist(torch.ones(3, 0), INF).tolist() == [0, 0, 0]
    x = torch.ones(2, 3, requires_grad=True)
    torch.cdist(x, torch.ones(0, 3)).sum().backward()
    assert x.grad.tolist() == [[0] * 3] * 2
    with pytest.raises(RuntimeError, match="no distance of order -1"):
        F.pdist(x, -1)
    with pytest.raises(RuntimeError, match="should have 2 dimensions"):
        F.pdist(x[0])


def test_rrelu_draws_the_slopes_that_pytorch_draws():
    x = (-torch.arange(6.0).view(2, 3).T).requires_grad_()
    torch.manual_seed(0)
    y = F.rrelu(x, training=True)
    want = [[0, -0.8174], [-0.2207, -1.2673], [-0.5188, -1.4491]]
    np.testing.assert_allclose(y.tolist(), want, atol=1e-4)
    assert torch.rand(1).item() == pytest.approx(0.0223, abs=1e-4)
    y.sum().backward()
    close(x.grad * x, exact(y))
    assert y.grad_fn.name() == "RreluWithNoiseBackward0"


@pytest.mark.parametrize("device", ["cpu", "sim"])
@pytest.mark.parametrize("training", [False, True])
def test_rrelu_in_place_has_the_same_values_and_gradient(training, device):
    results = []
    for inplace in (False, True):
        torch.manual_seed(0)
        x = sample(4, 5).to(device).requires_grad_()
        y = F.rrelu(x * 1, 0.1, 0.3, training, inplace)
        results.append([y.tolist(), torch.autograd.grad(y.sum(), x)[0].tolist()])
    assert results[0] == results[1]
    with pytest.raises(RuntimeError, match="above the upper bound"):
        F.rrelu(x, 1, 0, training)
