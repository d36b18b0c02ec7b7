"""Distributions that are one fixed shape, shifted and stretched."""

import math
from typing import Any

import tensorglass as torch
from tensorglass import Tensor
from tensorglass.distributions import constraints
from tensorglass.distributions.distribution import Shape, _BuiltIn

__all__ = ["Cauchy", "Gumbel", "Laplace", "Normal", "Uniform"]

EULER = 0.5772156649015329
LOG_TAU = math.log(math.tau)


class _LocationScale(_BuiltIn):
    """A subclass describes the case with `loc` 0 and `scale` 1, in members named `_unit_...`."""

    arg_constraints: Any = {"loc": constraints.real, "scale": constraints.positive}
    support = constraints.real
    has_rsample = True
    loc: Tensor
    scale: Tensor
    _unit_mean: Any = 0.0
    _unit_variance: Any
    _unit_entropy: Any
    _unit_draw: Any
    _unit_log_prob: Any
    _unit_cdf: Any
    _unit_icdf: Any

    def __init__(self, loc: Any, scale: Any, validate_args: bool | None = None) -> None:
        self._take(validate_args, loc=loc, scale=scale)

    @property
    def mean(self) -> Tensor:
        is_centred = isinstance(self._unit_mean, float) and self._unit_mean == 0
        return self.loc if is_centred else self.loc + self._unit_mean * self.scale

    @property
    def mode(self) -> Tensor:
        return self.loc

    @property
    def variance(self) -> Any:
        return self._unit_variance * self.scale.square()

    def rsample(self, sample_shape: Shape = ()) -> Any:
        return self.loc + self._unit_draw(self._empty(sample_shape, self.loc)) * self.scale

    def _log_prob(self, value: Tensor) -> Any:
        return self._unit_log_prob((value - self.loc) / self.scale) - self.scale.log()

    def _cdf(self, value: Tensor) -> Any:
        if not hasattr(self, "_unit_cdf"):
            self._lacks("cdf")
        return self._unit_cdf((value - self.loc) / self.scale)

    def icdf(self, value: Tensor) -> Any:
        if not hasattr(self, "_unit_icdf"):
            self._lacks("icdf")
        return self.loc + self._unit_icdf(value) * self.scale

    def entropy(self) -> Any:
        return self.scale.log() + self._unit_entropy


class Normal(_LocationScale):
    """The bell curve, with the mean `loc` and the standard deviation `scale`."""

    _unit_variance, _unit_entropy = 1.0, (1 + LOG_TAU) / 2

    @property
    def stddev(self) -> Tensor:
        return self.scale

    def _unit_draw(self, room: Tensor) -> Any:
        return room.normal_()

    def _unit_log_prob(self, z: Tensor) -> Any:
        return (z.square() + LOG_TAU) * -0.5

    def _unit_cdf(self, z: Tensor) -> Tensor:
        return torch.special.ndtr(z)

    def _unit_icdf(self, share: Tensor) -> Tensor:
        return torch.special.ndtri(share)


class Laplace(_LocationScale):
    """A density that falls exponentially on both sides of `loc`."""

    _unit_variance, _unit_entropy = 2.0, 1 + math.log(2)

    def _unit_draw(self, room: Tensor) -> Tensor:
        return self._from_signed_share(room.uniform_(torch.finfo(room.dtype).eps - 1, 1))

    def _unit_log_prob(self, z: Tensor) -> Any:
        return -z.abs() - math.log(2)

    def _unit_cdf(self, z: Tensor) -> Any:
        return (1 - z.sign() * (-z.abs()).expm1()) / 2

    def _unit_icdf(self, share: Tensor) -> Tensor:
        return self._from_signed_share(2 * share - 1)

    def _from_signed_share(self, signed: Tensor) -> Any:
        return -signed.sign() * (-signed.abs()).log1p()


class Cauchy(_LocationScale):
    """The ratio of two normal draws. Its tails are so heavy that it has no mean."""

    _unit_mean, _unit_variance, _unit_entropy = math.nan, math.inf, math.log(4 * math.pi)

    def _unit_draw(self, room: Tensor) -> Any:
        return room.cauchy_()

    def _unit_log_prob(self, z: Tensor) -> Any:
        return -z.square().log1p() - math.log(math.pi)

    def _unit_cdf(self, z: Tensor) -> Any:
        return 0.5 + z.atan() / math.pi

    def _unit_icdf(self, share: Tensor) -> Any:
        return ((share - 0.5) * math.pi).tan()


class Gumbel(_LocationScale):
    """What the largest of many draws tends to."""

    _unit_mean, _unit_variance, _unit_entropy = EULER, math.pi**2 / 6, 1 + EULER

    def _unit_draw(self, room: Tensor) -> Tensor:
        limits = torch.finfo(room.dtype)
        return self._unit_icdf(room.uniform_() * (1 - limits.eps) + limits.tiny)

    def _unit_log_prob(self, z: Tensor) -> Any:
        return -z - (-z).exp()

    def _unit_cdf(self, z: Tensor) -> Any:
        return (-(-z).exp()).exp()

    def _unit_icdf(self, share: Tensor) -> Any:
        return -(-share.log()).log()


class Uniform(_BuiltIn):
    """Every number from `low` to just under `high` is as likely."""

    has_rsample = True
    low: Tensor
    high: Tensor

    def __init__(self, low: Any, high: Any, validate_args: bool | None = None) -> None:
        self._take(validate_args, low=low, high=high)

    @property
    def arg_constraints(self) -> Any:
        return {"low": constraints.less_than(self.high), "high": constraints.greater_than(self.low)}

    @property
    def support(self) -> Any:
        return constraints.interval(self.low, self.high)

    @property
    def mean(self) -> Tensor:
        return (self.low + self.high) / 2

    @property
    def mode(self) -> Tensor:
        return self._filled(math.nan, self.low)

    @property
    def variance(self) -> Any:
        return (self.high - self.low).square() / 12

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        return self.icdf(self._empty(sample_shape, self.low).uniform_())

    def _log_prob(self, value: Tensor) -> Any:
        return ((self.low <= value) & (value < self.high)).type_as(self.low).log() - self.entropy()

    def _cdf(self, value: Tensor) -> Any:
        return ((value - self.low) / (self.high - self.low)).clamp(0, 1)

    def icdf(self, value: Tensor) -> Tensor:
        return self.low + value * (self.high - self.low)

    def entropy(self) -> Any:
        return (self.high - self.low).log()
