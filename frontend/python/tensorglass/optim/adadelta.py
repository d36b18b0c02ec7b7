"""Adadelta, of Zeiler."""

from tensorglass._tensor import Tensor
from tensorglass.optim._built_in import BuiltInOptimizer, Group, Tensors, ops
from tensorglass.optim.optimizer import ParamsT


class Adadelta(BuiltInOptimizer):
    """Scales each gradient by the size of recent steps over the size of recent gradients."""

    _not_negative = ("lr", "rho", "eps", "weight_decay")
    _state_names = ("square_avg", "acc_delta")

    def __init__(
        self,
        params: ParamsT,
        lr: float | Tensor = 1.0,
        rho: float = 0.9,
        eps: float = 1e-6,
        weight_decay: float = 0,
        foreach: bool | None = None,
        *,
        capturable: bool = False,
        maximize: bool = False,
        differentiable: bool = False,
    ) -> None:
        if rho > 1:
            raise ValueError(f"rho should be at most 1, not {rho}")
        settings = {"lr": lr, "rho": rho, "eps": eps, "weight_decay": weight_decay}
        super().__init__(
            params,
            settings,
            maximize=maximize,
            capturable=capturable,
            foreach=foreach,
            differentiable=differentiable,
        )

    def _update(self, group: Group, params: Tensors, grads: Tensors) -> None:
        self._count_step(params)
        ops._fused_adadelta_(
            params,
            grads,
            self._kept("square_avg", params),
            self._kept("acc_delta", params),
            lr=float(group["lr"]),
            rho=float(group["rho"]),
            eps=float(group["eps"]),
            weight_decay=float(group["weight_decay"]),
            maximize=bool(group["maximize"]),
        )
