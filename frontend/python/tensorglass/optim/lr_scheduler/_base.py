"""The base of the schedules. Their attributes have PyTorch's names, since those get saved."""

import warnings
from collections.abc import Iterable
from typing import Any

from tensorglass._tensor import Tensor
from tensorglass.optim.optimizer import Optimizer


def check_optimizer(optimizer: Any) -> Optimizer:
    """`optimizer`, if it is one."""
    if not isinstance(optimizer, Optimizer):
        raise TypeError(f"a schedule needs an Optimizer, not a {type(optimizer).__name__}")
    return optimizer


def per_group(name: str, value: Any, optimizer: Optimizer) -> list[Any]:
    """A list with an item for each group, from such a list or from one value for all."""
    count = len(check_optimizer(optimizer).param_groups)
    if not isinstance(value, list | tuple):
        return [value] * count
    if len(value) != count:
        raise ValueError(f"{name} has {len(value)} values for {count} parameter groups")
    return list(value)


def snapshot(rate: Any) -> Any:
    """A rate that later steps will not change, even if it is held in a tensor."""
    return rate.clone() if isinstance(rate, Tensor) else rate


def set_rates(optimizer: Optimizer, rates: Iterable[Any]) -> None:
    """Gives each group its rate."""
    for group, rate in zip(optimizer.param_groups, rates, strict=False):
        if isinstance(group["lr"], Tensor):
            group["lr"].fill_(float(rate))
        else:
            group["lr"] = rate


def current_rates(schedule: "LRScheduler") -> list[Any]:
    """The rate of each group now."""
    return [snapshot(group["lr"]) for group in schedule.optimizer.param_groups]


def apply_rates(schedule: "LRScheduler", get_rates: Any) -> None:
    """Gives the groups the rates that `get_rates()` returns, as a step does."""
    schedule._get_lr_called_within_step = True
    try:
        set_rates(schedule.optimizer, get_rates())
    finally:
        schedule._get_lr_called_within_step = False
    schedule._last_lr = current_rates(schedule)


def _has_never_stepped(optimizer: Optimizer) -> bool:
    is_watched = getattr(type(optimizer).step, "hooked", False)  # A wrapper's may not be.
    return is_watched and not getattr(optimizer, "_opt_called", False)


class LRScheduler:
    """A subclass defines `get_lr`, which gives the rates for the step numbered `last_epoch`.

    Making a schedule takes its step 0. To resume, make it before the optimizer's state is loaded.
    """

    _last_lr: list[Any]
    _is_initial = False
    _get_lr_called_within_step = False

    def __init__(self, optimizer: Optimizer, last_epoch: int = -1) -> None:
        self.optimizer = check_optimizer(optimizer)
        for index, group in enumerate(optimizer.param_groups):
            if last_epoch != -1 and "initial_lr" not in group:
                raise KeyError(
                    f"group {index} has no 'initial_lr' to resume from; load the optimizer's "
                    "state first, or leave last_epoch at -1"
                )
            group.setdefault("initial_lr", snapshot(group["lr"]))
        self.base_lrs = [snapshot(group["initial_lr"]) for group in optimizer.param_groups]
        self.last_epoch = last_epoch
        self._initial_step()

    def _initial_step(self) -> None:
        self._step_count = 0
        self._is_initial = True
        try:
            self.step()
        finally:
            self._is_initial = False

    def get_lr(self) -> list[Any]:
        """The rates for the step numbered `last_epoch`. Programs want `get_last_lr`."""
        raise NotImplementedError(f"{type(self).__name__} must define get_lr()")

    def get_last_lr(self) -> list[Any]:
        """The rate of each group, as the last step left it."""
        return self._last_lr

    def step(self, epoch: Any = None) -> None:
        """Goes on by one step, or jumps to the step `epoch`."""
        if self._step_count == 1 and _has_never_stepped(self.optimizer):
            warnings.warn(
                "the schedule was stepped before its optimizer, so its first rate was never used",
                stacklevel=2,
            )
        self._step_count += 1
        self._update_lr(epoch)

    def _update_lr(self, epoch: int | None = None) -> None:
        # Most schedules scale the current rates, so that several can be chained. A jump cannot.
        self.last_epoch = self.last_epoch + 1 if epoch is None else epoch
        from_start = None if epoch is None else getattr(self, "_get_closed_form_lr", None)
        apply_rates(self, from_start or self.get_lr)

    def state_dict(self) -> dict[str, Any]:
        """Its attributes, but for the optimizer."""
        return {name: value for name, value in vars(self).items() if name != "optimizer"}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """Goes on from what `state_dict()` gave."""
        vars(self).update(state_dict)


class _LRScheduler(LRScheduler):
    """The older name of the base class."""
