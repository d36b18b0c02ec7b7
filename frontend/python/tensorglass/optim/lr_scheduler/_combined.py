"""Schedules that are made of others."""

import bisect
from collections.abc import Sequence
from typing import Any

from tensorglass.optim.lr_scheduler._base import (
    LRScheduler,
    current_rates,
    set_rates,
    snapshot,
)
from tensorglass.optim.lr_scheduler._plateau import ReduceLROnPlateau
from tensorglass.optim.optimizer import Optimizer


class _Combined(LRScheduler):
    def __init__(self, schedulers: Sequence[LRScheduler], optimizer: Optimizer | None) -> None:
        if not schedulers:
            raise ValueError(f"{type(self).__name__} needs at least one schedule")
        self._schedulers = list(schedulers)
        for index, part in enumerate(self._schedulers):
            if not isinstance(part, LRScheduler):
                raise TypeError(f"item {index} is a {type(part).__name__}, and not a schedule")
            if isinstance(part, ReduceLROnPlateau):
                raise ValueError("ReduceLROnPlateau needs a measure, so it must be stepped alone")
            optimizer = part.optimizer if optimizer is None else optimizer
            if part.optimizer is not optimizer:
                raise ValueError(f"schedule {index} belongs to another optimizer")
        self.optimizer = self._schedulers[0].optimizer

    def state_dict(self) -> dict[str, Any]:
        """Its attributes, and the state of each part."""
        return super().state_dict() | {"_schedulers": [s.state_dict() for s in self._schedulers]}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """Goes on from what `state_dict()` gave."""
        saved = state_dict["_schedulers"]
        if len(saved) != len(self._schedulers):
            raise ValueError(f"{len(saved)} schedules were saved, not {len(self._schedulers)}")
        super().load_state_dict(state_dict | {"_schedulers": self._schedulers})
        for part, state in zip(self._schedulers, saved, strict=True):
            part.load_state_dict(state)


class ChainedScheduler(_Combined):
    """Steps each of several schedules at every step."""

    def __init__(
        self, schedulers: Sequence[LRScheduler], optimizer: Optimizer | None = None
    ) -> None:
        super().__init__(schedulers, optimizer)
        self._last_lr = current_rates(self)

    def step(self) -> None:  # type: ignore[override]
        """Steps each part in turn."""
        for part in self._schedulers:
            part.step()
        self._last_lr = current_rates(self)

    def _update_lr(self, epoch: int | None = None) -> None:
        # It is starting, as a part of a SequentialLR.
        set_rates(self.optimizer, (snapshot(g["initial_lr"]) for g in self.optimizer.param_groups))
        self._initial_step()

    def _initial_step(self) -> None:
        for part in self._schedulers:
            part._initial_step()
        self._last_lr = current_rates(self)


def _take_back_first_step(schedule: LRScheduler) -> None:
    if isinstance(schedule, _Combined):
        for part in schedule._schedulers:
            _take_back_first_step(part)
    else:
        schedule.last_epoch -= 1


class SequentialLR(_Combined):
    """Follows one schedule after another, and changes to the next at each milestone."""

    def __init__(
        self,
        optimizer: Optimizer,
        schedulers: Sequence[LRScheduler],
        milestones: Sequence[int],
        last_epoch: int = -1,
    ) -> None:
        super().__init__(schedulers, optimizer)
        if len(milestones) != len(schedulers) - 1:
            raise ValueError(
                f"{len(schedulers)} schedules need {len(schedulers) - 1} milestones between them, "
                f"not {len(milestones)}"
            )
        self._milestones = list(milestones)
        self.last_epoch = last_epoch + 1
        # Each part took its step 0 when it was made, and only the first one's should count.
        set_rates(optimizer, (snapshot(group["initial_lr"]) for group in optimizer.param_groups))
        _take_back_first_step(self)
        self._initial_step()

    def _initial_step(self) -> None:
        self._schedulers[0]._initial_step()
        self._last_lr = current_rates(self)

    def step(self) -> None:  # type: ignore[override]
        """Steps the part whose turn it is."""
        self._update_lr(None)

    def _update_lr(self, epoch: int | None = None) -> None:
        self.last_epoch = self.last_epoch + 1 if epoch is None else epoch
        part = self._schedulers[bisect.bisect_right(self._milestones, self.last_epoch)]
        if epoch is not None or self.last_epoch in self._milestones:
            part._update_lr(0)
        else:
            part.step()
        self._last_lr = current_rates(self)
