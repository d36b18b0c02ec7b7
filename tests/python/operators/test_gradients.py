"""First and second derivatives against finite differences, and the same calls on Meta."""

import math

import pytest
import tensorglass as torch
from tensorglass.autograd import gradcheck, gradgradcheck

nn = torch._C._nn


def index(x, *places):
    return torch.tensor(places).to(x.device)


def with_zeros(x):
    """Moved so that some elements are exactly zero, and still depend on `x`."""
    return x - (inputs()[0].detach() * torch.tensor([[0, 1, 0, 1], [1, 0, 0, 0], [0, 0, 0, 0]])).to(
        x.device
    )


def inputs():
    generator = torch.Generator().manual_seed(0)
    return tuple(
        torch.randn(3, 4, generator=generator, dtype=torch.float64).requires_grad_()
        for _ in range(2)
    )


CALLS = {
    "atan2": torch.atan2,
    "hypot": torch.hypot,
    "copysign": torch.copysign,
    "fmax": torch.fmax,
    "fmin": torch.fmin,
    "logaddexp": torch.logaddexp,
    "xlogy": lambda x, y: x.xlogy(y.exp()) + x.xlogy(3) + torch.xlogy(2, y.exp()),
    "lerp": lambda x, y: x.lerp(y, x * y) + x.lerp(y, 0.7),
    "clamp": lambda x, y: x.clamp(y, y.flip(0)) + x.clamp(min=y) + x.clamp_max(y),
    "logit": lambda x, y: x.logit(0.1) + y.sigmoid().logit(),
    "nan_to_num": lambda x, y: x.nan_to_num(),
    "flip and roll": lambda x, y: x.flip(0, 1) * y.roll((1, -5), (0, 1)),
    "repeat": lambda x, y: x.repeat(2, 1, 2),
    "repeat_interleave": lambda x, y: x.repeat_interleave(2, 1),
    "triangles": lambda x, y: x.tril(1) * y.triu(-1),
    "diagonals": lambda x, y: x.diag(1).diag(-1) * y.trace(),
    "constant_pad_nd": lambda x, y: torch.constant_pad_nd(x, [2, -1, -1, 1], 3),
    "index_copy": lambda x, y: x.index_copy(0, index(x, 2, 0), y[:2]),
    "index_fill": lambda x, y: x.index_fill(1, index(x, -1, 3, 0), y.sum()),
    "take": lambda x, y: x.take(index(x, -1, 11, 2)),
    "take_along_dim": lambda x, y: x.take_along_dim(index(x, -1, 3)[None], 1),
    "masked_scatter": lambda x, y: x.masked_scatter(index(x, 1, 0, 0, 1) > 0, y),
    "aminmax": lambda x, y: torch.stack(x.aminmax(dim=1)),
    "prod": lambda x, y: x.prod(1) + y.prod(),
    "prod with zeros": lambda x, y: with_zeros(x).prod(1),
    "cumprod": lambda x, y: x.cumprod(1),
    "cumprod with zeros": lambda x, y: with_zeros(x).cumprod(1),
    "cumsum": lambda x, y: x.cumsum(0),
    "cummax": lambda x, y: x.cummax(1).values * y.cummin(0).values,
    "diff": lambda x, y: x.diff(2, 0, y),
    "nansum": lambda x, y: x.nansum(0),
    "logsumexp": lambda x, y: x.logsumexp(1),
    "var": lambda x, y: x.var(0) + y.std(correction=0),
    "moments": lambda x, y: torch.stack([*torch.var_mean(x, 1), *torch.std_mean(y, 1)]),
    "mean of var_mean": lambda x, y: torch.var_mean(x)[1] * torch.std_mean(y)[1],
    "norms": lambda x, y: torch.stack([x.norm(p, 1) for p in (1, 2, 3, 0.5, -1, math.inf)]),
    "sort": lambda x, y: x.sort(0).values,
    "selections": lambda x, y: (
        x.topk(3).values * y.median() + y.median(1).values + x.kthvalue(2).values
    ),
    "einsum": lambda x, y: torch.einsum("ij,kj,kl->il", x, y, x),
    "tensordot": lambda x, y: torch.tensordot(x, y, ([0], [0])),
    "elu": lambda x, y: nn.elu(x, 2, 3, 0.5) + torch.selu(y),
    "gelu": lambda x, y: nn.gelu(x) + nn.gelu(y, approximate="tanh"),
    "silu and mish": lambda x, y: nn.silu(x) + nn.mish(y),
    "softplus": lambda x, y: nn.softplus(x, 2, 1) + nn.log_sigmoid(y),
    "hard": lambda x, y: nn.hardswish(x * 3) + nn.hardsigmoid(y * 3) * nn.hardtanh(x),
    "leaky_relu_": lambda x, y: nn.leaky_relu_(x * y, -0.5),
    "glu": lambda x, y: nn.glu(x),
}


@pytest.mark.parametrize("name", CALLS)
def test_derivatives_match_finite_differences(name):
    assert gradcheck(CALLS[name], inputs())
    assert gradgradcheck(CALLS[name], inputs())


@pytest.mark.parametrize("name", CALLS)
def test_meta_gives_the_same_sizes_forward_and_backward(name):
    want = CALLS[name](*inputs())
    x, y = (tensor.detach().to("meta").requires_grad_() for tensor in inputs())
    got = CALLS[name](x, y)
    assert (got.is_meta, got.shape, got.dtype) == (True, want.shape, want.dtype)
    assert torch.autograd.grad(got.sum(), x)[0].shape == x.shape
