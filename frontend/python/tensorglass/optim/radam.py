"""Rectified Adam, of Liu and others."""

from tensorglass._tensor import Tensor
from tensorglass.optim._built_in import BuiltInOptimizer, Group
from tensorglass.optim._composed import State, one_by_one, settings_in, update_moments
from tensorglass.optim.optimizer import ParamsT


def _move(parameter: Tensor, grad: Tensor, state: State, group: Group, step: int) -> None:
    first, second = group["betas"]
    mean, square = update_moments(grad, state, group["betas"])
    rate, weight = float(group["lr"]) / (1 - first**step), 1 - second**step
    # How many samples the mean square is worth: in the long run, and now.
    limit = (1 + second) / (1 - second)
    worth = limit - 2 * step * (1 - weight) / weight
    if worth <= 5:
        parameter.sub_(mean, alpha=rate)
        return
    trust_now, trust_at_last = ((n - 4) * (n - 2) / n for n in (worth, limit))
    rate *= (weight * trust_now / trust_at_last) ** 0.5
    parameter.addcdiv_(mean, square.sqrt().add_(group["eps"]), value=-rate)


_RULE = one_by_one(
    _move, not_negative=("lr", "eps", "weight_decay"), state_names=("exp_avg", "exp_avg_sq")
)


class RAdam(BuiltInOptimizer, rule=_RULE):
    """Adam that trusts its mean square only as far as the steps so far allow."""

    def __init__(
        self,
        params: ParamsT,
        lr: float | Tensor = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        decoupled_weight_decay: bool = False,
        *,
        foreach: bool | None = None,
        maximize: bool = False,
        capturable: bool = False,
        differentiable: bool = False,
    ) -> None:
        super().__init__(params, settings_in(locals()))
