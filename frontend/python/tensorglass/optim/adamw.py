"""Adam with the weight decay of Loshchilov and Hutter."""

from typing import Any

from tensorglass._tensor import Tensor
from tensorglass.optim.adam import Adam
from tensorglass.optim.optimizer import ParamsT


class AdamW(Adam):
    """Adam, but weight decay shrinks the parameter directly, and stays out of the means."""

    def __init__(
        self,
        params: ParamsT,
        lr: float | Tensor = 1e-3,
        betas: tuple[float | Tensor, float | Tensor] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 1e-2,
        amsgrad: bool = False,
        *,
        maximize: bool = False,
        foreach: bool | None = None,
        capturable: bool = False,
        differentiable: bool = False,
        fused: bool | None = None,
    ) -> None:
        settings = lr, betas, eps, weight_decay, amsgrad
        ways: dict[str, Any] = {"foreach": foreach, "fused": fused, "capturable": capturable}
        ways |= {"maximize": maximize, "differentiable": differentiable}
        super().__init__(params, *settings, **ways, decoupled_weight_decay=True)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        for group in self.param_groups:  # Older files, and those from C++, do not say so.
            group["decoupled_weight_decay"] = True
