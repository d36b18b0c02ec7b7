"""Schedules that move the rates between two values, along cosines or straight lines."""

import math
from collections.abc import Callable
from typing import Any

from tensorglass.optim.lr_scheduler._base import (
    LRScheduler,
    apply_rates,
    check_optimizer,
    current_rates,
    per_group,
    set_rates,
)
from tensorglass.optim.lr_scheduler._factors import saved_callable
from tensorglass.optim.optimizer import Optimizer

_PerGroup = float | list[float]


def _height(done: float) -> float:
    """Half a cosine, from 1 at the start to 0 when all is done."""
    return (1 + math.cos(math.pi * done)) / 2


def _keeps_momentum_in_betas(optimizer: Optimizer) -> bool:
    if not {"momentum", "betas"} & optimizer.defaults.keys():
        raise ValueError("this optimizer has no momentum to cycle; pass cycle_momentum=False")
    return "betas" in optimizer.defaults


def _set_momentum(group: dict[str, Any], momentum: float, in_betas: bool) -> None:
    if in_betas:
        group["betas"] = (momentum, *group["betas"][1:])
    else:
        group["momentum"] = momentum


class CosineAnnealingLR(LRScheduler):
    """Lowers each rate from its base rate to `eta_min` along half a cosine of `T_max` steps."""

    def __init__(
        self, optimizer: Optimizer, T_max: int, eta_min: float = 0.0, last_epoch: int = -1
    ) -> None:
        self.T_max = T_max
        self.eta_min = eta_min
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[Any]:
        """Each rate, scaled from where it is so that other schedules may act on it too."""
        rates, floor, step = current_rates(self), self.eta_min, self.last_epoch
        if self._is_initial:
            return rates
        if self._step_count == 1 and step > 0:
            return self._get_closed_form_lr()
        height = _height(step / self.T_max)
        if (step - 1) % (2 * self.T_max) == self.T_max:  # At the bottom there is nothing to scale.
            pairs = zip(rates, self.base_lrs, strict=False)
            return [rate + (base - floor) * height for rate, base in pairs]
        ratio = height / _height((step - 1) / self.T_max)
        return [floor + (rate - floor) * ratio for rate in rates]

    def _get_closed_form_lr(self) -> list[Any]:
        height = _height(self.last_epoch / self.T_max)
        return [self.eta_min + (base - self.eta_min) * height for base in self.base_lrs]


class CosineAnnealingWarmRestarts(LRScheduler):
    """Half a cosine of `T_0` steps, again and again, each `T_mult` times as long as the last."""

    def __init__(
        self,
        optimizer: Optimizer,
        T_0: int,
        T_mult: int = 1,
        eta_min: float = 0.0,
        last_epoch: int = -1,
    ) -> None:
        if not all(isinstance(number, int) and number >= 1 for number in (T_0, T_mult)):
            raise ValueError(f"T_0 and T_mult should be positive integers, not {T_0} and {T_mult}")
        self.T_0 = self.T_i = T_0
        self.T_mult = T_mult
        self.eta_min = eta_min
        self.T_cur: float = last_epoch
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[Any]:
        """The rates after `T_cur` of the `T_i` steps of this cosine."""
        height = _height(self.T_cur / self.T_i)
        return [self.eta_min + (base - self.eta_min) * height for base in self.base_lrs]

    def step(self, epoch: float | None = None) -> None:
        """Goes on by one step, or jumps to `epoch`, which may have a fraction."""
        if epoch is None:
            self.last_epoch += 1
            restarts, self.T_cur = divmod(self.T_cur + 1, self.T_i)
            self.T_i *= self.T_mult if restarts else 1
        elif 0 <= epoch < math.inf:
            self.last_epoch, self.T_i = math.floor(epoch), self.T_0
            self.T_cur = epoch % self.T_0 if self.T_mult == 1 else epoch
            while self.T_cur >= self.T_i:
                self.T_cur -= self.T_i
                self.T_i *= self.T_mult
        else:
            raise ValueError(f"epoch should be a finite number, 0 or more, not {epoch}")
        apply_rates(self, self.get_lr)


