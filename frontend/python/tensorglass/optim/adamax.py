"""Adamax, of Kingma and Ba."""

from tensorglass._tensor import Tensor
from tensorglass.optim._built_in import Group
from tensorglass.optim._composed import ComposedOptimizer, State
from tensorglass.optim.optimizer import ParamsT


class Adamax(ComposedOptimizer):
    """Moves each element by its mean gradient over its largest recent one."""

    _state_names = ("exp_avg", "exp_inf")

    def __init__(
        self,
        params: ParamsT,
        lr: float | Tensor = 2e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        foreach: bool | None = None,
        *,
        maximize: bool = False,
        differentiable: bool = False,
        capturable: bool = False,
    ) -> None:
        self._take(locals())

    def _move(self, parameter: Tensor, grad: Tensor, state: State, group: Group, step: int) -> None:
        first, second = group["betas"]
        mean = state["exp_avg"].lerp_(grad, 1 - first)
        peak = state["exp_inf"].mul_(second).clamp_min_(grad.abs() + group["eps"])
        parameter.addcdiv_(mean, peak, value=-float(group["lr"]) / (1 - first**step))
