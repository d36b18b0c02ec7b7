"""The parameters of one call of `fully_shard`, which travel together.

There is one all-gather and one reduce-scatter for each dtype among them. Each is started by one
function and finished by another, so that the next module can compute meanwhile.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import tensorglass as torch
from tensorglass import distributed as dist
from tensorglass._tensor import Tensor
from tensorglass.distributed.device_mesh import DeviceMesh
from tensorglass.distributed.fsdp._parameter import ShardedParameter


class _Message(NamedTuple):
    work: Any
    result: Tensor
    members: list[ShardedParameter]
    #: For gradients: whether this rank had one for each member.
    had_gradient: list[bool] | None = None


def _lengths(members: list[ShardedParameter]) -> list[int]:
    return [math.prod(member.padded_shape()) for member in members]


def _by_dtype(
    members: list[ShardedParameter], dtype_of: Callable[[ShardedParameter], torch.dtype]
) -> dict[torch.dtype, list[ShardedParameter]]:
    kinds: dict[torch.dtype, list[ShardedParameter]] = {}
    for member in members:
        kinds.setdefault(dtype_of(member), []).append(member)
    return kinds


class ParameterGroup:
    """It is sharded, being gathered, or unsharded."""

    def __init__(
        self, name: str, members: list[ShardedParameter], mesh: DeviceMesh, device: torch.device
    ) -> None:
        self.name, self.members, self._mesh, self._device = name, members, mesh, device
        self.divisor: float = mesh.size()
        self.is_unsharded = False
        self._gathering: list[_Message] | None = None
        self._reducing: list[_Message] = []
        self._gathered_from: list[Any] = []

    def _state_of_shards(self) -> list[Any]:
        return [(id(m.sharded), m.sharded._version, m.sharded.requires_grad) for m in self.members]

    def drop_if_stale(self) -> None:
        """Forgets what has been gathered, if the shards have changed since."""
        for member in self.members:
            member.adopt()
        if self._gathered_from != self._state_of_shards():
            self.reshard()

    # [gather]
    @torch.no_grad()
    def start_gathering(self) -> None:
        """Starts the all-gather, unless it is under way or done."""
        if self.is_unsharded or self._gathering is not None:
            return
        messages = []
        for dtype, members in _by_dtype(self.members, lambda member: member.dtype).items():
            lengths = _lengths(members)
            own = torch.empty(sum(lengths), dtype=dtype, device=self._device)
            for member, slot in zip(members, own.split(lengths), strict=True):
                member.write_shard(slot)
            everyones = own.new_empty(self._mesh.size() * len(own))
            with dist.record_comm(f"gather {self.name}"):
                work = dist.all_gather_into_tensor(everyones, own, self._mesh.get_group(), True)
            messages.append(_Message(work, everyones.view(self._mesh.size(), len(own)), members))
        self._gathering, self._gathered_from = messages, self._state_of_shards()

    @torch.no_grad()
    def unshard(self) -> None:
        """Gives the modules their whole parameters."""
        self.start_gathering()
        messages, self._gathering = self._gathering or [], None
        for work, runs, members, _ in messages:
            work.wait()
            for member, columns in zip(members, runs.split(_lengths(members), 1), strict=True):
                member.unshard(columns)
        self.is_unsharded = True

    # [gather]

    def cancel_gathering(self) -> None:
        """Drops an all-gather that was started for a module that did not run."""
        self._gathering = None

    def reshard(self) -> None:
        """Frees the whole parameters."""
        self.cancel_gathering()
        if self.is_unsharded:
            self.is_unsharded = False
            for member in self.members:
                member.adopt()
                member.reshard()

    @torch.no_grad()
    def start_reducing(self) -> None:
        """Starts the reduce-scatter of the gradients that have been collected."""
        ranks = self._mesh.size()
        trained = [member for member in self.members if member.sharded.requires_grad]
        for dtype, members in _by_dtype(trained, lambda member: member.reduce_dtype).items():
            # Row r goes to rank r. It ends with a flag for each member, since one that got no
            # gradient on any rank must be left with none, and not with zeros.
            lengths = [*_lengths(members), len(members)]
            rows = torch.empty(ranks, sum(lengths), dtype=dtype, device=self._device)
            *slots, flags = rows.split(lengths, 1)
            had_gradient = [member.unreduced is not None for member in members]
            flags.fill_(1)
            for place, member in enumerate(members):
                if not had_gradient[place]:
                    flags[:, place] = 0
                member.write_gradient(slots[place], self.divisor)
            own = rows.new_empty(rows.shape[1])
            with dist.record_comm(f"reduce {self.name}"):
                work = dist.reduce_scatter_tensor(
                    own, rows.view(-1), group=self._mesh.get_group(), async_op=True
                )
            self._reducing.append(_Message(work, own, members, had_gradient))

    @torch.no_grad()
    def finish_reducing(self) -> None:
        """Adds the results to the shards' gradients."""
        messages, self._reducing = self._reducing, []
        for work, own, members, had_gradient in messages:
            work.wait()
            *slots, flags = own.split([*_lengths(members), len(members)])
            # Reading the flags waits for the device, so they are read only if they can be 0.
            users = had_gradient if all(had_gradient or ()) else flags.tolist()
            for member, slot, is_used in zip(members, slots, users or (), strict=True):
                if is_used:
                    member.add_gradient(slot)
