"""What the optimizers share that have no operator of their own, and are written as arithmetic."""

from collections.abc import Callable
from typing import Any

from tensorglass._tensor import Tensor
from tensorglass.optim._built_in import Group, Rule, States, Tensors, count_step, kept

State = dict[str, Any]


def settings_in(arguments: dict[str, Any]) -> Group:
    """The settings among the `locals()` of a constructor, each of whose arguments is one."""
    settings = {k: v for k, v in arguments.items() if k not in ("self", "params", "__class__")}
    betas = settings.get("betas", (0, 0))
    if len(betas) != 2 or not all(0 <= beta < 1 for beta in betas):
        raise ValueError(f"betas should be two numbers, at least 0 and below 1, not {betas}")
    return settings


def one_by_one(
    move: Callable[[Tensor, Tensor, State, Group, int], None],
    not_negative: tuple[str, ...],
    state_names: tuple[str, ...],
) -> Rule:
    """A rule that calls `move` for each parameter, whose state is counted and at first zeros."""

    def update(states: States, group: Group, params: Tensors, grads: Tensors) -> None:
        counts = count_step(states, params)
        for name in state_names:
            kept(states, name, params)
        for parameter, grad, count in zip(params, grads, counts, strict=True):
            grad = -grad if group["maximize"] else grad
            decay = group.get("weight_decay", 0)
            if decay and group.get("decoupled_weight_decay"):
                parameter.mul_(1 - float(group["lr"]) * decay)
            elif decay:
                grad = grad.add(parameter, alpha=decay)
            move(parameter, grad, states[parameter], group, int(count))

    return Rule(update, not_negative, state_names)


def update_moments(grad: Tensor, state: State, betas: tuple[float, float]) -> tuple[Any, Any]:
    """Adam's running means of the gradient and of its square, with `grad` taken in."""
    return (
        state["exp_avg"].lerp_(grad, 1 - betas[0]),
        state["exp_avg_sq"].lerp_(grad.square(), 1 - betas[1]),
    )
