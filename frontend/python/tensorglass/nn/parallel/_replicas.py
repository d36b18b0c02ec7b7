"""Makes the ranks' copies of a model the same."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from tensorglass import _C, _registered
from tensorglass._tensor import Tensor


def _form(tensor: Tensor) -> str:
    """All that must be equal for two ranks' elements to mean the same."""
    order = "" if tensor.is_contiguous() else f" with strides {list(tensor.stride())}"
    frozen = "" if tensor.requires_grad else " that needs no gradient"
    return f"{tensor.dtype}{list(tensor.shape)}{order}{frozen}"


def check_alike(named: list[tuple[str, Tensor]], settings: dict[str, Any], group: Any) -> None:
    """Raises on every rank, unless all have tensors of the same forms and the same settings."""
    dist = _registered.distributed()
    own = [(name, str(value)) for name, value in settings.items()]
    own += [(name, _form(tensor)) for name, tensor in named]
    first_rank, box = dist.get_process_group_ranks(group)[0], [own]
    dist.broadcast_object_list(box, first_rank, group)
    difference = None
    for ours, theirs in itertools.zip_longest(own, box[0]):
        if ours is None or theirs is None or ours[1] != theirs[1]:
            here, there = (" as ".join(each or ["nothing more"]) for each in (ours, theirs))
            difference = f"rank {dist.get_rank()} has {here}, where rank {first_rank} has {there}"
            break
    differences = [None] * dist.get_world_size(group)
    dist.all_gather_object(differences, difference, group)
    if found := [str(each) for each in differences if each]:
        raise RuntimeError(
            f"DistributedDataParallel: the ranks' models differ: {'; '.join(found[:4])}"
        )


def _messages(tensors: Iterable[Tensor], most_bytes: int) -> Iterator[list[Tensor]]:
    kinds: dict[object, list[Tensor]] = {}
    for tensor in tensors:
        kinds.setdefault((tensor.dtype, tensor.device), []).append(tensor)
    for kind in kinds.values():
        message: list[Tensor] = []
        size = 0
        for tensor in kind:
            if message and size + tensor.nbytes > most_bytes:
                yield message
                message, size = [], 0
            message.append(tensor)
            size += tensor.nbytes
        yield message


def broadcast(
    tensors: Iterable[Tensor], source: int, group: Any, label: str, most_bytes: int = 64 << 20
) -> None:
    """Overwrites the tensors with those of the rank `source`, which is counted in `group`.

    Autograd does not see the write, so a graph that has saved a buffer can still run. Small
    tensors are copied into one message, of at most `most_bytes`.
    """
    dist = _registered.distributed()
    for message in _messages((tensor.data for tensor in tensors), most_bytes):
        flat = message[0]
        if len(message) > 1:
            flat = _C._functions.cat([tensor.reshape(-1) for tensor in message])
        with dist.record_comm(label):
            dist.broadcast(flat, dist.get_process_group_ranks(group)[source], group)
        if len(message) > 1 and dist.get_rank(group) != source:
            pieces = flat.split([tensor.numel() for tensor in message])
            for tensor, piece in zip(message, pieces, strict=True):
                tensor.copy_(piece.view(tensor.shape))
