"""Stochastic gradient descent, with momentum."""

from tensorglass._tensor import Tensor
from tensorglass.optim._built_in import (
    BuiltInOptimizer,
    Group,
    Rule,
    States,
    Tensors,
    ops,
)
from tensorglass.optim.optimizer import ParamsT


def _update(states: States, group: Group, params: Tensors, grads: Tensors) -> None:
    def move(moved: Tensors, slopes: Tensors, velocities: Tensors, is_first: bool) -> None:
        ops._fused_sgd_(
            moved,
            slopes,
            velocities,
            weight_decay=float(group["weight_decay"]),
            momentum=float(group["momentum"]),
            lr=float(group["lr"]),
            dampening=float(group["dampening"]),
            nesterov=bool(group["nesterov"]),
            maximize=bool(group["maximize"]),
            is_first_step=is_first,
        )

    if group["momentum"] == 0:
        move(params, grads, [], False)
        return

    # A velocity starts as the first gradient, which parameters may get at different steps.
    under_way, slopes, velocities = [], [], []
    for parameter, grad in zip(params, grads, strict=True):
        state = states[parameter]
        if (velocity := state.get("momentum_buffer")) is None:
            velocity = ops.zeros_like(parameter)
            move([parameter], [grad], [velocity], True)
            state["momentum_buffer"] = velocity
        else:
            under_way.append(parameter)
            slopes.append(grad)
            velocities.append(velocity)
    if under_way:
        move(under_way, slopes, velocities, False)


_RULE = Rule(
    _update, not_negative=("lr", "momentum", "weight_decay"), state_names=("momentum_buffer",)
)


class SGD(BuiltInOptimizer, rule=_RULE):
    """Moves each parameter against its gradient."""

    def __init__(
        self,
        params: ParamsT,
        lr: float | Tensor = 1e-3,
        momentum: float = 0,
        dampening: float = 0,
        weight_decay: float = 0,
        nesterov: bool = False,
        *,
        maximize: bool = False,
        foreach: bool | None = None,
        differentiable: bool = False,
        fused: bool | None = None,
    ) -> None:
        if nesterov and (momentum <= 0 or dampening != 0):
            raise ValueError("Nesterov's method needs some momentum and no dampening")
        settings = {
            "lr": lr,
            "momentum": momentum,
            "dampening": dampening,
            "weight_decay": weight_decay,
        }
        super().__init__(
            params,
            settings,
            nesterov=nesterov,
            maximize=maximize,
            foreach=foreach,
            differentiable=differentiable,
            fused=fused,
        )
