"""Runs an operator on DTensors.

What an optimizer does to a parameter is elementwise, and runs on the shards with no message. A
reduction to one number sends one number. Any other operator gathers its operands, runs whole on
every rank, and gives a replicated result. That is always right, and may be slow.
"""

from collections.abc import Callable
from typing import Any

import tensorglass as torch
from tensorglass import _C
from tensorglass import distributed as dist
from tensorglass._ops import Tag
from tensorglass._tensor import Tensor
from tensorglass.distributed.tensor import _reductions
from tensorglass.distributed.tensor._spec import REPLICATE, Spec, part_of, placed, whole_of
from tensorglass.distributed.tensor.placement_types import Shard
from tensorglass.utils._python_dispatch import return_and_correct_aliasing

# The result is placed as the one operand is, whatever the placement.
_KEEP_PLACEMENT = {"detach", "alias", "clone", "_to_copy", "_conj", "_neg_view"}
# These are elementwise too, and have no tag that says so.
_ELEMENTWISE = {"copy_", "fill_", "zero_", "where", "floor_divide", "floor_divide_"}
_ELEMENTWISE |= {"empty_like", "full_like", "ones_like", "zeros_like"}
# Each rank draws the whole tensor and keeps its part. With equal seeds, shards that were drawn
# apart would all be the same; this way they are what one process would have drawn.
_DRAWS = {"uniform_", "normal_", "random_", "bernoulli_", "exponential_", "cauchy_", "geometric_"}
_DRAWS |= {"log_normal_", "rand_like", "randn_like", "randint_like"}
_RESHAPE_IN_PLACE = {"as_strided_", "resize_", "set_", "squeeze_", "t_", "transpose_", "unsqueeze_"}


class Origin:
    """Keeps a gathered copy equal to its DTensor, so that views of the copy act as views of that.

    `weight[0].zero_()` must reach the rank that holds the row.
    """

    def __init__(self, base: Any, whole: Tensor) -> None:
        self.base, self.whole, self._version = base, whole, base._version

    def refresh(self, will_write: bool) -> None:
        if will_write or self._version != self.base._version:
            self.whole.copy_(whole_of(self.base._local_tensor, self.base._spec))
            self._version = self.base._version

    def write_back(self) -> None:
        self.base._local_tensor.copy_(part_of(self.whole, self.base._spec))


def _is_spread(value: Any) -> bool:
    return isinstance(value, Tensor) and hasattr(value, "_spec")


def _items(values: Any) -> list[Any]:
    return [item for each in values for item in (each if isinstance(each, list) else [each])]


def _call(func: Any, args: Any, kwargs: Any, unwrap: Callable[[Any], Tensor]) -> Any:
    """Calls `func` with `unwrap` of each DTensor."""

    def plain(value: Any) -> Any:
        if isinstance(value, list):
            return [unwrap(item) if _is_spread(item) else item for item in value]
        return unwrap(value) if _is_spread(value) else value

    return func(*map(plain, args), **{name: plain(value) for name, value in kwargs.items()})


def _local(tensor: Any) -> Tensor:
    return tensor._local_tensor  # type: ignore[no-any-return]


def dispatch(func: Any, args: Any, kwargs: Any) -> Any:
    """`DTensor.__torch_dispatch__`."""
    # In inference mode, composites get this far.
    if (result := func.decompose(*args, **kwargs)) is not NotImplemented:
        return result
    name, schema = func._opname, func._schema
    tensors = [each for each in _items((*args, *kwargs.values())) if isinstance(each, Tensor)]
    spread: list[Any] = [each for each in tensors if _is_spread(each)]
    written: list[Any] = []
    if schema.is_mutable:
        pairs = zip(schema.arguments, schema.bind(args, kwargs), strict=True)
        written = _items(value for argument, value in pairs if argument.is_write)
    if name in _RESHAPE_IN_PLACE:
        raise NotImplementedError(f"{func}: a DTensor cannot change its shape in place")
    if any(each._spec.mesh != spread[0]._spec.mesh for each in spread):
        raise RuntimeError(f"{func}: the DTensors are on different meshes")
    if name.startswith(("_fused_", "_amp_foreach_")):
        return _on_lists(func, args, kwargs, spread[0]._spec)
    if any(t.numel() != 1 and not any(t is w for w in written) for t in _plain(tensors)):
        raise RuntimeError(
            f"{func} was given both a DTensor and a plain tensor; make the one with "
            "distribute_tensor(), or the other with full_tensor() or to_local()"
        )

    changed = {each._origin for each in written if _is_spread(each)} - {None}
    for origin in dict.fromkeys(each._origin for each in spread if each._origin is not None):
        origin.refresh(origin in changed)
    result = _by_rule(func, args, kwargs, spread, written)
    for origin in changed:
        origin.write_back()
    return return_and_correct_aliasing(func, args, kwargs, result) if written else result


def _plain(tensors: list[Tensor]) -> list[Tensor]:
    return [each for each in tensors if not _is_spread(each)]


