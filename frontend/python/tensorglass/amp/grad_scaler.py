"""Loss scaling, which keeps small float16 gradients from becoming zero."""

import functools
import operator
import warnings
from collections.abc import Iterable
from typing import Any

from tensorglass import _C, _types
from tensorglass._constants import float16, float32, int32
from tensorglass._tensor import Tensor
from tensorglass.amp.autocast_mode import _lacks_device
from tensorglass.autograd import no_grad

_ops = _C._functions


class GradScaler:
    """Multiplies the loss by a scale, and keeps that as large as it can be without overflow.

    Each iteration calls `scale(loss).backward()`, then `step(optimizer)`, then `update()`.
    """

    def __init__(
        self,
        device: str = "cuda",
        init_scale: float = 2.0**16,
        growth_factor: float = 2.0,
        backoff_factor: float = 0.5,
        growth_interval: int = 2000,
        enabled: bool = True,
    ) -> None:
        if enabled and device == "cuda" and _lacks_device(device):
            warnings.warn("there is no CUDA device, so this GradScaler does nothing", stacklevel=2)
            enabled = False
        if enabled and not growth_factor > 1 > backoff_factor:
            raise AssertionError(
                "growth_factor should be above 1 and backoff_factor below it, "
                f"not {growth_factor} and {backoff_factor}"
            )
        self._enabled = enabled
        self._growth_factor = growth_factor
        self._backoff_factor = backoff_factor
        self._growth_interval = growth_interval
        # These two move to the device of the first loss.
        self._scale: Tensor = _ops.full((), init_scale, dtype=float32)
        self._growth_tracker: Tensor = _ops.zeros((), dtype=int32)
        self._has_scaled = False
        # In this iteration, by optimizer's id: a flag from each device, and who has stepped.
        self._found_inf: dict[int, list[Tensor]] = {}
        self._stepped: set[int] = set()

    def scale(self, outputs: Any) -> Any:
        """A tensor, or each of several, times the scale."""
        if not self._enabled:
            return outputs
        if isinstance(outputs, Tensor):
            if not self._has_scaled:
                self._scale = self._scale.to(outputs.device)
                self._growth_tracker = self._growth_tracker.to(outputs.device)
                self._has_scaled = True
            return outputs * self._scale.to(outputs.device)
        if isinstance(outputs, str) or not isinstance(outputs, Iterable):
            raise ValueError(f"only tensors can be scaled, not a {type(outputs).__name__}")
        scaled = map(self.scale, outputs)
        return type(outputs)(scaled) if isinstance(outputs, list | tuple) else scaled

    def unscale_(self, optimizer: Any) -> None:
        """Divides the gradients by the scale, as clipping them calls for. Once in an iteration."""
        if not self._enabled:
            return
        if not self._has_scaled:
            raise AssertionError("no loss has been scaled; call scale(loss).backward() first")
        if id(optimizer) in self._found_inf:
            raise RuntimeError("these gradients have been unscaled already; call update() first")
        by_device: dict[_types.device, list[Tensor]] = {}
        for group in optimizer.param_groups:
            for grad in (p.grad for p in group["params"] if p.grad is not None):
                if grad.dtype is float16:
                    raise ValueError(
                        "float16 gradients would underflow again when they are unscaled; "
                        "keep the parameters in float32, and let autocast cast them"
                    )
                by_device.setdefault(grad.device, []).append(grad)
        inverse = self._scale.double().reciprocal().float()
        flags = []
        with no_grad():
            for device, grads in by_device.items():
                found = _ops.zeros((), dtype=float32, device=device)
                _ops._amp_foreach_non_finite_check_and_unscale_(grads, found, inverse.to(device))
                flags.append(found.to(self._scale.device))
        self._found_inf[id(optimizer)] = flags

    def step(self, optimizer: Any, *args: Any, **kwargs: Any) -> Any:
        """Unscales the gradients if nobody has, and steps unless one is infinite or NaN."""
        if not self._enabled:
            return optimizer.step(*args, **kwargs)
        if "closure" in kwargs:
            raise RuntimeError("a closure would make new gradients, which nothing would unscale")
        if id(optimizer) in self._stepped:
            raise RuntimeError("this optimizer has had its step already; call update() first")
        if id(optimizer) not in self._found_inf:
            self.unscale_(optimizer)
        flags = self._found_inf[id(optimizer)]
        if not flags:
            raise AssertionError("none of this optimizer's parameters has a gradient")
        self._stepped.add(id(optimizer))
        return None if any(flags) else optimizer.step(*args, **kwargs)

    def update(self, new_scale: float | Tensor | None = None) -> None:
        """Ends an iteration: adjusts the scale by what was found, or else sets it."""
        if not self._enabled:
            return
        if new_scale is not None:
            self._scale.fill_(float(new_scale))
        else:
            flags = [flag for found in self._found_inf.values() for flag in found]
            if not flags:
                raise AssertionError("update() should follow step()")
            _ops._amp_update_scale_(
                self._scale,
                self._growth_tracker,
                functools.reduce(operator.add, flags),
                self._growth_factor,
                self._backoff_factor,
                self._growth_interval,
            )
        self._found_inf.clear()
        self._stepped.clear()

    def is_enabled(self) -> bool:
        """Whether it does anything."""
        return self._enabled

    def get_scale(self) -> float:
        """The scale. This waits for the device."""
        return float(self._scale) if self._enabled else 1.0

    def get_growth_factor(self) -> float:
        """What the scale is multiplied by after a run of good steps."""
        return self._growth_factor

    def set_growth_factor(self, new_factor: float) -> None:
        """Changes the growth factor."""
        self._growth_factor = new_factor

    def get_backoff_factor(self) -> float:
        """What the scale is multiplied by after an overflow."""
        return self._backoff_factor

    def set_backoff_factor(self, new_factor: float) -> None:
        """Changes the backoff factor."""
        self._backoff_factor = new_factor

    def get_growth_interval(self) -> int:
        """How many good steps in a row make the scale grow."""
        return self._growth_interval

    def set_growth_interval(self, new_interval: int) -> None:
        """Changes the growth interval."""
        self._growth_interval = new_interval

    def state_dict(self) -> dict[str, Any]:
        """The scale and the settings, as plain numbers. It is empty if the scaler is off."""
        if not self._enabled:
            return {}
        return {
            "scale": self.get_scale(),
            "growth_factor": self._growth_factor,
            "backoff_factor": self._backoff_factor,
            "growth_interval": self._growth_interval,
            "_growth_tracker": int(self._growth_tracker),
        }

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """Goes on from what `state_dict()` gave."""
        if not self._enabled:
            return
        if not state_dict:
            raise RuntimeError("this state is empty, as that of a GradScaler that was off is")
        scale, growth, backoff, interval, good_steps = (state_dict[k] for k in self.state_dict())
        self._scale.fill_(scale)
        self._growth_tracker.fill_(good_steps)
        self._growth_factor, self._backoff_factor, self._growth_interval = growth, backoff, interval
