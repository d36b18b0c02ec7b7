"""Bessel functions, polynomials, zeta, and the functions of a number's bits."""

import math
import re

import numpy as np
import pytest
import tensorglass as torch
from tensorglass import special
from tensorglass.autograd import gradcheck, gradgradcheck


def doubles(*values):
    return torch.tensor(values, dtype=torch.float64)


# From mpmath, on both sides of each place where the method changes.
PLACES = (0.01, 1.9, 2.1, 12, 19, 21, 300)
# fmt: off
KNOWN = {
    "i0e": (PLACES, (
        0.9900745851497075, 0.31824316288914156, 0.2995630945262819, 0.11642622121344044,
        0.09214465721171876, 0.08758915965422785, 0.02304255841508546)),
    "i1": (PLACES, (
        0.005000062500260418, 1.4482443730548888, 1.7454998088361062, 18141.348781638833,
        16007373.785836995, 112729199.13777553, 4.468381385036955e128)),
    "scaled_modified_bessel_k0": (PLACES, (
        4.768694028544462, 0.8614506167517558, 0.8230171525316621, 0.3581948784890782,
        0.28569149437685853, 0.27190920396701534, 0.0723300317396073)),
    "modified_bessel_k1": (PLACES, (
        99.97389411829624, 0.15966015303266762, 0.12274641153350789, 2.290757464767188e-06,
        1.642266970382279e-09, 2.1102992233127965e-10, 3.7298958583323724e-132)),
    "airy_ai": ((-30, -9.4, -2.5, 0.4, 9.4, 9.6), (
        -0.08796818845684216, 0.2934775561120679, -0.11232506769296609, 0.2547423542956763,
        7.267411770779193e-10, 3.9032335304151394e-10)),
}
# fmt: on


@pytest.mark.parametrize("name", KNOWN)
def test_function_has_all_the_digits_of_its_dtype(name):
    function, (x, expected) = getattr(special, name), KNOWN[name]
    torch.testing.assert_close(function(doubles(*x)), doubles(*expected), rtol=1e-13, atol=0)


@pytest.mark.parametrize(
    "name", [name for name in dir(special) if re.search("bessel|airy|^i[01]", name)]
)
def test_floats_give_what_doubles_round_to(name):
    ends = torch.tensor([-math.inf, -1e35, 0, 1e-30, 2, 91, 1e6, 1e35, math.inf, math.nan])
    x, function = torch.cat([torch.linspace(-30, 30, 999), ends]), getattr(special, name)
    near_roots = 2e-7 if re.search("_[jy][01]|airy", name) else 1e-44
    torch.testing.assert_close(
        function(x), function(x.double()).float(), rtol=1e-6, atol=near_roots, equal_nan=True
    )


def test_bessel_functions_keep_their_wronskians():
    x = torch.logspace(-6, 9, 3000, dtype=torch.float64)
    modified = special.i0e(x) * special.scaled_modified_bessel_k1(x)
    modified += special.i1e(x) * special.scaled_modified_bessel_k0(x)
    plain = special.bessel_j1(x) * special.bessel_y0(x) - special.bessel_j0(x) * special.bessel_y1(
        x
    )
    torch.testing.assert_close((modified, plain), (1 / x, 2 / math.pi / x), rtol=1e-13, atol=0)


def test_ends_of_the_domains_give_the_limits():
    x = doubles(-math.inf, 0, math.inf)
    assert special.i1(x).tolist() == [-math.inf, 0, math.inf]
    assert special.i0e(x).tolist() == special.spherical_bessel_j0(x).tolist() == [0, 1, 0]
    assert special.modified_bessel_k0(x[1:]).tolist() == [math.inf, 0]
    assert doubles(713).i0().isfinite()
    for function in (special.bessel_y0, special.modified_bessel_k1):
        assert function(doubles(-1, math.nan)).isnan().all()


@pytest.mark.parametrize("function", [special.i0, special.i1, special.log_ndtr])
def test_first_and_second_derivatives_hold_at_zero_and_far_out(function):
    far = 45 if function is special.log_ndtr else 3
    x = doubles(-far, -0.5, 0, 0.5, far).requires_grad_()
    assert gradcheck(function, x)
    assert gradgradcheck(function, x)


def test_second_derivative_of_log_ndtr_is_finite_in_float():
    x = torch.tensor([9.5, 14, 30], requires_grad=True)
    (slope,) = torch.autograd.grad(special.log_ndtr(x).sum(), x, create_graph=True)
    (bend,) = torch.autograd.grad(slope.sum(), x)
    torch.testing.assert_close(bend, -x * slope, rtol=1e-4, atol=1e-40)


