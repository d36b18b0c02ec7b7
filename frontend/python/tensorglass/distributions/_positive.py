"""Distributions of positive numbers that are simple functions of exponential or normal noise."""

import math
from typing import Any

import tensorglass as torch
from tensorglass import Tensor
from tensorglass.distributions import constraints
from tensorglass.distributions._combined import TransformedDistribution
from tensorglass.distributions._location_scale import EULER, Cauchy, Normal
from tensorglass.distributions.distribution import Shape, _BuiltIn
from tensorglass.distributions.transforms import ExpTransform

__all__ = ["Exponential", "HalfCauchy", "HalfNormal", "LogNormal", "Pareto", "Weibull"]


class _Lifetime(_BuiltIn):
    """Known by its hazard: the chance to exceed `x` is `exp(-_hazard(x))`. `_when` inverts that."""

    has_rsample = True
    _hazard: Any
    _when: Any

    def rsample(self, sample_shape: Shape = ()) -> Any:
        like = getattr(self, next(iter(self.arg_constraints)))
        return self._when(self._empty(sample_shape, like).exponential_())

    def _cdf(self, value: Tensor) -> Any:
        return -(-self._hazard(value)).expm1()

    def icdf(self, value: Tensor) -> Any:
        return self._when(-(-value).log1p())


class Exponential(_Lifetime):
    """The wait for something that happens `rate` times in a unit of time."""

    arg_constraints = {"rate": constraints.positive}
    support = constraints.nonnegative
    rate: Tensor

    def __init__(self, rate: Any, validate_args: bool | None = None) -> None:
        self._take(validate_args, rate=rate)

    @property
    def mean(self) -> Tensor:
        return 1 / self.rate

    @property
    def mode(self) -> Tensor:
        return self._filled(0, self.rate)

    @property
    def variance(self) -> Any:
        return self.mean.square()

    def _hazard(self, value: Tensor) -> Tensor:
        return self.rate * value

    def _when(self, hazard: Tensor) -> Tensor:
        return hazard / self.rate

    def _log_prob(self, value: Tensor) -> Any:
        return self.rate.log() - self._hazard(value)

    def entropy(self) -> Any:
        return 1 - self.rate.log()


class Weibull(_Lifetime):
    """A lifetime whose hazard is a power of the age."""

    arg_constraints = {"scale": constraints.positive, "concentration": constraints.positive}
    support = constraints.positive
    scale: Tensor
    concentration: Tensor

    def __init__(self, scale: Any, concentration: Any, validate_args: bool | None = None) -> None:
        self._take(validate_args, scale=scale, concentration=concentration)

    def _moment(self, order: int) -> Any:
        return self.scale**order * (1 + order / self.concentration).lgamma().exp()

    @property
    def mean(self) -> Tensor:
        return self._moment(1)

    @property
    def mode(self) -> Tensor:
        return self._when(1 - 1 / self.concentration)

    @property
    def variance(self) -> Any:
        return self._moment(2) - self._moment(1).square()

    def _hazard(self, value: Tensor) -> Tensor:
        return (value / self.scale) ** self.concentration

    def _when(self, hazard: Tensor) -> Tensor:
        return self.scale * hazard ** (1 / self.concentration)

    def _log_prob(self, value: Tensor) -> Any:
        power = self.concentration
        return (power / value).log() + power * (value / self.scale).log() - self._hazard(value)

    def entropy(self) -> Any:
        return 1 + EULER - EULER / self.concentration + (self.scale / self.concentration).log()


class Pareto(_Lifetime):
    """Numbers from `scale` upwards, with a tail that falls as the power `alpha`."""

    arg_constraints = {"alpha": constraints.positive, "scale": constraints.positive}
    scale: Tensor
    alpha: Tensor

    def __init__(self, scale: Any, alpha: Any, validate_args: bool | None = None) -> None:
        self._take(validate_args, scale=scale, alpha=alpha)

    @property
    def support(self) -> Any:
        return constraints.greater_than_eq(self.scale)

    @property
    def mean(self) -> Any:
        return self.scale * self.alpha / (self.alpha - 1).clamp_min(0)

    @property
    def mode(self) -> Tensor:
        return self.scale

    @property
    def variance(self) -> Any:
        return self.mean.square() / (self.alpha * (self.alpha - 2).clamp_min(0))

    def _hazard(self, value: Tensor) -> Any:
        return self.alpha * (value / self.scale).log()

    def _when(self, hazard: Tensor) -> Any:
        return self.scale * (hazard / self.alpha).exp()

    def _log_prob(self, value: Tensor) -> Any:
        return (self.alpha / value).log() - self._hazard(value)

    def entropy(self) -> Any:
        return 1 + 1 / self.alpha + (self.scale / self.alpha).log()


class _Folded(_BuiltIn):
    """The magnitude of a draw from `_whole`, which is centred on zero."""

    arg_constraints = {"scale": constraints.positive}
    support = constraints.nonnegative
    has_rsample = True
    scale: Tensor
    _whole: Any
    _unit_mean: float
    _unit_variance: float

    def __init__(self, scale: Any, validate_args: bool | None = None) -> None:
        self._take(validate_args, scale=scale)

    @property
    def base_dist(self) -> Any:
        """The distribution before it was folded."""
        return self._whole(0, self.scale, validate_args=False)

    @property
    def mean(self) -> Tensor:
        return self.scale * self._unit_mean

    @property
    def mode(self) -> Tensor:
        return self._filled(0, self.scale)

    @property
    def variance(self) -> Any:
        return self.scale.square() * self._unit_variance

    def rsample(self, sample_shape: Shape = ()) -> Any:
        return self.base_dist.rsample(sample_shape).abs()

    def _log_prob(self, value: Tensor) -> Any:
        return torch.where(value < 0, -math.inf, self.base_dist.log_prob(value) + math.log(2))

    def _cdf(self, value: Tensor) -> Any:
        return self.base_dist.cdf(value) * 2 - 1

    def icdf(self, value: Tensor) -> Any:
        return self.base_dist.icdf((1 + value) / 2)

    def entropy(self) -> Any:
        return self.base_dist.entropy() - math.log(2)


class HalfNormal(_Folded):
    """The magnitude of a normal draw about zero."""

    _whole, _unit_mean, _unit_variance = Normal, math.sqrt(2 / math.pi), 1 - 2 / math.pi


class HalfCauchy(_Folded):
    """The magnitude of a Cauchy draw about zero."""

    _whole, _unit_mean, _unit_variance = Cauchy, math.inf, math.inf


class LogNormal(TransformedDistribution):
    """The exponential of a normal draw."""

    arg_constraints = Normal.arg_constraints
    loc = property(lambda self: self.base_dist.loc, doc="The mean of the logarithm.")
    scale = property(lambda self: self.base_dist.scale, doc="The spread of the logarithm.")

    def __init__(self, loc: Any, scale: Any, validate_args: bool | None = None) -> None:
        super().__init__(Normal(loc, scale, validate_args), ExpTransform(), validate_args)

    @property
    def mean(self) -> Any:
        return (self.loc + self.base_dist.variance / 2).exp()

    @property
    def mode(self) -> Any:
        return (self.loc - self.base_dist.variance).exp()

    @property
    def variance(self) -> Any:
        return self.base_dist.variance.expm1() * self.mean.square()

    def entropy(self) -> Any:
        return self.loc + self.base_dist.entropy()
