"""What our own optimizers share. Each names its state, and updates a group at a time."""

from collections.abc import Callable
from typing import Any, ClassVar

from tensorglass import _C
from tensorglass._constants import float32, float64
from tensorglass._tensor import Tensor
from tensorglass.autograd import enable_grad, no_grad
from tensorglass.optim.optimizer import Optimizer, ParamsT

Group = dict[str, Any]
Tensors = list[Tensor]
ops = _C._functions

# Settings that are off unless they are given. Older files, and those from C++, lack some.
_FLAGS = ["maximize", "foreach", "capturable", "differentiable", "fused", "decoupled_weight_decay"]
_FLAGS += ["amsgrad", "nesterov", "centered"]


class BuiltInOptimizer(Optimizer):
    """There is one way to take a step, whatever `foreach` and `fused` say."""

    #: The settings that may not be negative.
    _not_negative: ClassVar[tuple[str, ...]] = ()
    #: The tensors that it may keep for a parameter, all with the parameter's shape.
    _state_names: ClassVar[tuple[str, ...]] = ()

    def __init__(self, params: ParamsT, settings: Group, **switches: Any) -> None:
        defaults = settings | switches
        if isinstance(defaults["lr"], Tensor) and defaults["lr"].numel() != 1:
            raise ValueError(f"lr should be one number, not {defaults['lr'].numel()}")
        for name in self._not_negative:
            if not defaults[name] >= 0:
                raise ValueError(f"{name} should be 0 or more, not {defaults[name]}")
        if defaults.get("fused") and defaults["foreach"]:
            raise RuntimeError("`fused` and `foreach` are two ways to take a step; ask for one")
        if defaults["differentiable"]:
            raise NotImplementedError("TensorGlass cannot differentiate an optimizer's step")
        super().__init__(params, defaults)

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Moves each parameter that has a gradient. Calls `closure` first, and returns its loss."""
        loss = None
        if closure is not None:
            with enable_grad():
                loss = closure()
        with no_grad():
            for group in self.param_groups:
                if params := [p for p in group["params"] if p.grad is not None]:
                    self._update(group, params, [p.grad for p in params])
        return loss

    def _update(self, group: Group, params: Tensors, grads: Tensors) -> None:
        raise NotImplementedError

    def _kept(self, name: str, params: Tensors, initial: float = 0) -> Tensors:
        """The state tensor `name` of each parameter, which is made when it is first asked for."""
        states = [self.state[parameter] for parameter in params]
        for parameter, state in zip(params, states, strict=True):
            if name not in state:
                state[name] = ops.full_like(parameter, initial)
        return [state[name] for state in states]

    def _count_step(self, params: Tensors) -> Tensors:
        """Adds one to each parameter's count of steps, and returns the counts."""
        counts = []
        for parameter in params:
            state = self.state[parameter]
            if not isinstance(count := state.get("step", 0), Tensor):
                count = state["step"] = new_count(count)
            counts.append(count.add_(1))
        return counts

    def _check_loaded(self, groups: list[Group], state: dict[Tensor, Any]) -> None:
        needed = [*self._not_negative, *({"betas", "dampening"} & self.defaults.keys())]
        for group in groups:
            for name in _FLAGS:
                if name in self.defaults:
                    group.setdefault(name, None if name in ("foreach", "fused") else False)
            if lacking := [name for name in needed if name not in group]:
                raise ValueError(
                    f"the saved settings lack {lacking}; are they another optimizer's?"
                )
            for parameter in group["params"]:
                for name in self._state_names:
                    saved = state.get(parameter, {}).get(name)
                    if saved is not None and saved.shape != parameter.shape:
                        raise ValueError(
                            f"the saved {name} has shape {tuple(saved.shape)}, "
                            f"but its parameter has shape {tuple(parameter.shape)}"
                        )


def new_count(steps: float = 0) -> Tensor:
    """A count of steps, as PyTorch keeps it."""
    dtype = float64 if _C.get_default_dtype() is float64 else float32
    count: Tensor = ops.full((), steps, dtype=dtype, device="cpu")
    return count
