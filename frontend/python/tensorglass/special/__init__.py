"""`torch.special`: other names for operators, and functions that are composed of them."""

import math
from typing import Any

import tensorglass as torch
from tensorglass import _C, Tensor, _missing
from tensorglass.autograd.function import Function
from tensorglass.special import _incomplete

_ops = _C._functions
entr = _ops.special_entr
digamma = psi = _ops.digamma
erf, erfc, erfinv = _ops.erf, _ops.erfc, _ops.erfinv
exp2, expm1, log1p = _ops.exp2, _ops.expm1, _ops.log1p
expit, logit = _ops.sigmoid, _ops.logit
gammaln, polygamma = _ops.lgamma, _ops.polygamma
log_softmax, logsumexp, softmax = _ops.log_softmax, _ops.logsumexp, _ops.softmax
round, sinc, xlogy = _ops.round, _ops.sinc, _ops.xlogy

_ROOT_2 = math.sqrt(2)
_ROOT_TAU = math.sqrt(math.tau)


def _real(*inputs: Tensor) -> Any:
    """The dtype of a real function of these."""
    dtype = torch.result_type(inputs[0], inputs[-1])
    return dtype if dtype.is_floating_point else torch.get_default_dtype()


def xlog1py(input: Any, other: Any) -> Any:
    """`input * log1p(other)`, which is 0 where `input` is."""
    other = torch.as_tensor(other)
    return input * other.where((input != 0) | other.isnan(), 0).log1p()


def ndtr(input: Tensor) -> Any:
    """The share of the standard normal distribution that lies below each element."""
    return (input / -_ROOT_2).erfc() / 2


def erfcx(input: Tensor) -> Any:
    """`exp(x * x) * erfc(x)`, with no overflow for a large `x`."""
    x = input.double()
    near, far = x.clamp_max(8), x.clamp_min(8)
    fraction = far
    for n in range(16, 0, -1):
        fraction = far + n / 2 / fraction
    direct = near.square().exp() * near.erfc()
    return direct.where(x < 8, 1 / (math.sqrt(math.pi) * fraction)).to(_real(input))


def log_ndtr(input: Tensor) -> Any:
    """The logarithm of `ndtr`, accurate far into both tails."""
    x = input.double()
    left = x.clamp_max(0) / -_ROOT_2
    tail = (erfcx(left) / 2).log() - left.square()
    return tail.where(x < 0, (-ndtr(-x.clamp_min(0))).log1p()).to(_real(input))


class _NormalQuantile(Function):
    @staticmethod
    def forward(ctx: Any, share: Tensor) -> Any:
        tail = share.double().minimum(1 - share.double())
        x = (2 * tail - 1).erfinv() * _ROOT_2
        # That has lost the digits of a small share. Newton's method on the logarithm finds them.
        far = -(-2 * tail.log()).sqrt()
        for _ in range(5):
            far = far - (log_ndtr(far) - tail.log()) * erfcx(far / -_ROOT_2) * (_ROOT_TAU / 2)
        x = far.where((tail > 0) & (tail < 1e-3), x)
        result = x.where(share <= 0.5, -x).to(_real(share))
        ctx.save_for_backward(result)
        return result

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Any:
        return grad * _ROOT_TAU * (ctx.saved_tensors[0].square() / 2).exp()


def ndtri(input: Tensor) -> Any:
    """The inverse of `ndtr`."""
    return _NormalQuantile.apply(input)


def multigammaln(input: Tensor, p: int) -> Any:
    """The logarithm of the gamma function of dimension `p`."""
    if p < 1:
        raise RuntimeError(f"multigammaln: p should be at least 1, not {p}")
    return sum((input - k / 2).lgamma() for k in range(p)) + p * (p - 1) / 4 * math.log(math.pi)


class _GammaShare(Function):
    @staticmethod
    def forward(ctx: Any, a: Tensor, x: Tensor, lower: bool) -> Any:
        ctx.save_for_backward(a, x)
        ctx.sign = 1 if lower else -1
        return _incomplete.gamma_share(a, x, lower).to(_real(a, x))

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Any:
        if ctx.needs_input_grad[0]:
            raise NotImplementedError("gammainc has no derivative by its first argument")
        a, x = ctx.saved_tensors
        return None, ctx.sign * grad * ((a - 1).xlogy(x) - x - a.lgamma()).exp(), None


def gammainc(input: Tensor, other: Tensor) -> Any:
    """The share below `other` of the gamma distribution with the shape `input`."""
    return _GammaShare.apply(input, other, True)


def gammaincc(input: Tensor, other: Tensor) -> Any:
    """The share above `other` of the gamma distribution with the shape `input`."""
    return _GammaShare.apply(input, other, False)


def __getattr__(name: str) -> Any:
    return _missing.submodule_or_error(__name__, name)
