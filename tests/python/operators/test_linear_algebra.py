"""Factorisations and solvers: against NumPy, against their definitions, and on bad matrices."""

import math

import numpy as np
import pytest
import tensorglass as torch
from tensorglass import linalg
from tensorglass.autograd import gradcheck, gradgradcheck


def noise(*sizes, seed=0):
    return torch.from_numpy(np.random.default_rng([seed, *sizes]).standard_normal(sizes))


def definite(x):
    return x @ x.mT + torch.eye(x.shape[-2], dtype=x.dtype, device=x.device)


def assert_close(actual, expected, tolerance=1e-10):
    assert tuple(actual.shape) == tuple(np.shape(expected))
    np.testing.assert_allclose(actual.numpy(), np.asarray(expected), tolerance, tolerance)


@pytest.mark.parametrize("side", [1, 4, 130])
@pytest.mark.parametrize("name", ["inv", "cholesky", "eigvalsh", "pinv", "cond", "matrix_rank"])
def test_functions_of_one_matrix_agree_with_numpy(name, side):
    a = definite(noise(2, side, side))
    assert_close(getattr(linalg, name)(a), getattr(np.linalg, name)(a.numpy()), 1e-9)


@pytest.mark.parametrize(("of_a", "of_b"), [((), (5,)), ((5,), ()), ((2, 1), (1, 5)), ((1, 1), ())])
def test_solve_broadcasts_both_stacks(of_a, of_b):
    a, b = noise(*of_a, 3, 3), noise(*of_b, 3, 2)
    assert_close(linalg.solve(a, b), np.linalg.inv(a.numpy()) @ b.numpy())
    assert_close(linalg.lu_solve(*linalg.lu_factor(a), b), linalg.solve(a, b))


@pytest.mark.parametrize("sizes", [(2, 5, 3), (3, 5), (4, 4), (3, 0), (0, 2, 2)])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_factors_are_orthonormal_and_multiply_back(sizes, dtype):
    a, count = noise(*sizes).to(dtype), min(sizes[-2:])
    for full in (False, True):
        q, r = linalg.qr(a, "complete" if full else "reduced")
        u, s, vh = linalg.svd(a, full)
        assert_close(q @ r.triu(), a, 1e-5)
        assert_close(u[..., :count] * s.unsqueeze(-2) @ vh[..., :count, :], a, 1e-5)
        for columns in (q, u, vh.mT):
            products = columns.mT @ columns
            assert_close(products, torch.eye(columns.shape[-1]).expand_as(products), 1e-5)


def test_only_the_named_triangle_is_read():
    a = definite(noise(3, 3))
    lower = a + torch.full((3, 3), math.nan).triu(1)
    assert_close(linalg.cholesky(lower), np.linalg.cholesky(a.numpy()))
    assert_close(linalg.cholesky(lower.mT, upper=True).mT, np.linalg.cholesky(a.numpy()))
    values, vectors = linalg.eigh(lower.mT, "U")
    assert_close(vectors * values @ vectors.mT, a)


def test_least_squares_gives_the_shortest_solution_when_columns_repeat():
    a, b = noise(6, 2).repeat(1, 2), noise(6, 3)
    got = linalg.lstsq(a, b)
    assert got.rank == 2
    assert_close(got.solution, np.linalg.lstsq(a.numpy(), b.numpy(), rcond=None)[0])


def test_the_exponential_of_each_generator_is_its_rotation():
    angles = torch.tensor([0, 1e-3, 1, 100], dtype=torch.float64).view(4, 1, 1)
    turn = torch.tensor([[0, -1], [1, 0]])
    assert_close((angles * turn).matrix_exp(), angles.cos() * torch.eye(2) + angles.sin() * turn)
    assert torch.full((2, 2), math.inf).matrix_exp().isnan().all()


def svd_without_signs(x, y):
    u, s, vh = linalg.svd(x, full_matrices=False)
    return u.square(), s, vh.square(), u @ vh


CALLS = {
    "svd of wide": svd_without_signs,
    "svd of tall": lambda x, y: svd_without_signs(x.mT, y),
    "eigh": lambda x, y: tuple(part.square() for part in linalg.eigh(definite(x))),
    "cholesky": lambda x, y: linalg.cholesky(definite(x), upper=True),
    "cholesky_solve": lambda x, y: y.cholesky_solve(linalg.cholesky(definite(x))),
    "cholesky_inverse": lambda x, y: linalg.cholesky(definite(x)).mT.cholesky_inverse(True),
    "lu_solve": lambda x, y: linalg.lu_solve(*linalg.lu_factor(x[..., :3]), y),
    "adjoint lu_solve": lambda x, y: linalg.lu_solve(
        *linalg.lu_factor(x[..., :3]), y.mT, left=False, adjoint=True
    ),
    "lstsq": lambda x, y: linalg.lstsq(x.mT, y.mT, driver="gels")[:2],
    "pinv of low rank": lambda x, y: linalg.pinv(x[:, :2].mT @ y[:, :2, :3], rtol=1e-9),
    "logdet": lambda x, y: definite(x).logdet(),
}


@pytest.mark.parametrize("name", CALLS)
def test_derivatives_match_finite_differences(name):
    inputs = tuple(noise(2, 3, 4, seed=seed).requires_grad_() for seed in (1, 2))
    assert gradcheck(CALLS[name], inputs)
    assert gradgradcheck(CALLS[name], inputs)


def test_a_singular_determinant_has_the_cofactors_for_its_gradient():
    a = torch.tensor([[1.0, 2], [2, 4]], dtype=torch.float64, requires_grad=True)
    assert_close(torch.autograd.grad(a.det(), a)[0], [[4, -2], [-2, 1]])


@pytest.mark.parametrize("device", ["cpu", "sim"])
@pytest.mark.parametrize(
    ("call", "value", "words"),
    [
        (linalg.inv, 1, "is singular"),
        (lambda a: linalg.solve(a, a), 0, "is singular"),
        (torch.cholesky_inverse, 0, "is singular"),
        (linalg.cholesky, -1, "is not positive-definite"),
        (linalg.cholesky, math.nan, "is not positive-definite"),
        (linalg.svd, math.inf, "holds an infinity or a NaN"),
        (linalg.eigh, math.nan, "holds an infinity or a NaN"),
    ],
)
def test_the_matrix_that_cannot_be_factorised_is_named(call, value, words, device):
    stack = torch.stack([torch.eye(3), torch.full((3, 3), value)]).to(device)
    with pytest.raises(linalg.LinAlgError, match=f"matrix 1 of the stack {words}"):
        call(stack)


def test_the_ex_forms_report_in_place_of_raising():
    stack = torch.stack([torch.eye(2), torch.ones(2, 2)])
    assert linalg.inv_ex(stack).info.tolist() == [0, 2]
    assert linalg.cholesky_ex(stack).info.tolist() == [0, 2]


def test_pivots_that_name_no_row_are_refused():
    with pytest.raises(RuntimeError, match="from 1 to 2, not 9"):
        linalg.lu_solve(torch.eye(2), torch.tensor([1, 9], dtype=torch.int32), torch.eye(2))