class OneCycleLR(LRScheduler):
    """Raises the rates to `max_lr`, and then lowers them far below where they began.

    Momentum goes the other way. Step it after every batch.
    """

    def __init__(
        self,
        optimizer: Optimizer,
        max_lr: _PerGroup,
        total_steps: int | None = None,
        epochs: int | None = None,
        steps_per_epoch: int | None = None,
        pct_start: float = 0.3,
        anneal_strategy: str = "cos",
        cycle_momentum: bool = True,
        base_momentum: _PerGroup = 0.85,
        max_momentum: _PerGroup = 0.95,
        div_factor: float = 25.0,
        final_div_factor: float = 1e4,
        three_phase: bool = False,
        last_epoch: int = -1,
    ) -> None:
        counts: list[Any] = [epochs, steps_per_epoch] if total_steps is None else [total_steps]
        if not all(isinstance(count, int) and count > 0 for count in counts):
            raise ValueError(
                "give total_steps, or epochs and steps_per_epoch, as positive integers"
            )
        if not 0 <= pct_start <= 1:
            raise ValueError(f"pct_start should be from 0 to 1, not {pct_start}")
        if anneal_strategy not in ("cos", "linear"):
            raise ValueError(f"anneal_strategy is 'cos' or 'linear', not {anneal_strategy!r}")
        self.total_steps = math.prod(counts)
        self._schedule_phases = self.__phases(float(pct_start * self.total_steps), three_phase)
        self._anneal_func_type = anneal_strategy
        self.cycle_momentum = cycle_momentum
        peaks = per_group("max_lr", max_lr, optimizer)
        highs = per_group("max_momentum", max_momentum, optimizer)
        lows = per_group("base_momentum", base_momentum, optimizer)
        if cycle_momentum:
            self.use_beta1 = _keeps_momentum_in_betas(optimizer)
        for i, group in enumerate(optimizer.param_groups if last_epoch == -1 else []):
            first = peaks[i] / div_factor
            group.update(initial_lr=first, max_lr=peaks[i], min_lr=first / final_div_factor)
            if cycle_momentum:
                group.update(max_momentum=highs[i], base_momentum=lows[i])
        super().__init__(optimizer, last_epoch)

    def __phases(self, rise: float, three_phase: bool) -> list[dict[str, Any]]:
        # Where each leg ends, and the keys under which a group holds its values there.
        corners = [(0.0, "initial_lr", "max_momentum"), (rise - 1, "max_lr", "base_momentum")]
        corners += [(2 * rise - 2, "initial_lr", "max_momentum")] * three_phase
        corners += [(self.total_steps - 1, "min_lr", "max_momentum")]
        names = ("end_step", "start_lr", "end_lr", "start_momentum", "end_momentum")
        return [
            dict(zip(names, (end[0], start[1], end[1], start[2], end[2]), strict=True))
            for start, end in zip(corners, corners[1:], strict=False)
        ]

    def get_lr(self) -> list[Any]:
        """The rates for this step. It also sets the momentum."""
        step, phases = self.last_epoch, self._schedule_phases
        if step > self.total_steps:
            raise ValueError(f"the cycle has {self.total_steps} steps, and this is step {step}")
        index = sum(step > phase["end_step"] for phase in phases[:-1])
        phase, start = phases[index], phases[index - 1]["end_step"] if index else 0
        length = phase["end_step"] - start
        done = (step - start) / length if length else 1
        left = _height(done) if self._anneal_func_type == "cos" else 1 - done

        def between(group: dict[str, Any], setting: str) -> Any:
            end = group[phase[f"end_{setting}"]]
            return end + (group[phase[f"start_{setting}"]] - end) * left

        for group in self.optimizer.param_groups if self.cycle_momentum else []:
            _set_momentum(group, between(group, "momentum"), self.use_beta1)
        return [between(group, "lr") for group in self.optimizer.param_groups]


