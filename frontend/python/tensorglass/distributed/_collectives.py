"""The collectives on tensors.

Each takes a `group`, by default the world. It returns None once the results are safe to use, or
with `async_op=True` a Work at once. `src` and `dst` are the world's numbers for a rank, and
`group_src` and `group_dst` the group's. Autograd sees none of this.
"""

import warnings
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import tensorglass
from tensorglass._tensor import Tensor
from tensorglass.distributed import _group, _world
from tensorglass.distributed._options import ReduceOp
from tensorglass.distributed._work import Work

_SUM = ReduceOp.SUM


def is_left_out(group: Any, name: str, depth: int = 3) -> bool:
    """Warns if this rank is not in `group`. The call then does nothing."""
    if _world.is_outside(group):
        message = f"{name} does nothing on rank {_world.get_rank()}, which is not in the group"
        warnings.warn(message, stacklevel=depth)
    return _world.is_outside(group)


def place_of(group: Any, in_world: int | None, in_group: int | None, default: int | None) -> int:
    """The group's number for a rank that was given in one way or the other."""
    if in_world is not None and in_group is not None:
        raise ValueError("give a rank by the world's number or by the group's, and not both")
    if in_group is not None:
        return in_group
    if (rank := default if in_world is None else in_world) is None:
        raise ValueError("the call needs a rank: give src or dst, or group_src or group_dst")
    chosen = _world.resolved(group)
    return (
        rank
        if chosen is _world.world.default_pg and rank >= 0
        else _world.get_group_rank(chosen, rank)
    )


def _run(name: str, group: Any, async_op: bool, kind: int, *args: Any, **more: Any) -> Work | None:
    if is_left_out(group, name, depth=4):
        return None
    if "root" in more:
        more["root"] = place_of(group, *more["root"])
    work: Work | None = _world.resolved(group)._start(not async_op, kind, *args, **more)
    return work


def all_reduce(
    tensor: Tensor, op: ReduceOp = _SUM, group: Any = None, async_op: bool = False
) -> Work | None:
    """Overwrites `tensor` with the combination of every rank's."""
    if isinstance(tensor, Tensor) and tensor.is_sparse and not _world.is_outside(group):
        return _add_sparse(tensor, op, group, async_op)
    return _run("all_reduce", group, async_op, _group.ALL_REDUCE, [tensor], (), op)


def _add_sparse(tensor: Tensor, op: ReduceOp, group: Any, async_op: bool) -> Work | None:
    """Every rank gathers the others' entries. How many there are must be known first."""
    if op is not _SUM:
        raise RuntimeError(f"all_reduce: sparse tensors take only SUM, not {op}")
    own = tensor.detach().coalesce()
    indices, values = own.indices().t(), own.values()
    counts = indices.new_empty(_world.get_world_size(group), 1 + own.dim())
    all_gather_single(counts, indices.new_tensor([len(values), *own.shape]), group)
    rows = counts.tolist()
    if any(row[1:] != list(own.shape) for row in rows):
        raise RuntimeError(f"all_reduce: the ranks' shapes are {[row[1:] for row in rows]}")
    sizes = [row[0] for row in rows]
    wholes = [part.new_empty(sum(sizes), *part.shape[1:]) for part in (indices, values)]
    for whole, part in zip(wholes, (indices, values), strict=True):
        all_gather(list(whole.split(sizes)), part, group)
    with tensorglass.no_grad():
        total = tensorglass.sparse_coo_tensor(wholes[0].t(), wholes[1], own.shape)
        tensor.copy_(total.coalesce())
    if not async_op:
        return None
    work = _world.resolved(group).barrier()
    work.result = lambda: [tensor]  # type: ignore[method-assign]
    return work


def all_reduce_coalesced(
    tensors: Sequence[Tensor], op: ReduceOp = _SUM, group: Any = None, async_op: bool = False
) -> Any:
    """`all_reduce` for several tensors of one dtype, in one message. `async_op` gives a future."""
    tensors = [tensors] if isinstance(tensors, Tensor) else tensors
    work = _run("all_reduce_coalesced", group, async_op, _group.ALL_REDUCE, tensors, (), op)
    return work and work.get_future()


def reduce(
    tensor: Tensor,
    dst: int | None = None,
    op: ReduceOp = _SUM,
    group: Any = None,
    async_op: bool = False,
    group_dst: int | None = None,
) -> Work | None:
    """`all_reduce` on `dst` only. The other ranks' tensors keep their values."""
    root = dst, group_dst, None
    return _run("reduce", group, async_op, _group.REDUCE, [tensor], (), op, root=root)


def broadcast(
    tensor: Tensor,
    src: int | None = None,
    group: Any = None,
    async_op: bool = False,
    group_src: int | None = None,
) -> Work | None:
    """Overwrites `tensor` with that of `src`."""
    root = src, group_src, None
    return _run("broadcast", group, async_op, _group.BROADCAST, [tensor], root=root)