@pytest.mark.parametrize("kind", "tuvw")
def test_chebyshev_polynomials_keep_their_recurrence_through_high_degrees(kind):
    function = getattr(special, f"chebyshev_polynomial_{kind}")
    x = doubles(-1.2, -1, -0.7, 0, 0.3, 1, 1.01)
    p = function(x, torch.arange(60).unsqueeze(1))
    torch.testing.assert_close(p[2:], 2 * x * p[1:-1] - p[:-2], rtol=1e-12, atol=1e-12)
    shifted = getattr(special, f"shifted_chebyshev_polynomial_{kind}")
    torch.testing.assert_close(shifted((x + 1) / 2, 41), p[41])
    assert function(x, 1e15)[2].abs() < 3


@pytest.mark.parametrize(
    ("function", "family"),
    [
        (special.hermite_polynomial_h, np.polynomial.Hermite),
        (special.hermite_polynomial_he, np.polynomial.HermiteE),
        (special.laguerre_polynomial_l, np.polynomial.Laguerre),
        (special.legendre_polynomial_p, np.polynomial.Legendre),
    ],
)
def test_polynomials_are_numpys_and_a_degree_loses_its_fraction(function, family):
    x = doubles(-3, -1, 0, 0.4, 1, 7)
    assert function(x, 9.9).tolist() == pytest.approx(family.basis(9)(x.numpy()), rel=1e-12)
    assert function(0.3, doubles(-1, -0.5, math.nan, math.inf)).tolist() == [0, 1, 0, 0]


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64], ids=str)
@pytest.mark.parametrize("name", [name for name in dir(special) if "_polynomial_" in name])
def test_lanes_of_one_degree_give_what_mixed_degrees_do(name, dtype):
    x = torch.cat([torch.linspace(-2, 2, 61), torch.tensor([math.nan, 1e30, -math.inf])]).to(dtype)
    degrees = torch.tensor([0, 1, 2.5, 7, 32], dtype=dtype)
    mixed = getattr(special, name)(x.repeat_interleave(5), degrees.repeat(len(x))).view(-1, 5)
    for column, degree in enumerate(degrees):
        together = getattr(special, name)(x, degree.item())
        np.testing.assert_allclose(together[:62], mixed[:62, column], rtol=1e-6, atol=1e-12)
        assert torch.equal(together.isfinite(), mixed[:, column].isfinite())


def test_zeta_on_both_sides_of_zero_and_at_its_poles():
    s, q = doubles(1.001, 2.5, 3, 4, 50, 2), doubles(1, 0.3, -1.25, -7.5, 1.1, 1e6)
    expected = [1000.5772884760116, 21.069239202247726, -61.86068339183118, 32.46905098794077]
    expected += [0.008518551279500684, 1.0000005000001667e-06]
    assert special.zeta(s, q).tolist() == pytest.approx(expected, rel=1e-13)
    assert special.zeta(doubles(1, 2, 2), doubles(3, 0, -4)).isposinf().all()
    assert special.zeta(doubles(0.5, 2.5), doubles(1, -0.5)).isnan().all()
    with pytest.raises(NotImplementedError, match="first argument"):
        special.zeta(s.requires_grad_(), q).sum().backward()


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_nextafter_steps_through_every_16_bit_number(dtype):
    top = torch.tensor(math.inf, dtype=dtype)
    rising = torch.arange(int(top.view(torch.int16)) + 1, dtype=torch.int16).view(dtype)
    for x, end in ((rising, top), (-rising, -top)):
        assert torch.equal(x[:-1].nextafter(end).view(torch.int16), x[1:].view(torch.int16))
        assert torch.equal(x[1:].nextafter(-end).view(torch.int16), x[:-1].view(torch.int16))


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_nextafter_and_frexp_are_numpys(dtype):
    info = np.finfo(dtype)
    x = np.array([0, info.smallest_subnormal, info.tiny, 1, 3.3, info.max, np.inf, np.nan], dtype)
    x = np.concatenate([x, -x])
    with np.errstate(all="ignore"):
        expected = [np.nextafter(x[:, None], x), *np.frexp(x)]
    t = torch.from_numpy(x)
    for ours, theirs in zip([t[:, None].nextafter(t), *t.frexp()], expected, strict=True):
        np.testing.assert_array_equal(ours.numpy(), theirs, strict=True)
