"""Distributions that choose among classes, which lie along the last dimension."""

import math
from typing import Any

import tensorglass as torch
from tensorglass import Size, Tensor
from tensorglass.distributions import constraints
from tensorglass.distributions._counts import Binomial, one_of
from tensorglass.distributions.distribution import Shape, _BuiltIn
from tensorglass.distributions.utils import (
    clamp_probs,
    lazy_property,
    logits_to_probs,
    probs_to_logits,
)
from tensorglass.nn.functional import one_hot

__all__ = [
    "Categorical",
    "Multinomial",
    "OneHotCategorical",
    "OneHotCategoricalStraightThrough",
    "RelaxedOneHotCategorical",
]


class _Choice(_BuiltIn):
    """The chances are given as `probs` or as their logarithms `logits`, and are normalised."""

    arg_constraints = {"probs": constraints.simplex, "logits": constraints.real_vector}
    _draws_vectors = True

    def __init__(
        self,
        probs: Tensor | None = None,
        logits: Tensor | None = None,
        validate_args: bool | None = None,
    ) -> None:
        ((name, given),) = one_of(self, probs=probs, logits=logits).items()
        if given.dim() == 0:
            raise ValueError(f"{type(self).__name__}: {name} needs a dimension, for the classes")
        is_linear = name == "probs"
        vars(self)[name] = (
            given / given.sum(-1, True) if is_linear else given - given.logsumexp(-1, True)
        )
        self._num_events = given.size(-1)
        event = [self._num_events] if self._draws_vectors else []
        super().__init__(given.shape[:-1], event, validate_args)

    @lazy_property
    def probs(self) -> Tensor:
        return logits_to_probs(self.logits)

    @lazy_property
    def logits(self) -> Tensor:
        return probs_to_logits(self.probs)

    @property
    def param_shape(self) -> Size:
        """The sizes of `probs`."""
        return Size((*self._batch_shape, self._num_events))

    def _choose(self, sample_shape: Shape) -> Any:
        rows = self.probs.detach().reshape(-1, self._num_events)
        chosen = rows.multinomial(math.prod(sample_shape), replacement=True)
        return chosen.t().reshape((*sample_shape, *self._batch_shape))

    def _log_chance_of(self, classes: Tensor) -> Any:
        sizes = torch.broadcast_shapes(classes.shape, self._batch_shape)
        places = classes.long().expand(sizes).unsqueeze(-1)
        return self.logits.expand((*sizes, -1)).gather(-1, places).squeeze(-1)

    def entropy(self) -> Any:
        # A class that is masked out with -inf adds nothing.
        return -(self.probs * self.logits.masked_fill(self.logits.isinf(), 0)).sum(-1)


class Categorical(_Choice):
    """The number of one class."""

    has_enumerate_support = True
    _draws_vectors = False

    @property
    def support(self) -> Any:
        return constraints.integer_interval(0, self._num_events - 1)

    @property
    def mean(self) -> Tensor:
        return self._filled(math.nan, self.probs)  # Classes have no order.

    variance = mean

    @property
    def mode(self) -> Any:
        return self.probs.argmax(-1)

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        return self._choose(sample_shape)

    def _log_prob(self, value: Tensor) -> Tensor:
        return self._log_chance_of(value)

    def enumerate_support(self, expand: bool = True) -> Tensor:
        return self._listed(torch.arange(self._num_events, device=self.probs.device), expand)


class OneHotCategorical(_Choice):
    """A vector with a 1 for one class."""

    support = constraints.one_hot
    has_enumerate_support = True

    def _marked(self, classes: Tensor) -> Any:
        return one_hot(classes, self._num_events).type_as(self.probs)

    @property
    def mean(self) -> Any:
        return self.probs

    @property
    def mode(self) -> Tensor:
        return self._marked(self.probs.argmax(-1))

    @property
    def variance(self) -> Any:
        return self.probs * (1 - self.probs)

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        return self._marked(self._choose(sample_shape))

    def _log_prob(self, value: Tensor) -> Tensor:
        return self._log_chance_of(value.argmax(-1))

    def enumerate_support(self, expand: bool = True) -> Tensor:
        return self._listed(torch.eye(self._num_events).to(self.probs), expand)


class OneHotCategoricalStraightThrough(OneHotCategorical):
    """A `OneHotCategorical` whose `rsample` passes gradients on as if it had given `probs`."""

    has_rsample = True

    def rsample(self, sample_shape: Shape = ()) -> Any:
        return (self.probs - self.probs.detach()) + self.sample(sample_shape)


class Multinomial(_Choice):
    """How often each class comes up in `total_count` choices."""

    def __init__(
        self,
        total_count: int = 1,
        probs: Tensor | None = None,
        logits: Tensor | None = None,
        validate_args: bool | None = None,
    ) -> None:
        if not isinstance(total_count, int):
            raise NotImplementedError("Multinomial: total_count is one int for the whole batch")
        self.total_count = total_count
        super().__init__(probs, logits, validate_args)

    @property
    def support(self) -> Any:
        return constraints.multinomial(self.total_count)

    @property
    def mean(self) -> Any:
        return self.total_count * self.probs

    @property
    def variance(self) -> Any:
        return self.mean * (1 - self.probs)

    def sample(self, sample_shape: Shape = ()) -> Any:
        chosen = self._choose((self.total_count, *sample_shape)).movedim(0, -1)
        counts = self._empty(sample_shape, self.probs).zero_()
        return counts.scatter_add_(-1, chosen, counts.new_ones(chosen.shape))

    def _log_prob(self, value: Tensor) -> Any:
        orders = (value.sum(-1) + 1).lgamma() - (value + 1).lgamma().sum(-1)
        return orders + (value * self.logits.where(~self.logits.isinf() | (value != 0), 0)).sum(-1)

    def entropy(self) -> Any:
        each = Binomial(self.total_count, self.probs)
        counts = each.enumerate_support(expand=False)
        factorials = (each.log_prob(counts).exp() * (counts + 1).lgamma()).sum((0, -1))
        return self.total_count * super().entropy() + factorials - math.lgamma(self.total_count + 1)


class RelaxedOneHotCategorical(_Choice):
    """A differentiable stand-in for a choice. Its draws near one-hot as `temperature` falls."""

    support = constraints.simplex
    has_rsample = True

    def __init__(
        self,
        temperature: Tensor,
        probs: Tensor | None = None,
        logits: Tensor | None = None,
        validate_args: bool | None = None,
    ) -> None:
        self.temperature = temperature
        super().__init__(probs, logits, validate_args)

    def rsample(self, sample_shape: Shape = ()) -> Any:
        waits = -clamp_probs(self._empty(sample_shape, self.logits).uniform_()).log()
        return ((self.logits - waits.log()) / self.temperature).softmax(-1)

    def _log_prob(self, value: Tensor) -> Any:
        logs, classes = value.log(), self._num_events
        constant = math.lgamma(classes) + (classes - 1) * torch.as_tensor(self.temperature).log()
        return constant + ((self.logits - self.temperature * logs).log_softmax(-1) - logs).sum(-1)

    def entropy(self) -> Tensor:
        self._lacks("entropy")
