"""DistributedDataParallel's part in `Join`."""

from typing import Any

import tensorglass as torch
from tensorglass import _C
from tensorglass import distributed as dist
from tensorglass.distributed.algorithms.join import JoinHook
from tensorglass.nn.parallel import _replicas


class DDPJoinHook(JoinHook):
    """A rank that has joined adds zeros to each bucket, and takes the final weights at the end."""

    def __init__(self, model: Any, divides_by_all: bool) -> None:
        self._model, self._group = model, model.process_group
        self._divides_by_all = divides_by_all

    def _highest(self, *numbers: int) -> list[int]:
        told = torch.tensor(numbers, device=self._model.device)
        dist.all_reduce(told, dist.ReduceOp.MAX, self._group)
        return list(told.tolist())

    def announce(self, averages: bool, working: int) -> int:
        """Tells the joined ranks what this step holds. Returns a rank that has not joined."""
        if not self._divides_by_all:
            _C._reducer_set_divisor(self._model.reducer._handle, working)
        rank = dist.get_rank(self._group)
        return self._highest(rank, self._model.will_sync_module_buffers(), averages)[0]

    def main_hook(self) -> None:
        source, syncs_buffers, averages = self._highest(-1, 0, 0)
        if syncs_buffers:
            _replicas.broadcast(self._model.modules_buffers, source, self._group, "buffers")
        self._model.require_forward_param_sync = bool(averages)
        if averages:
            _C._reducer_shadow_backward(self._model.reducer._handle)

    def post_hook(self, is_last_joiner: bool) -> None:
        model = self._model
        _C._reducer_set_divisor(model.reducer._handle, dist.get_world_size(self._group))
        (source,) = self._highest(dist.get_rank(self._group) if is_last_joiner else -1)
        named = model.module.named_parameters()
        tensors = [each for name, each in named if name not in model.parameters_to_ignore]
        tensors += model.modules_buffers if model.forward_sync_buffers else []
        _replicas.broadcast(tensors, source, self._group, "final weights")
