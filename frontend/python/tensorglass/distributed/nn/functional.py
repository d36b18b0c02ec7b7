"""Collectives that return their results, and whose backward is a collective too.

The gradient is that of the sum of all the ranks' losses, so every rank must run backward.
"""

from collections.abc import Callable, Sequence
from typing import Any

import tensorglass as torch
from tensorglass import distributed as dist
from tensorglass._tensor import Tensor
from tensorglass.autograd.function import Function

__all__ = ["all_gather", "all_reduce", "broadcast", "reduce_scatter"]

_Map = Callable[[Tensor], Tensor]


class _Linear(Function):
    """A linear map over the ranks, whose derivative is its transpose."""

    @staticmethod
    def forward(ctx: Any, tensor: Tensor, map: _Map, transposed: _Map) -> Any:
        ctx.maps = transposed, map
        return map(tensor.contiguous())

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Any:
        return _Linear.apply(grad, *ctx.maps), None, None


def _check_linear(op: Any) -> None:
    if op not in (dist.ReduceOp.SUM, dist.ReduceOp.AVG):
        raise NotImplementedError(f"TensorGlass differentiates a sum or a mean of ranks, not {op}")


def _gather_and_scatter(group: Any) -> tuple[_Map, _Map]:
    def gather(own: Tensor) -> Tensor:
        stacked: Tensor = own.new_empty((dist.get_world_size(group), *own.shape))
        dist.all_gather_into_tensor(stacked.view(-1), own.view(-1), group)
        return stacked

    def scatter(stacked: Tensor) -> Tensor:
        own: Tensor = stacked.new_empty(stacked.shape[1:])
        dist.reduce_scatter_tensor(own.view(-1), stacked.view(-1), group=group)
        return own

    return gather, scatter


def all_gather(tensor: Tensor, group: Any = None) -> tuple[Tensor, ...]:
    """Every rank's tensor."""
    return tuple(_Linear.apply(tensor, *_gather_and_scatter(group)).unbind(0))


def reduce_scatter(
    output: Tensor, input_list: Sequence[Tensor], op: Any = dist.ReduceOp.SUM, group: Any = None
) -> Tensor:
    """The sum of the tensors that the ranks have for this one. It is also written to `output`."""
    _check_linear(op)
    result: Tensor = _Linear.apply(torch.stack(list(input_list)), *_gather_and_scatter(group)[::-1])
    if op == dist.ReduceOp.AVG:
        result = result / dist.get_world_size(group)
    output.detach().copy_(result.detach())
    return result


def all_reduce(tensor: Tensor, op: Any = dist.ReduceOp.SUM, group: Any = None) -> Tensor:
    """The ranks' tensors, combined."""
    if tensor.requires_grad and torch.is_grad_enabled():
        _check_linear(op)

    def combine(own: Tensor) -> Tensor:
        dist.all_reduce(total := own.clone(), op, group)
        return total  # type: ignore[no-any-return]

    result: Tensor = _Linear.apply(tensor, combine, combine)
    return result


def broadcast(tensor: Tensor, src: int, group: Any = None) -> Tensor:
    """The tensor of the rank `src`."""

    def spread(own: Tensor) -> Tensor:
        dist.broadcast(copy := own.clone(), src, group)
        return copy  # type: ignore[no-any-return]

    def collect(own: Tensor) -> Any:
        dist.reduce(total := own.clone(), src, group=group)
        return total if dist.get_rank() == src else total.zero_()

    result: Tensor = _Linear.apply(tensor, spread, collect)
    return result
