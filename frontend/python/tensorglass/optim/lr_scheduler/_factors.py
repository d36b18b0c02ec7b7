"""Schedules that multiply the rates by something.

`get_lr` scales the current rates, so that schedules can be chained. `_get_closed_form_lr` scales
the base rates, for a jump to any step.
"""

import types
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from tensorglass.optim.lr_scheduler._base import LRScheduler, current_rates, per_group
from tensorglass.optim.optimizer import Optimizer

_Lambdas = Callable[[int], float] | Sequence[Callable[[int], float]]


def saved_callable(function: Any) -> dict[str, Any] | None:
    """What can be saved of a callable: the attributes of an object, and nothing of a function."""
    is_function = isinstance(function, types.FunctionType | types.MethodType)
    return None if is_function or not hasattr(function, "__dict__") else dict(vars(function))


def _times(rates: list[Any], factor: float) -> list[Any]:
    return [rate * factor for rate in rates]


class StepLR(LRScheduler):
    """Multiplies the rates by `gamma` every `step_size` steps."""

    def __init__(
        self, optimizer: Optimizer, step_size: int, gamma: float = 0.1, last_epoch: int = -1
    ) -> None:
        self.step_size = step_size
        self.gamma = gamma
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[Any]:
        ratio = self.gamma if self.last_epoch > 0 and self.last_epoch % self.step_size == 0 else 1
        return _times(current_rates(self), ratio)

    def _get_closed_form_lr(self) -> list[Any]:
        factor = self.gamma ** (self.last_epoch // self.step_size)
        return _times(self.base_lrs, factor)


class MultiStepLR(LRScheduler):
    """Multiplies the rates by `gamma` at each of the steps in `milestones`."""

    def __init__(
        self,
        optimizer: Optimizer,
        milestones: Iterable[int],
        gamma: float = 0.1,
        last_epoch: int = -1,
    ) -> None:
        self.milestones, self.gamma = Counter(milestones), gamma
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[Any]:
        ratio = self.gamma ** self.milestones[self.last_epoch]
        return _times(current_rates(self), ratio)

    def _get_closed_form_lr(self) -> list[Any]:
        factor = self.gamma ** sum(
            n for step, n in self.milestones.items() if step <= self.last_epoch
        )
        return _times(self.base_lrs, factor)


class ExponentialLR(LRScheduler):
    """Multiplies the rates by `gamma` at every step."""

    def __init__(self, optimizer: Optimizer, gamma: float, last_epoch: int = -1) -> None:
        self.gamma = gamma
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[Any]:
        ratio = 1 if self._is_initial else self.gamma
        return _times(current_rates(self), ratio)

    def _get_closed_form_lr(self) -> list[Any]:
        factor = self.gamma**self.last_epoch
        return _times(self.base_lrs, factor)


class ConstantLR(LRScheduler):
    """Multiplies the rates by `factor` for the first `total_iters` steps."""

    def __init__(
        self,
        optimizer: Optimizer,
        factor: float = 1 / 3,
        total_iters: int = 5,
        last_epoch: int = -1,
    ) -> None:
        if not 0 <= factor <= 1:
            raise ValueError(f"factor should be from 0 to 1, not {factor}")
        self.factor = factor
        self.total_iters = total_iters
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[Any]:
        if self.last_epoch == 0:
            return _times(current_rates(self), self.factor)
        ratio = 1 / self.factor if self.last_epoch == self.total_iters else 1
        return _times(current_rates(self), ratio)

    def _get_closed_form_lr(self) -> list[Any]:
        factor = self.factor if self.last_epoch < self.total_iters else 1
        return _times(self.base_lrs, factor)


class LinearLR(LRScheduler):
    """Multiplies the rates by a factor that goes evenly from one value to another."""

    def __init__(
        self,
        optimizer: Optimizer,
        start_factor: float = 1 / 3,
        end_factor: float = 1.0,
        total_iters: int = 5,
        last_epoch: int = -1,
    ) -> None:
        if not (0 < start_factor <= 1 and 0 <= end_factor <= 1):
            raise ValueError(
                "start_factor should be above 0, end_factor at least 0, and both at most 1, "
                f"not {start_factor} and {end_factor}"
            )
        self.start_factor = start_factor
        self.end_factor = end_factor
        self.total_iters = total_iters
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[Any]:
        step = self.last_epoch
        if step == 0:
            return _times(current_rates(self), self.start_factor)
        if self._is_initial or step > self.total_iters:
            return current_rates(self)
        return _times(current_rates(self), self.__factor(step) / self.__factor(step - 1))

    def _get_closed_form_lr(self) -> list[Any]:
        return _times(self.base_lrs, self.__factor(self.last_epoch))

    def __factor(self, step: int) -> float:
        done = min(step, self.total_iters) / self.total_iters
        return self.start_factor + (self.end_factor - self.start_factor) * done


class PolynomialLR(LRScheduler):
    """Lowers the rates to 0 over `total_iters` steps, as a power of the share that is left."""

    def __init__(
        self, optimizer: Optimizer, total_iters: int = 5, power: float = 1.0, last_epoch: int = -1
    ) -> None:
        self.total_iters = total_iters
        self.power = power
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[Any]:
        left = self.total_iters - self.last_epoch
        ratio = 1 if self._is_initial or left < 0 else float((left / (left + 1)) ** self.power)
        return _times(current_rates(self), ratio)

    def _get_closed_form_lr(self) -> list[Any]:
        factor = float(max(1 - self.last_epoch / self.total_iters, 0) ** self.power)
        return _times(self.base_lrs, factor)


def _times_lambdas(schedule: "_WithLambdas", rates: list[Any]) -> list[Any]:
    pairs = zip(rates, schedule.lr_lambdas, strict=False)
    return [rate * function(schedule.last_epoch) for rate, function in pairs]


class _WithLambdas(LRScheduler):
    def __init__(self, optimizer: Optimizer, lr_lambda: _Lambdas, last_epoch: int = -1) -> None:
        self.lr_lambdas = per_group("lr_lambda", lr_lambda, optimizer)
        for function in self.lr_lambdas:
            if not callable(function):
                raise TypeError(f"lr_lambda should be callable, not a {type(function).__name__}")
        super().__init__(optimizer, last_epoch)

    def state_dict(self) -> dict[str, Any]:
        """Its attributes. Of `lr_lambda`, only the attributes of a callable object are saved."""
        return super().state_dict() | {"lr_lambdas": list(map(saved_callable, self.lr_lambdas))}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """Goes on from what `state_dict()` gave, with the functions that it has now."""
        super().load_state_dict(state_dict | {"lr_lambdas": self.lr_lambdas})
        for function, saved in zip(self.lr_lambdas, state_dict.get("lr_lambdas", ()), strict=False):
            if saved is not None:
                vars(function).update(saved)


class LambdaLR(_WithLambdas):
    """Sets each rate to its base rate times `lr_lambda(step)`."""

    def get_lr(self) -> list[Any]:
        """The base rates times the functions' values."""
        return _times_lambdas(self, self.base_lrs)


class MultiplicativeLR(_WithLambdas):
    """Multiplies each rate by `lr_lambda(step)` at every step."""

    def get_lr(self) -> list[Any]:
        """The current rates times the functions' values."""
        return (
            current_rates(self) if self._is_initial else _times_lambdas(self, current_rates(self))
        )
