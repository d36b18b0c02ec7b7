"""What a DTensor knows besides its local tensor, and the collectives that change a placement."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import tensorglass as torch
from tensorglass import distributed as dist
from tensorglass._tensor import Tensor
from tensorglass.distributed.device_mesh import DeviceMesh
from tensorglass.distributed.tensor.placement_types import Partial, Placement, Replicate, Shard

REPLICATE = Replicate()


class Spec(NamedTuple):
    """The mesh, the placement, and the shape of the whole."""

    mesh: DeviceMesh
    placement: Placement
    shape: tuple[int, ...]

    def run(self, rank: int | None = None) -> tuple[int, int, int]:
        """For a shard: its dimension, and a rank's start and length. By default, this rank's."""
        assert isinstance(self.placement, Shard)
        dim, rank = self.placement.dim, self.mesh.get_local_rank() if rank is None else rank
        length, start = Shard.local_shard_size_and_offset(self.shape[dim], self.mesh.size(), rank)
        return dim, start, length

    def offsets(self) -> tuple[int, ...]:
        """Where this rank's part starts in the whole."""
        dim, start, _ = self.run() if isinstance(self.placement, Shard) else (None, 0, 0)
        return tuple(start if each == dim else 0 for each in range(len(self.shape)))

    def local_shape(self) -> tuple[int, ...]:
        """The shape of what this rank holds."""
        if not isinstance(self.placement, Shard):
            return self.shape
        dim, _, length = self.run()
        return (*self.shape[:dim], length, *self.shape[dim + 1 :])


def only_placement(mesh: DeviceMesh, placements: Sequence[Any] | None, ndim: int) -> Placement:
    """The one placement that a user has given, with a dimension that is not negative."""
    if mesh.ndim != 1:
        raise NotImplementedError(
            f"TensorGlass shards over a mesh of one dimension, not over {mesh}; index it by a name"
        )
    placements = [REPLICATE] if placements is None else list(placements)
    if len(placements) != 1 or not isinstance(placement := placements[0], Placement):
        raise ValueError(f"a mesh of one dimension takes one placement, not {placements}")
    if not isinstance(placement, Shard):
        return placement
    if not -ndim <= placement.dim < ndim:
        raise ValueError(f"a tensor of {ndim} dimensions cannot be placed as {placement!r}")
    return Shard(placement.dim % ndim)


def whole_of(local: Tensor, spec: Spec) -> Tensor:
    """The whole tensor, on every rank. Unless it is replicated, this is a collective."""
    group = spec.mesh.get_group()
    if spec.placement == REPLICATE:
        return local
    if local.is_meta:
        return local.new_empty(spec.shape)  # type: ignore[no-any-return]
    if isinstance(spec.placement, Partial):
        total: Tensor = local.clone()
        dist.all_reduce(total, getattr(dist.ReduceOp, spec.placement.reduce_op.upper()), group)
        return total

    # The ranks send runs of one length, so the short ones are padded.
    dim, _, longest = spec.run(0)
    rows = local.movedim(dim, 0)
    padded = rows.new_zeros((longest, *rows.shape[1:]))
    padded[: len(rows)] = rows
    gathered = rows.new_empty((longest * spec.mesh.size(), *rows.shape[1:]))
    dist.all_gather_into_tensor(gathered, padded, group)
    whole: Tensor = gathered[: spec.shape[dim]].movedim(0, dim).contiguous()
    return whole


def part_of(whole: Tensor, spec: Spec) -> Tensor:
    """What this rank holds of a tensor that every rank has. It may be a view."""
    if isinstance(spec.placement, Shard):
        return whole.narrow(*spec.run())  # type: ignore[no-any-return]
    if isinstance(spec.placement, Partial) and spec.mesh.get_local_rank() != 0:
        neutral = {"sum": 0, "product": 1}.get(spec.placement.reduce_op)
        return whole if neutral is None else torch.full_like(whole, neutral)
    return whole


def placed(local: Tensor, spec: Spec, placement: Placement) -> Tensor:
    """What this rank holds of the same tensor under another placement."""
    if placement == spec.placement:
        return local
    return part_of(whole_of(local, spec), spec._replace(placement=placement))
