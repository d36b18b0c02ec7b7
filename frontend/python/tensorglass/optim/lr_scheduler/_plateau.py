"""The schedule that watches a measure, such as the loss on held-out data."""

import math
from typing import Any, SupportsFloat

from tensorglass._tensor import Tensor
from tensorglass.optim.lr_scheduler._base import (
    LRScheduler,
    check_optimizer,
    current_rates,
    per_group,
    set_rates,
)
from tensorglass.optim.optimizer import Optimizer


class ReduceLROnPlateau(LRScheduler):
    """Multiplies the rates by `factor` when a measure has not improved for over `patience` steps.

    A gain below `threshold` does not count, nor do the `cooldown` steps after a cut.
    """

    def __init__(
        self,
        optimizer: Optimizer,
        mode: str = "min",
        factor: float = 0.1,
        patience: int = 10,
        threshold: float = 1e-4,
        threshold_mode: str = "rel",
        cooldown: int = 0,
        min_lr: float | list[float] = 0,
        eps: float = 1e-8,
    ) -> None:
        if not factor < 1:
            raise ValueError(f"factor should be below 1, not {factor}")
        if mode not in ("min", "max") or threshold_mode not in ("rel", "abs"):
            raise ValueError(
                "mode is 'min' or 'max', and threshold_mode 'rel' or 'abs', "
                f"not {mode!r} and {threshold_mode!r}"
            )
        self.optimizer = check_optimizer(optimizer)
        self.mode, self.threshold, self.threshold_mode = mode, threshold, threshold_mode
        self.factor, self.patience, self.cooldown, self.eps = factor, patience, cooldown, eps
        self.default_min_lr = None if isinstance(min_lr, list | tuple) else min_lr
        self.min_lrs = per_group("min_lr", min_lr, optimizer)
        self.mode_worse = math.inf if mode == "min" else -math.inf
        self.last_epoch = 0
        self._reset()
        self._last_lr = current_rates(self)

    @property
    def in_cooldown(self) -> bool:
        """Whether it is resting after a cut."""
        return self.cooldown_counter > 0

    def _reset(self) -> None:
        self.best = self.mode_worse
        self.num_bad_epochs = self.cooldown_counter = 0

    def _is_better(self, a: float, best: float) -> bool:
        sign = 1 if self.mode == "max" else -1
        margin = sign * self.threshold
        bar = best * (1 + margin) if self.threshold_mode == "rel" else best + margin
        return sign * a > sign * bar

    def step(self, metrics: SupportsFloat, epoch: Any = None) -> None:  # type: ignore[override]
        """Takes the latest value of the measure."""
        value = float(metrics.detach() if isinstance(metrics, Tensor) else metrics)
        self.last_epoch = self.last_epoch + 1 if epoch is None else epoch
        if is_best := self._is_better(value, self.best):
            self.best = value
        self.num_bad_epochs = 0 if is_best or self.in_cooldown else self.num_bad_epochs + 1
        self.cooldown_counter -= self.in_cooldown
        if self.num_bad_epochs > self.patience:
            self._reduce_lr(self.last_epoch)
            self.num_bad_epochs, self.cooldown_counter = 0, self.cooldown
        self._last_lr = current_rates(self)

    def _reduce_lr(self, epoch: int) -> None:
        rates = [float(rate) for rate in current_rates(self)]
        if len(rates) != len(self.min_lrs):
            if self.default_min_lr is None:
                raise RuntimeError("a parameter group was added, so `min_lrs` needs another floor")
            self.min_lrs = [self.default_min_lr] * len(rates)
        for i, floor in enumerate(self.min_lrs):
            cut = max(rates[i] * self.factor, floor)
            rates[i] = cut if rates[i] - cut > self.eps else rates[i]
        set_rates(self.optimizer, rates)
