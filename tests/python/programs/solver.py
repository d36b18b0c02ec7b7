"""Numerical odds and ends: Newton, Gauss-Newton, L-BFGS, a Gaussian process and a linear ODE."""

import math

import torch
from torch.autograd.functional import hessian, hvp, jacobian
from torch.distributions import MultivariateNormal

torch.set_default_dtype(torch.float64)
torch.manual_seed(2)


def show(label, values):
    print(label, *(f"{value:.6f}" for value in torch.as_tensor(values).flatten().tolist()))


def rosenbrock(x):
    return torch.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2)


x = torch.tensor([0.8, 0.7, 0.6])
for _ in range(3):
    x = x - torch.linalg.solve(hessian(rosenbrock, x), jacobian(rosenbrock, x))
show("newton", x)
curvature = hessian(rosenbrock, x)
show("eigenvalues", torch.linalg.eigvalsh(curvature))
show("condition", torch.linalg.cond(curvature))
assert torch.allclose(hvp(rosenbrock, x, torch.ones(3))[1], curvature.sum(1))

t = torch.linspace(0, 4, 40)
observed = 2.5 * torch.exp(-0.7 * t) * torch.cos(3 * t) + 0.02 * torch.randn_like(t)


def residuals(p):
    amplitude, decay, frequency = p
    return amplitude * torch.exp(-decay * t) * torch.cos(frequency * t) - observed


p = torch.tensor([2.0, 0.5, 2.8])
for _ in range(5):
    J = jacobian(residuals, p, vectorize=True)
    p -= torch.linalg.lstsq(J, residuals(p).unsqueeze(1)).solution.squeeze(1)
show("gauss-newton", p)
show("errors", (torch.linalg.inv(J.mT @ J).diagonal() * residuals(p).var()).sqrt())

log_hyper = torch.zeros(3, requires_grad=True)
optimizer = torch.optim.LBFGS([log_hyper], max_iter=40, line_search_fn="strong_wolfe")


def kernel(a, b):
    return log_hyper[0].exp() * torch.exp(-((a[:, None] - b) ** 2) / log_hyper[1].exp())


def covariance():
    return kernel(t, t) + (log_hyper[2].exp() + 1e-6) * torch.eye(len(t))


def closure():
    optimizer.zero_grad()
    loss = -MultivariateNormal(torch.zeros_like(t), covariance()).log_prob(observed)
    loss.backward()
    return loss


optimizer.step(closure)
show("evidence", -closure().detach())
with torch.no_grad():
    weights = torch.cholesky_solve(observed[:, None], torch.linalg.cholesky(covariance()))
    show("prediction", kernel(torch.tensor([0.5, math.pi]), t) @ weights)

spring = torch.tensor([[0.0, 1.0], [-4.0, -0.3]])
states = torch.linalg.matrix_exp(t[:, None, None] * spring) @ torch.tensor([1.0, 0.0])
show("area", torch.trapezoid(states[:, 0], t))
show("slope", torch.gradient(states[:, 0], spacing=(t[1] - t[0]).item())[0][:3])
show("singular values", torch.linalg.svdvals(torch.vander(t, 4)))
