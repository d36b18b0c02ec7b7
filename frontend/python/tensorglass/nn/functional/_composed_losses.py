"""The losses that have no operator: each is a line or two of pointwise arithmetic."""

import math
from collections.abc import Callable

from tensorglass._tensor import Tensor
from tensorglass.nn.functional._losses import _MEAN, _NONE, _reduction
from tensorglass.nn.functional._operators import functions, nn

__all__ = [
    "cosine_embedding_loss",
    "gaussian_nll_loss",
    "hinge_embedding_loss",
    "margin_ranking_loss",
    "multi_margin_loss",
    "multilabel_margin_loss",
    "multilabel_soft_margin_loss",
    "poisson_nll_loss",
    "soft_margin_loss",
    "triplet_margin_loss",
    "triplet_margin_with_distance_loss",
]


def _reduced(losses: Tensor, how: int) -> Tensor:
    if how == _NONE:
        return losses
    return functions.mean(losses) if how == _MEAN else functions.sum(losses)


def _check_ranks(name: str, *tensors: Tensor) -> None:
    if len({tensor.dim() for tensor in tensors}) > 1:
        sizes = [list(tensor.shape) for tensor in tensors]
        raise RuntimeError(f"{name}: the sizes {sizes} should have one number of dimensions")


def margin_ranking_loss(
    input1: Tensor,
    input2: Tensor,
    target: Tensor,
    margin: float = 0,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """How far `input1` is from leading by `margin` where the target is 1, or `input2` where -1."""
    _check_ranks("margin_ranking_loss", input1, input2, target)
    losses = (margin - target * (input1 - input2)).clamp_min(0)
    return _reduced(losses, _reduction(reduction, size_average, reduce))


def hinge_embedding_loss(
    input: Tensor,
    target: Tensor,
    margin: float = 1.0,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """A distance itself where the target is 1, and how far it is below `margin` where -1."""
    losses = input.where(target != -1, 0) + (margin - input).clamp_min(0).where(target != 1, 0)
    return _reduced(losses, _reduction(reduction, size_average, reduce))


def cosine_embedding_loss(
    input1: Tensor,
    input2: Tensor,
    target: Tensor,
    margin: float = 0,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """How far the cosine is below 1 where the target is 1, and above `margin` where it is -1."""
    if target.dim() > 1 or not input1.dim() == input2.dim() == target.dim() + 1:
        raise RuntimeError(
            f"cosine_embedding_loss: a target with sizes {list(target.shape)} does not label "
            f"the rows of {list(input1.shape)} and {list(input2.shape)}"
        )
    cosine = functions.cosine_similarity(input1, input2, -1, 1e-6)
    losses = (1 - cosine).where(target == 1, (cosine - margin).clamp_min(0) * (target == -1))
    return _reduced(losses, _reduction(reduction, size_average, reduce))


def soft_margin_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """The logistic loss, for targets of 1 and -1."""
    losses = -nn.log_sigmoid(input * target.expand_as(input))
    return _reduced(losses, _reduction(reduction, size_average, reduce))


def multi_margin_loss(
    input: Tensor,
    target: Tensor,
    p: int = 1,
    margin: float = 1.0,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """How far the right class is from leading each other by `margin`, to the power `p`."""
    if p not in (1, 2) or (weight is not None and weight.shape != input.shape[-1:]):
        raise ValueError("multi_margin_loss: p is 1 or 2, and any weight has one for each class")
    if (
        input.dim() not in (1, 2)
        or target.dim() > 1
        or target.numel() != math.prod(input.shape[:-1])
    ):
        raise RuntimeError(
            f"multi_margin_loss: scores with sizes {list(input.shape)} do not fit classes with "
            f"sizes {list(target.shape)}"
        )
    scores, right = input.reshape(-1, input.size(-1)), target.reshape(-1, 1)
    gaps = (margin - scores.gather(1, right) + scores).relu().scatter(1, right, 0)
    losses = gaps.pow(p).mean(1).view(target.shape)
    how = _reduction(reduction, size_average, reduce)
    return _reduced(losses if weight is None else losses * weight[target], how)


def multilabel_margin_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """How far each right class is from leading each wrong one by 1. A -1 ends a list of classes."""
    if input.dim() not in (1, 2) or target.shape != input.shape:
        raise RuntimeError(
            f"multilabel_margin_loss: sizes {list(input.shape)} and {list(target.shape)} should be "
            "those of one vector or matrix"
        )
    is_listed = (target < 0).cumsum(-1) == 0
    right = target * is_listed
    is_wrong = functions.zeros_like(right).scatter_add(-1, right, is_listed.long()) == 0
    gaps = (1 - input.gather(-1, right).unsqueeze(-1) + input.unsqueeze(-2)).relu()
    losses = gaps.where(is_listed.unsqueeze(-1) & is_wrong.unsqueeze(-2), 0).sum(-2).mean(-1)
    return _reduced(losses, _reduction(reduction, size_average, reduce))


def multilabel_soft_margin_loss(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """The binary cross entropy of scores, averaged over the labels in the last dimension."""
    each = functions.binary_cross_entropy_with_logits(input, target.to(input), weight, None, _NONE)
    return _reduced(each.mean(-1), _reduction(reduction, size_average, reduce))


def poisson_nll_loss(
    input: Tensor,
    target: Tensor,
    log_input: bool = True,
    full: bool = False,
    size_average: bool | None = None,
    eps: float = 1e-8,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """The negated log-likelihood of counts. `full` adds Stirling's estimate of `log(target!)`."""
    rate, log_rate = (input.exp(), input) if log_input else (input, (input + eps).log())
    losses = rate - target * log_rate
    if full:
        stirling = (target + 0.5) * target.log() - target + math.log(2 * math.pi) / 2
        losses = losses + stirling.where(target > 1, 0)
    return _reduced(losses, _reduction(reduction, size_average, reduce))


def gaussian_nll_loss(
    input: Tensor,
    target: Tensor,
    var: Tensor | float,
    full: bool = False,
    eps: float = 1e-6,
    reduction: str = "mean",
) -> Tensor:
    """The negated log-likelihood under normal distributions. `full` adds the constant term."""
    variance = var if isinstance(var, Tensor) else functions.full_like(input, var)
    if variance.shape == input.shape[:-1]:
        variance = variance.unsqueeze(-1)
    pairs = zip(variance.shape, input.shape, strict=False)
    if variance.dim() != input.dim() or any(own not in (1, size) for own, size in pairs):
        raise ValueError(
            f"gaussian_nll_loss: var has sizes {list(variance.shape)}, "
            f"which do not fit the input's, {list(input.shape)}"
        )
    if (variance < 0).any():
        raise ValueError("gaussian_nll_loss: a variance cannot be negative")
    # The floor changes the value, and the gradient passes as if it were not there.
    variance = variance.clone()
    variance.detach().clamp_min_(eps)
    losses = (variance.log() + (input - target) ** 2 / variance) / 2
    return _reduced(losses + math.log(2 * math.pi) / 2 if full else losses, _reduction(reduction))


def triplet_margin_with_distance_loss(
    anchor: Tensor,
    positive: Tensor,
    negative: Tensor,
    *,
    distance_function: Callable[[Tensor, Tensor], Tensor] | None = None,
    margin: float = 1.0,
    swap: bool = False,
    reduction: str = "mean",
) -> Tensor:
    """How far `negative` is from being `margin` further from the anchor than `positive` is.

    With `swap`, its distance from `positive` counts if that is less.
    """
    if margin <= 0:
        raise ValueError(f"a triplet loss needs a positive margin, not {margin}")
    _check_ranks("a triplet loss", anchor, positive, negative)
    distance = distance_function or functions.pairwise_distance
    near, far = distance(anchor, positive), distance(anchor, negative)
    if swap:
        far = far.minimum(distance(positive, negative))
    return _reduced((margin + near - far).clamp_min(0), _reduction(reduction))


def triplet_margin_loss(
    anchor: Tensor,
    positive: Tensor,
    negative: Tensor,
    margin: float = 1.0,
    p: float = 2,
    eps: float = 1e-6,
    swap: bool = False,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """`triplet_margin_with_distance_loss`, by the `p`-norm."""
    losses = triplet_margin_with_distance_loss(
        anchor,
        positive,
        negative,
        distance_function=lambda a, b: functions.pairwise_distance(a, b, p, eps),
        margin=margin,
        swap=swap,
        reduction="none",
    )
    return _reduced(losses, _reduction(reduction, size_average, reduce))
