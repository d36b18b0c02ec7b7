"""The base of the optimizers that have no operator of their own, and are written as arithmetic."""

from typing import Any, ClassVar

from tensorglass._tensor import Tensor
from tensorglass.optim._built_in import BuiltInOptimizer, Group, Tensors

State = dict[str, Any]


class ComposedOptimizer(BuiltInOptimizer):
    """A subclass moves one parameter. It finds its state counted and, at first, full of zeros."""

    _not_negative: ClassVar[tuple[str, ...]] = ("lr", "eps", "weight_decay")

    def _take(self, arguments: dict[str, Any]) -> None:
        """The constructor, given the `locals()` of the subclass's: each argument is a setting."""
        settings = {k: v for k, v in arguments.items() if k not in ("self", "params", "__class__")}
        betas = settings.get("betas", (0, 0))
        if len(betas) != 2 or not all(0 <= beta < 1 for beta in betas):
            raise ValueError(f"betas should be two numbers, at least 0 and below 1, not {betas}")
        super().__init__(arguments["params"], settings)

    def _update(self, group: Group, params: Tensors, grads: Tensors) -> None:
        counts = self._count_step(params)
        for name in self._state_names:
            self._kept(name, params)
        for parameter, grad, count in zip(params, grads, counts, strict=True):
            grad = -grad if group["maximize"] else grad
            decay = group.get("weight_decay", 0)
            if decay and group.get("decoupled_weight_decay"):
                parameter.mul_(1 - float(group["lr"]) * decay)
            elif decay:
                grad = grad.add(parameter, alpha=decay)
            self._move(parameter, grad, self.state[parameter], group, int(count))

    def _move(self, parameter: Tensor, grad: Tensor, state: State, group: Group, step: int) -> None:
        raise NotImplementedError


def update_moments(grad: Tensor, state: State, betas: tuple[float, float]) -> tuple[Any, Any]:
    """Adam's running means of the gradient and of its square, with `grad` taken in."""
    return (
        state["exp_avg"].lerp_(grad, 1 - betas[0]),
        state["exp_avg_sq"].lerp_(grad.square(), 1 - betas[1]),
    )
