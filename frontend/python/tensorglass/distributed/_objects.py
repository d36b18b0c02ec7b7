"""The collectives on Python objects: the lengths of their pickles travel first, then the pickles.

Unpickling runs whatever the sender chose. `weights_only=True` on every rank reads only what
`torch.load` would.
"""

import io
import pickle
from collections.abc import Sequence
from typing import Any

import tensorglass
from tensorglass import serialization
from tensorglass._tensor import Tensor
from tensorglass.distributed import _group, _world
from tensorglass.distributed._collectives import is_left_out, place_of


class _Exchange:
    """One call's group and device, and its way of turning objects into tensors and back."""

    def __init__(self, name: str, group: Any, device: Any, weights_only: bool) -> None:
        self.name, self.group, self.weights_only = name, _world.resolved(group), weights_only
        if device is None and "gloo" not in self.group._backends:
            device = self.group.bound_device_id or "cuda"
        self.device = device or "cpu"

    def run(
        self, kind: int, inputs: list[Tensor], outputs: Sequence[Tensor] = (), root: int = 0
    ) -> Any:
        with _group.labelled(_group.label.text or self.name):
            return self.group._start(True, kind, inputs, outputs, root=root)

    def numbers(self, values: Sequence[int]) -> Tensor:
        made: Tensor = tensorglass.tensor(values, dtype=tensorglass.int64, device=self.device)
        return made

    def room(self, size: int) -> Tensor:
        made: Tensor = tensorglass.zeros(size, dtype=tensorglass.uint8, device=self.device)
        return made

    def pack(self, value: Any) -> Tensor:
        file = io.BytesIO()
        (serialization.save if self.weights_only else pickle.dump)(value, file)
        packed: Tensor = tensorglass.frombuffer(file.getbuffer(), dtype=tensorglass.uint8)
        return packed.to(self.device)

    def unpack(self, packed: Tensor) -> Any:
        data = bytearray(len(packed))
        tensorglass.frombuffer(data, dtype=tensorglass.uint8).copy_(packed)
        if self.weights_only:
            return serialization.load(io.BytesIO(data), weights_only=True)
        return pickle.loads(data)

    def all_lengths(self, own: Tensor) -> list[int]:
        lengths = self.numbers([0] * self.group.size())
        self.run(_group.ALL_GATHER, [self.numbers([len(own)])], [lengths])
        return list(lengths.tolist())

    def check_list(self, objects: Any, length: int) -> None:
        if not isinstance(objects, list) or len(objects) < length:
            raise ValueError(f"{self.name} needs a list with room for {length} objects")

    def fill(self, objects: list[Any], received: list[Any]) -> None:
        if len(received) != len(objects):
            raise ValueError(
                f"{self.name}: {len(received)} objects came, for {len(objects)} places"
            )
        objects[:] = received


def all_gather_object(
    object_list: list[Any], obj: Any, group: Any = None, weights_only: bool = False
) -> None:
    """Fills the list with each rank's `obj`."""
    if is_left_out(group, "all_gather_object"):
        return
    exchange = _Exchange("all_gather_object", group, None, weights_only)
    exchange.check_list(object_list, exchange.group.size())
    own = exchange.pack(obj)
    pickles = [exchange.room(length) for length in exchange.all_lengths(own)]
    exchange.run(_group.ALL_GATHER, [own], pickles)
    object_list[: len(pickles)] = map(exchange.unpack, pickles)


def gather_object(
    obj: Any,
    object_gather_list: list[Any] | None = None,
    dst: int | None = None,
    group: Any = None,
    group_dst: int | None = None,
    weights_only: bool = False,
) -> None:
    """The same on `dst` only, which is rank 0 by default."""
    if is_left_out(group, "gather_object"):
        return
    exchange = _Exchange("gather_object", group, None, weights_only)
    root, ranks = place_of(group, dst, group_dst, 0), range(exchange.group.size())
    _world.get_global_rank(group, root)
    if is_root := root == exchange.group.rank():
        exchange.check_list(object_gather_list, len(ranks))
    elif object_gather_list:
        raise ValueError("gather_object: only the rank that gathers may give a list")
    own = exchange.pack(obj)
    pickles = [exchange.room(length if is_root else 0) for length in exchange.all_lengths(own)]
    exchange.run(_group.ALL_TO_ALL, [own if rank == root else own[:0] for rank in ranks], pickles)
    if is_root and object_gather_list is not None:
        object_gather_list[: len(pickles)] = map(exchange.unpack, pickles)


