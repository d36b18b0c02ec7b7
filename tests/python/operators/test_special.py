"""Special functions, draws, and operators whose arguments the operator table cannot spell."""

import itertools
import math

import pytest
import tensorglass as torch
from tensorglass.autograd import gradcheck, gradgradcheck


def doubles(*values):
    return torch.tensor(values, dtype=torch.float64)


def noise(*sizes):
    return torch.randn(sizes, generator=torch.Generator().manual_seed(0), dtype=torch.float64)


def test_erfinv_undoes_erf_out_to_the_last_double():
    y = doubles(1e-300, 1e-5, 0.02, -0.5, 0.9, 1 - 1e-9, 1 - 2**-53)
    assert torch.allclose(y.erfinv().erf(), y, 1e-14, 0)
    assert torch.allclose(y[4:].erfinv().erfc(), 1 - y[4:], 1e-13, 0)
    assert doubles(1, -1).erfinv().tolist() == [math.inf, -math.inf]
    assert doubles(1.5, math.nan).erfinv().isnan().all()


@pytest.mark.parametrize("n", [0, 1, 2, 7])
def test_polygamma_keeps_its_recurrence_on_both_sides_of_zero(n):
    x = doubles(-20.3, -2.6, -0.25, 1e-3, 0.7, 11.5, 40)
    step = (-1) ** n * math.factorial(n) / x ** (n + 1)
    assert torch.allclose(x.polygamma(n), (x + 1).polygamma(n) - step, 1e-10, 0)
    assert doubles(1).digamma().item() == pytest.approx(-0.5772156649015329, rel=1e-14)
    assert doubles(1).polygamma(1).item() == pytest.approx(math.pi**2 / 6, rel=1e-14)


def test_logcumsumexp_neither_overflows_nor_minds_minus_infinity():
    x = doubles(-math.inf, -math.inf, 0, 1000, 1000).requires_grad_()
    y = x.logcumsumexp(0)
    assert y.tolist() == pytest.approx([-math.inf, -math.inf, 0, 1000, 1000 + math.log(2)])
    assert torch.autograd.grad(y[2:].sum(), x)[0].tolist() == pytest.approx([0, 0, 1, 1.5, 0.5])


def test_statistics_skip_or_spread_nan_as_their_names_say():
    x = doubles([4, math.nan, 1, 2], [math.nan] * 4)
    assert x.quantile(0.5, 1).isnan().all()
    for result, first in ((x.nanquantile(0.75, 1), 3), (x.nanmedian(1).values, 2)):
        assert result.tolist() == pytest.approx([first, math.nan], nan_ok=True)
    assert torch.isin(doubles(4, 3, math.nan, 1), x).tolist() == [True, False, False, True]


def test_mode_picks_the_smallest_of_the_commonest_at_its_last_place():
    values, places = torch.tensor([[5, 2, 5, 2, 9], [7, 7, 1, 7, 1]]).mode()
    assert (values.tolist(), places.tolist()) == ([2, 7], [3, 3])


def test_a_scattered_product_has_a_gradient_at_zero():
    def product(own, scattered):
        return own.scatter_reduce(0, torch.tensor([0, 0, 1, 1, 2]), scattered, "prod")

    inputs = doubles(2, 3, 0), doubles(0, 5, 0, 0, 4)
    assert gradcheck(product, tuple(x.requires_grad_() for x in inputs))


@pytest.mark.parametrize("p", [1, 2, math.inf])
def test_many_distances_are_those_of_each_pair(p):
    x = noise(300, 20).requires_grad_()
    y = noise(200, 20).flip(1)
    got, want = torch.cdist(x, y, p), (x[:, None] - y).norm(p, -1)
    assert torch.allclose(got, want)
    if p == math.inf:  # Each coordinate that ties gets the whole gradient, where `norm` shares it.
        gaps = (x[:, None] - y).abs()
        ties = gaps.where(gaps == want[..., None], 0).sum(-1)
        want = want.detach() + (ties - ties.detach())
    assert torch.allclose(*(torch.autograd.grad(d.sin().sum(), x)[0] for d in (got, want)))


@pytest.mark.parametrize(
    ("draw", "parameter", "mean", "variance"),
    [
        *((torch._standard_gamma, shape, shape, shape) for shape in (0.3, 7)),
        *((torch.poisson, rate, rate, rate) for rate in (2, 300)),
        (lambda p: torch.binomial(p.new_full((), 1000), p), 0.2, 200, 160),
        (lambda x: x.geometric_(0.25), 0, 4, 12),
        (lambda x: x.log_normal_(1, 2).log(), 0, 1, 4),
        (lambda x: x.cauchy_().atan(), 0, 0, math.pi**2 / 12),
    ],
)
def test_draws_have_the_moments_of_their_distribution(draw, parameter, mean, variance):
    torch.manual_seed(0)
    draws = draw(torch.full((20_000,), parameter, dtype=torch.float64))
    assert draws.mean().item() == pytest.approx(mean, abs=4 * math.sqrt(variance / 20_000))
    assert draws.var().item() == pytest.approx(variance, rel=0.1)


@pytest.mark.parametrize("shape", [0.2, 3, 500, 1e7])
def test_gamma_draws_move_with_their_shape_as_their_mean_does(shape):
    torch.manual_seed(0)
    shapes = torch.full((20_000,), shape, dtype=torch.float64, requires_grad=True)
    torch._standard_gamma(shapes).mean().backward()
    assert shapes.grad.sum().item() == pytest.approx(1, abs=0.04)


@pytest.mark.parametrize(("mode", "reduce"), [(0, torch.sum), (1, torch.mean), (2, torch.amax)])
def test_a_bag_reduces_its_rows_and_an_empty_one_is_zero(mode, reduce):
    def bags(table):
        indices, offsets = torch.tensor([3, 0, 1, 2, 3]), torch.tensor([0, 3, 3])
        return torch.embedding_bag(table, indices, offsets, False, mode, False, None, False, 1)[0]

    table = noise(4, 2).requires_grad_()
    want = [reduce(table[[3, 0]], 0), doubles(0, 0), reduce(table[2:], 0)]
    assert torch.allclose(bags(table), torch.stack(want))
    assert gradcheck(bags, (table,))
    assert gradgradcheck(bags, (table,))


@pytest.mark.parametrize("offsets", [[1, 2], [0, 2, 1], [0, 4]])
def test_offsets_that_cut_no_bags_are_refused(offsets):
    with pytest.raises(RuntimeError, match="`offsets` should start at 0"):
        torch.embedding_bag(noise(4, 2), torch.tensor([0, 1, 2]), torch.tensor(offsets))


@pytest.mark.parametrize("target", [[], [1], [1, 2], [2, 2], [1, 1, 1]])
def test_ctc_loss_sums_every_path_that_spells_the_target(target):
    def loss(scores, zero_infinity=True):
        labels = torch.tensor([target], dtype=torch.int64)
        return torch.ctc_loss(
            scores.log_softmax(2), labels, [4], [len(target)], 0, 2, zero_infinity
        )

    scores = noise(5, 1, 3).requires_grad_()
    chances = scores.softmax(2)[:, 0].tolist()
    total = sum(
        math.prod(chances[frame][label] for frame, label in enumerate(path))
        for path in itertools.product(range(3), repeat=4)
        if [label for label, _ in itertools.groupby(path) if label] == target
    )
    assert math.exp(-loss(scores, zero_infinity=False).item()) == pytest.approx(total)
    assert gradcheck(loss, (scores,))