class CyclicLR(LRScheduler):
    """Moves the rates up and down in straight lines, and momentum the other way."""

    def __init__(
        self,
        optimizer: Optimizer,
        base_lr: _PerGroup,
        max_lr: _PerGroup,
        step_size_up: int = 2000,
        step_size_down: int | None = None,
        mode: str = "triangular",
        gamma: float = 1.0,
        scale_fn: Callable[[float], float] | None = None,
        scale_mode: str = "cycle",
        cycle_momentum: bool = True,
        base_momentum: _PerGroup = 0.8,
        max_momentum: _PerGroup = 0.9,
        last_epoch: int = -1,
    ) -> None:
        check_optimizer(optimizer)
        if scale_fn is None:
            if mode not in ("triangular", "triangular2", "exp_range"):
                raise ValueError(
                    f"mode is 'triangular', 'triangular2' or 'exp_range', not {mode!r}"
                )
            scale_mode = "iterations" if mode == "exp_range" else "cycle"
        bases = per_group("base_lr", base_lr, optimizer)
        self.max_lrs = per_group("max_lr", max_lr, optimizer)
        down = step_size_up if step_size_down is None else step_size_down
        self.total_size = float(step_size_up + down)
        self.step_ratio = step_size_up / self.total_size
        self.mode = mode
        self.gamma = gamma
        self.scale_mode = scale_mode
        self._scale_fn_custom = scale_fn
        self.cycle_momentum = cycle_momentum
        if cycle_momentum:
            self.use_beta1 = _keeps_momentum_in_betas(optimizer)
            self.base_momentums = per_group("base_momentum", base_momentum, optimizer)
            self.max_momentums = per_group("max_momentum", max_momentum, optimizer)
        if last_epoch == -1:
            set_rates(optimizer, bases)
            for i, group in enumerate(optimizer.param_groups if cycle_momentum else []):
                group.update(
                    max_momentum=self.max_momentums[i], base_momentum=self.base_momentums[i]
                )
        super().__init__(optimizer, last_epoch)
        self.base_lrs = bases

    def scale_fn(self, x: float) -> float:
        """The height of the peaks, for the number of a cycle or of a step."""
        if self._scale_fn_custom is not None:
            return self._scale_fn_custom(x)
        if self.mode == "exp_range":
            return float(self.gamma**x)
        return float(0.5 ** (x - 1)) if self.mode == "triangular2" else 1.0

    def get_lr(self) -> list[Any]:
        """The rates for this step. It also sets the momentum."""
        cycles, done = divmod(self.last_epoch / self.total_size, 1)
        peak = self.step_ratio
        height = done / peak if done <= peak and peak > 0 else (1 - done) / (1 - peak)
        height *= self.scale_fn(int(cycles) + 1 if self.scale_mode == "cycle" else self.last_epoch)
        for i, group in enumerate(self.optimizer.param_groups if self.cycle_momentum else []):
            high, low = self.max_momentums[i], self.base_momentums[i]
            _set_momentum(group, high - (high - low) * height, self.use_beta1)
        pairs = zip(self.base_lrs, self.max_lrs, strict=True)
        return [low + (high - low) * height for low, high in pairs]

    def state_dict(self) -> dict[str, Any]:
        """Its attributes. Of `scale_fn`, only the attributes of a callable object are saved."""
        return super().state_dict() | {"_scale_fn_custom": saved_callable(self._scale_fn_custom)}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """Goes on from what `state_dict()` gave, with the function that it has now."""
        super().load_state_dict(state_dict | {"_scale_fn_custom": self._scale_fn_custom})
        if state_dict["_scale_fn_custom"] is not None:
            vars(self._scale_fn_custom).update(state_dict["_scale_fn_custom"])