def broadcast_object_list(
    object_list: list[Any],
    src: int | None = None,
    group: Any = None,
    device: Any = None,
    group_src: int | None = None,
    weights_only: bool = False,
) -> None:
    """Overwrites the list's items with those of `src`, which is rank 0 by default."""
    if is_left_out(group, "broadcast_object_list"):
        return
    exchange = _Exchange("broadcast_object_list", group, device, weights_only)
    root = place_of(group, src, group_src, 0)
    is_root = root == exchange.group.rank()
    packed = exchange.pack(list(object_list)) if is_root else exchange.room(0)
    length = exchange.numbers([len(packed)])
    exchange.run(_group.BROADCAST, [length], root=root)
    packed = packed if is_root else exchange.room(int(length))
    exchange.run(_group.BROADCAST, [packed], root=root)
    if not is_root:
        exchange.fill(object_list, exchange.unpack(packed))


def scatter_object_list(
    scatter_object_output_list: list[Any],
    scatter_object_input_list: Sequence[Any] | None = None,
    src: int | None = None,
    group: Any = None,
    group_src: int | None = None,
    weights_only: bool = False,
) -> None:
    """Makes the output's first item this rank's from the input of `src`, by default rank 0."""
    if is_left_out(group, "scatter_object_list"):
        return
    exchange = _Exchange("scatter_object_list", group, None, weights_only)
    exchange.check_list(scatter_object_output_list, 1)
    root, size = place_of(group, src, group_src, 0), exchange.group.size()
    sent, lengths, length = [exchange.room(0)] * size, [], exchange.numbers([0])
    if root == exchange.group.rank():
        if scatter_object_input_list is None or len(scatter_object_input_list) != size:
            raise ValueError(f"scatter_object_list: the source needs a list of {size} objects")
        sent = [exchange.pack(value) for value in scatter_object_input_list]
        lengths = [exchange.numbers([len(packed) for packed in sent])]
    exchange.run(_group.SCATTER, lengths, [length], root)
    received = [exchange.room(int(length) if rank == root else 0) for rank in range(size)]
    exchange.run(_group.ALL_TO_ALL, sent, received)
    scatter_object_output_list[0] = exchange.unpack(received[root])


def send_object_list(
    object_list: Sequence[Any],
    dst: int | None = None,
    group: Any = None,
    device: Any = None,
    group_dst: int | None = None,
    use_batch: bool = False,
    weights_only: bool = False,
) -> None:
    """Sends the list's items. A batch is no different from a send, so `use_batch` is moot."""
    if is_left_out(group, "send_object_list"):
        return
    exchange = _Exchange("send_object_list", group, device, weights_only)
    packed, peer = exchange.pack(list(object_list)), place_of(group, dst, group_dst, None)
    exchange.run(_group.SEND, [exchange.numbers([len(packed)])], root=peer)
    exchange.run(_group.SEND, [packed], root=peer)


def recv_object_list(
    object_list: list[Any],
    src: int | None = None,
    group: Any = None,
    device: Any = None,
    group_src: int | None = None,
    use_batch: bool = False,
    weights_only: bool = False,
) -> int:
    """Overwrites the list's items, by default from any rank. Returns the world's number for it."""
    if is_left_out(group, "recv_object_list"):
        return -1
    exchange = _Exchange("recv_object_list", group, device, weights_only)
    is_any = src is None and group_src is None
    peer = _group.ANY_RANK if is_any else place_of(group, src, group_src, None)
    length = exchange.numbers([0])
    peer = exchange.run(_group.RECEIVE, [length], root=peer)
    packed = exchange.room(int(length))
    exchange.run(_group.RECEIVE, [packed], root=peer)
    exchange.fill(object_list, exchange.unpack(packed))
    return _world.get_global_rank(group, peer)
