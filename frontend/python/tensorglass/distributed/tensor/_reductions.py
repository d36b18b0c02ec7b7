"""Reduces a sharded tensor to one number, by gathering one number from each rank."""

from collections.abc import Callable, Sequence
from typing import Any

import tensorglass as torch
from tensorglass import distributed as dist
from tensorglass._tensor import Tensor
from tensorglass.distributed.tensor._spec import REPLICATE, Spec

_Reduce = Callable[[Tensor], Tensor]

# How the ranks' results become that of the whole. A norm of norms is the norm of all.
_COMBINED_BY = {
    "sum": "sum",
    "max": "max",
    "amax": "max",
    "min": "min",
    "amin": "min",
    "any": "any",
    "all": "all",
}
_NORMS = {"linalg_vector_norm": "ord", "norm": "p"}


def _norm_of_norms(order: float) -> _Reduce:
    # The "norm" of order 0 counts the elements that are not zero.
    return lambda norms: torch.linalg.vector_norm(norms, order or 1)


def _reduce(tensors: Sequence[Any], own: _Reduce, combine: _Reduce) -> list[Tensor]:
    """One number for each tensor, from one all-gather."""
    mesh = tensors[0]._spec.mesh
    parts = [tensor._local_tensor for tensor in tensors]
    results = [own(part if part.numel() else part.new_ones(1)) for part in parts]
    sent = torch.stack(results)
    gathered = sent.new_empty(mesh.size() * len(tensors))
    dist.all_gather_into_tensor(gathered, sent, mesh.get_group())
    totals = []
    for tensor, result, column in zip(
        tensors, results, gathered.view(mesh.size(), -1).unbind(1), strict=True
    ):
        # The ranks with empty runs come last, and what they sent does not count.
        dim, _, longest = tensor._spec.run(0)
        total = combine(column[: -(-tensor.shape[dim] // longest)]).to(result.dtype)
        totals.append(type(tensor)(total, Spec(mesh, REPLICATE, ())))
    return totals


def _is_sharded(tensor: Any) -> bool:
    spec = getattr(tensor, "_spec", None)
    return spec is not None and spec.placement.is_shard() and tensor.numel() and not tensor.is_meta


def over_all(func: Any, args: Any, kwargs: Any) -> Any:
    """The result of a reduction of all of a sharded tensor; NotImplemented for any other call."""
    name, schema = func._opname, func._schema
    if name not in (*_COMBINED_BY, *_NORMS, "mean") or len(schema.returns) != 1:
        return NotImplemented
    given = dict(zip((a.name for a in schema.arguments), schema.bind(args, kwargs), strict=True))
    is_whole = given.get("dim") in (None, [], ()) and not given.get("keepdim")
    if schema.is_mutable or "other" in given or not is_whole or not _is_sharded(tensor := args[0]):
        return NotImplemented
    if name == "mean":
        wide = torch.promote_types(given["dtype"] or tensor.dtype, torch.float32)
        (total,) = _reduce([tensor], lambda part: part.sum(dtype=wide), torch.sum)
        return (total / tensor.numel()).to(given["dtype"] or tensor.dtype)
    if name in _NORMS:
        combine = _norm_of_norms(2 if given[_NORMS[name]] is None else given[_NORMS[name]])
    else:
        combine = getattr(torch, _COMBINED_BY[name])
    return _reduce([tensor], lambda part: func(part, *args[1:], **kwargs), combine)[0]


def norms_together(tensors: Sequence[Any], ord: float = 2, dtype: Any = None) -> Any:
    """`_foreach_norm` in one collective, if the tensors allow it; otherwise NotImplemented."""
    if not all(map(_is_sharded, tensors)) or len({each._spec.mesh for each in tensors}) != 1:
        return NotImplemented
    if torch.is_grad_enabled() and any(each.requires_grad for each in tensors):
        return NotImplemented

    def own(part: Tensor) -> Any:
        return torch.linalg.vector_norm(part, ord, dtype=dtype)

    return tuple(_reduce(tensors, own, _norm_of_norms(ord)))