# [rules]
def _by_rule(func: Any, args: Any, kwargs: Any, spread: list[Any], written: list[Any]) -> Any:
    name, first = func._opname, spread[0]
    result = NotImplemented
    if name in _KEEP_PLACEMENT:
        strides = first.stride() if func.is_view else None
        result = type(first)(_call(func, args, kwargs, _local), first._spec, strides)
        result._origin = first._origin if func.is_view else None
    elif name in _ELEMENTWISE or Tag.pointwise in func.tags:
        result = _elementwise(func, args, kwargs, spread, written)
    elif func.is_view and first._spec.placement.is_shard():
        result = _view_of_shard(func, args, kwargs)
    elif Tag.reduction in func.tags:
        result = _reductions.over_all(func, args, kwargs)
    return _on_wholes(func, args, kwargs, spread, written) if result is NotImplemented else result


# [rules]


def _elementwise(func: Any, args: Any, kwargs: Any, spread: list[Any], written: list[Any]) -> Any:
    """Each rank computes its run of the result, from the same run of each operand."""
    shape = tuple(spread[0].shape)
    if any(each.shape != shape for each in spread):
        shape = tuple(torch.broadcast_shapes(*(each.shape for each in spread)))
    leaders = written or [each for each in spread if each.shape == shape]
    leader = next((x for x in leaders if _is_spread(x) and x._spec.placement.is_shard()), None)
    has_more_dims = any(isinstance(each, Tensor) and each.dim() > len(shape) for each in args)
    if leader is None or leader.shape != shape or len(func._schema.returns) != 1 or has_more_dims:
        return NotImplemented

    def aligned(operand: Any) -> Tensor:
        dim = leader._spec.placement.dim - (len(shape) - operand.dim())
        is_broadcast = dim < 0 or operand.shape[dim] != shape[leader._spec.placement.dim]
        return placed(_local(operand), operand._spec, REPLICATE if is_broadcast else Shard(dim))

    local = _call(func, args, kwargs, aligned)
    return None if written else type(leader)(local, leader._spec)


def _view_of_shard(func: Any, args: Any, kwargs: Any) -> Any:
    """A view that leaves the sharded dimension whole is that view of each shard."""
    name, tensor = func._opname, args[0]
    if name not in ("t", "transpose", "permute", "view_as_real", "view"):
        return NotImplemented
    model = torch.empty_strided(tensor.shape, tensor.stride(), dtype=tensor.dtype, device="meta")
    seen, dim, local = func(model, *args[1:], **kwargs), tensor._spec.placement.dim, _local(tensor)
    if name == "view":
        if seen.shape != tensor.shape or seen.dtype != tensor.dtype:
            return NotImplemented
        local = local.detach()
    else:
        local = func(local, *args[1:], **kwargs)
        if name != "view_as_real":  # Follow the dimension through the permutation.
            marked = [2 if each == dim else 1 for each in range(tensor.dim())]
            dim = func(torch.empty(marked, device="meta"), *args[1:], **kwargs).shape.index(2)
    spec = Spec(tensor._spec.mesh, Shard(dim), tuple(seen.shape))
    return type(tensor)(local, spec, seen.stride())


def _on_lists(func: Any, args: Any, kwargs: Any, spec: Spec) -> None:
    """An optimizer's or a scaler's kernel, whose lists hold like tensors at like places."""
    lists = [each for each in args if isinstance(each, list) and each]
    for row in zip(*lists, strict=True):
        if len({getattr(each, "_spec", (None, None))[1] for each in row if each.dim()}) > 1:
            raise RuntimeError(f"{func}: a parameter, its gradient and its state are placed apart")
    _call(func, args, kwargs, _local)
    if func._opname.startswith("_amp_"):  # If one rank skips its step, all must.
        dist.all_reduce(args[1], dist.ReduceOp.MAX, spec.mesh.get_group())


def _on_wholes(func: Any, args: Any, kwargs: Any, spread: list[Any], written: list[Any]) -> Any:
    first, is_draw = spread[0], func._opname in _DRAWS
    wholes: dict[int, Tensor] = {}

    def whole(tensor: Any) -> Tensor:
        if id(tensor) not in wholes:
            local, spec = _local(tensor), tensor._spec
            if spec.placement != REPLICATE:
                local = local.new_empty_strided(spec.shape, tensor.stride())
                if not (is_draw and tensor is first):
                    local.copy_(whole_of(_local(tensor), spec))
            wholes[id(tensor)] = local
        return wholes[id(tensor)]

    result = _call(func, args, kwargs, whole)
    for tensor in filter(_is_spread, written):
        if tuple(whole(tensor).shape) != tensor._spec.shape:
            raise RuntimeError(f"{func}: a DTensor that is written must have the result's shape")
        if tensor._spec.placement != REPLICATE:
            _local(tensor).copy_(part_of(whole(tensor), tensor._spec))
    if written:
        return result
    if is_draw:
        return type(first)(part_of(result, first._spec).clone(), first._spec)

    origin = first._origin if func.is_view else None
    if func.is_view and first._spec.placement != REPLICATE:
        origin = Origin(first, whole(first))

    def replicated(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [replicated(item) for item in value]
        if not isinstance(value, Tensor) or _C._is_wrapper(value):
            return value
        made = type(first)(value, Spec(first._spec.mesh, REPLICATE, tuple(value.shape)))
        made._origin = origin
        return made

    results = replicated(result)
    return tuple(results) if len(func._schema.returns) > 1 else results