def all_gather(
    tensor_list: Sequence[Tensor], tensor: Tensor, group: Any = None, async_op: bool = False
) -> Work | None:
    """Fills the list with each rank's `tensor`. Their shapes may differ, if the list shows how."""
    _check_length("all_gather", tensor_list, group)
    return _run("all_gather", group, async_op, _group.ALL_GATHER, [tensor], tensor_list)


def _check_length(name: str, tensors: Sequence[Tensor] | None, group: Any) -> None:
    # The backend would take a list of one for the whole.
    size = _world.get_world_size(group)
    if isinstance(tensors, list | tuple) and len(tensors) == 1 and size > 1:
        raise RuntimeError(f"{name}: the list needs a tensor for each of {size} ranks, and has 1")


def all_gather_single(
    output_tensor: Tensor, input_tensor: Tensor, group: Any = None, async_op: bool = False
) -> Work | None:
    """Fills the output with every rank's input, one after another."""
    return _run("all_gather", group, async_op, _group.ALL_GATHER, [input_tensor], [output_tensor])


def gather(
    tensor: Tensor,
    gather_list: Sequence[Tensor] | None = None,
    dst: int | None = None,
    group: Any = None,
    async_op: bool = False,
    group_dst: int | None = None,
) -> Work | None:
    """`all_gather` on `dst` only, which is rank 0 by default. The others give no list."""
    _check_length("gather", gather_list, group)
    outputs, root = () if gather_list is None else gather_list, (dst, group_dst, 0)
    return _run("gather", group, async_op, _group.GATHER, [tensor], outputs, root=root)


def gather_single(
    tensor: Tensor,
    gather_tensor: Tensor | None = None,
    dst: int | None = None,
    group: Any = None,
    async_op: bool = False,
    group_dst: int | None = None,
) -> Work | None:
    """`gather` into one tensor."""
    outputs, root = () if gather_tensor is None else [gather_tensor], (dst, group_dst, 0)
    return _run("gather", group, async_op, _group.GATHER, [tensor], outputs, root=root)


def scatter(
    tensor: Tensor,
    scatter_list: Sequence[Tensor] | None = None,
    src: int | None = None,
    group: Any = None,
    async_op: bool = False,
    group_src: int | None = None,
) -> Work | None:
    """Gives each rank its tensor from the list of `src`, which is rank 0 by default."""
    _check_length("scatter", scatter_list, group)
    inputs, root = () if scatter_list is None else scatter_list, (src, group_src, 0)
    return _run("scatter", group, async_op, _group.SCATTER, inputs, [tensor], root=root)


def reduce_scatter(
    output: Tensor,
    input_list: Sequence[Tensor],
    op: ReduceOp = _SUM,
    group: Any = None,
    async_op: bool = False,
) -> Work | None:
    """Combines the ranks' lists, and gives each rank its tensor of the result."""
    _check_length("reduce_scatter", input_list, group)
    return _run("reduce_scatter", group, async_op, _group.REDUCE_SCATTER, input_list, [output], op)


def reduce_scatter_single(
    output: Tensor, input: Tensor, op: ReduceOp = _SUM, group: Any = None, async_op: bool = False
) -> Work | None:
    """Combines the ranks' inputs, and gives each rank an equal share of the result."""
    return _run("reduce_scatter", group, async_op, _group.REDUCE_SCATTER, [input], [output], op)


def all_to_all(
    output_tensor_list: Sequence[Tensor],
    input_tensor_list: Sequence[Tensor],
    group: Any = None,
    async_op: bool = False,
) -> Work | None:
    """Sends input `r` to rank `r`, and receives output `r` from it."""
    for tensors in (output_tensor_list, input_tensor_list):
        _check_length("all_to_all", tensors, group)
    kind = _group.ALL_TO_ALL
    return _run("all_to_all", group, async_op, kind, input_tensor_list, output_tensor_list)


def all_to_all_single(
    output: Tensor,
    input: Tensor,
    output_split_sizes: Sequence[int] | None = None,
    input_split_sizes: Sequence[int] | None = None,
    group: Any = None,
    async_op: bool = False,
) -> Work | None:
    """`all_to_all` for runs of rows, which are equal unless their sizes are given."""
    given = (input_split_sizes, output_split_sizes)
    splits = tuple([] if sizes is None else [int(size) for size in sizes] for sizes in given)
    return _run("all_to_all", group, async_op, _group.ALL_TO_ALL, [input], [output], splits=splits)


def barrier(
    group: Any = None,
    async_op: bool = False,
    device_ids: Sequence[int] | None = None,
    timeout: timedelta | None = None,
) -> Work | None:
    """Finishes once every rank has called it. It runs no kernel, and so needs no `device_ids`."""
    return _run("barrier", group, async_op, _group.BARRIER, (), timeout=timeout)


def monitored_barrier(
    group: Any = None, timeout: timedelta | float | None = None, wait_all_ranks: bool = False
) -> None:
    """The same as `barrier`, since every collective names all the ranks that do not come."""
    limit = timedelta(seconds=timeout) if isinstance(timeout, int | float) else timeout
    _run("monitored_barrier", group, False, _group.BARRIER, (), timeout=limit)
