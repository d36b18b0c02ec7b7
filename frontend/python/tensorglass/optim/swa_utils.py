"""Averages of a model's weights over the steps of training, whether even or exponential."""

import copy
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from tensorglass._creation import tensor
from tensorglass._tensor import Tensor
from tensorglass.autograd import no_grad
from tensorglass.nn.modules.batchnorm import _BatchNorm
from tensorglass.nn.modules.module import Module
from tensorglass.optim.lr_scheduler._base import LRScheduler, per_group
from tensorglass.optim.optimizer import Optimizer

__all__ = [
    "SWALR",
    "AveragedModel",
    "get_ema_avg_fn",
    "get_ema_multi_avg_fn",
    "get_swa_avg_fn",
    "get_swa_multi_avg_fn",
    "update_bn",
]


class _Blend:
    """Moves an average towards a new value: by `1 - decay`, or with None by an equal share."""

    def __init__(self, decay: float | None) -> None:
        if decay is not None and not 0 <= decay <= 1:
            raise ValueError(f"decay should be from 0 to 1, not {decay}")
        self.decay = decay

    @no_grad()
    def one(self, average: Tensor, new: Tensor, count: Any) -> Any:
        share = 1 / (int(count) + 1) if self.decay is None else 1 - self.decay
        return average + (new - average) * share

    @no_grad()
    def many(self, averages: Sequence[Tensor], news: Sequence[Tensor], count: Any) -> None:
        for average, new in zip(averages, news, strict=True):
            average.copy_(self.one(average, new, count))


def get_swa_avg_fn() -> Callable[..., Any]:
    """An `avg_fn` in which all updates count equally."""
    return _Blend(None).one


def get_swa_multi_avg_fn() -> Callable[..., Any]:
    """A `multi_avg_fn` in which all updates count equally."""
    return _Blend(None).many


def get_ema_avg_fn(decay: float = 0.999) -> Callable[..., Any]:
    """An `avg_fn` that keeps `decay` of the old average."""
    return _Blend(decay).one


def get_ema_multi_avg_fn(decay: float = 0.999) -> Callable[..., Any]:
    """A `multi_avg_fn` that keeps `decay` of the old average."""
    return _Blend(decay).many


class AveragedModel(Module):
    """A copy of a model, in `module`, whose parameters are an average of the original's.

    `avg_fn(average, new, count)` returns the next average of one tensor, and `multi_avg_fn` updates
    lists of them in place. Buffers are averaged too with `use_buffers`, and otherwise copied.
    """

    def __init__(
        self,
        model: Module,
        device: Any = None,
        avg_fn: Callable[..., Any] | None = None,
        multi_avg_fn: Callable[..., Any] | None = None,
        use_buffers: bool = False,
    ) -> None:
        super().__init__()
        if avg_fn is not None and multi_avg_fn is not None:
            raise AssertionError("AveragedModel: give avg_fn or multi_avg_fn, not both")
        self.module = copy.deepcopy(model) if device is None else copy.deepcopy(model).to(device)
        self.register_buffer("n_averaged", tensor(0, device=device))
        self.avg_fn, self.multi_avg_fn, self.use_buffers = avg_fn, multi_avg_fn, use_buffers

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        return self.module(*args, **kwargs)

    @no_grad()
    def update_parameters(self, model: Module) -> None:
        """Takes the present weights of `model` into the average."""
        averaged: list[Any] = list(zip(self.module.parameters(), model.parameters(), strict=True))
        copied = list(zip(self.module.buffers(), model.buffers(), strict=True))
        if self.n_averaged == 0:
            averaged, copied = [], averaged + copied
        elif self.use_buffers:
            averaged, copied = averaged + copied, []
        averages = [average.detach() for average, _ in averaged]
        news = [new.detach().to(average.device) for average, new in averaged]
        if self.avg_fn is not None:
            copied += [
                (a, self.avg_fn(a, b, self.n_averaged)) for a, b in zip(averages, news, strict=True)
            ]
        elif averages:
            (self.multi_avg_fn or get_swa_multi_avg_fn())(averages, news, self.n_averaged)
        for own, value in copied:
            own.copy_(value)
        self.n_averaged.add_(1)


@no_grad()
def update_bn(loader: Iterable[Any], model: Module, device: Any = None) -> None:
    """Measures the statistics of each batch normalisation afresh, over one pass of `loader`."""
    norms = [(each, each.momentum) for each in model.modules() if isinstance(each, _BatchNorm)]
    if not norms:
        return
    was_training = model.training
    try:
        for norm, _ in norms:
            norm.reset_running_stats()
            norm.momentum = None
        model.train()
        for batch in loader:
            inputs = batch[0] if isinstance(batch, list | tuple) else batch
            model(inputs if device is None else inputs.to(device))
    finally:
        for norm, momentum in norms:
            norm.momentum = momentum
        model.train(was_training)


class SWALR(LRScheduler):
    """Leads each rate to `swa_lr` in `anneal_epochs` steps, along a "cos" or "linear" curve."""

    def __init__(
        self,
        optimizer: Optimizer,
        swa_lr: float | Sequence[float],
        anneal_epochs: int = 10,
        anneal_strategy: str = "cos",
        last_epoch: int = -1,
    ) -> None:
        if anneal_strategy not in ("cos", "linear"):
            raise ValueError(f"anneal_strategy is 'cos' or 'linear', not {anneal_strategy!r}")
        if not isinstance(anneal_epochs, int) or anneal_epochs < 0:
            raise ValueError(f"anneal_epochs should be a count, not {anneal_epochs}")
        rates = per_group("swa_lr", swa_lr, optimizer)
        for group, rate in zip(optimizer.param_groups, rates, strict=True):
            group["swa_lr"] = rate
        self._anneal_strategy, self.anneal_epochs = anneal_strategy, anneal_epochs
        super().__init__(optimizer, last_epoch)

    def __gap(self, steps: int) -> float:
        """How much of the way is left after so many steps."""
        done = min(max(steps, 0) / self.anneal_epochs, 1) if self.anneal_epochs else 1
        return (1 + math.cos(math.pi * done)) / 2 if self._anneal_strategy == "cos" else 1 - done

    def get_lr(self) -> list[Any]:
        before, now = self.__gap(self._step_count - 2), self.__gap(self._step_count - 1)
        kept = now / before if now else 0
        return [g["swa_lr"] + (g["lr"] - g["swa_lr"]) * kept for g in self.optimizer.param_groups]
