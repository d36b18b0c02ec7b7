"""Sends and receives between two ranks.

Messages with one peer and one tag arrive in order. A receive must have the dtype and the number of
elements that were sent. None of them waits behind another peer's, so they need no batching.
"""

from collections.abc import Callable, Sequence
from typing import Any

from tensorglass._tensor import Tensor
from tensorglass.distributed import _group, _world
from tensorglass.distributed._collectives import is_left_out, place_of
from tensorglass.distributed._work import Work


def _transfer(
    waits: bool, kind: int, tensor: Tensor, group: Any, tag: int, *peer: int | None
) -> Any:
    if is_left_out(group, "send" if kind == _group.SEND else "recv", depth=4):
        return None
    in_world, in_group = peer
    if kind == _group.RECEIVE and in_world is None and in_group is None:
        place = _group.ANY_RANK
    elif (place := place_of(group, in_world, in_group, None)) < 0:
        raise ValueError(f"there is no rank {place}")
    return _world.resolved(group)._start(waits, kind, [tensor], root=place, tag=tag)


def send(
    tensor: Tensor,
    dst: int | None = None,
    group: Any = None,
    tag: int = 0,
    group_dst: int | None = None,
) -> None:
    """Sends `tensor`, and blocks until the receiver has asked for it and it is on its way."""
    _transfer(True, _group.SEND, tensor, group, tag, dst, group_dst)


def recv(
    tensor: Tensor,
    src: int | None = None,
    group: Any = None,
    tag: int = 0,
    group_src: int | None = None,
) -> int:
    """Receives into `tensor`, by default from any rank. Returns the world's number for that."""
    source = _transfer(True, _group.RECEIVE, tensor, group, tag, src, group_src)
    return -1 if source is None else _world.get_global_rank(group, source)


def isend(
    tensor: Tensor,
    dst: int | None = None,
    group: Any = None,
    tag: int = 0,
    group_dst: int | None = None,
) -> Work | None:
    """Starts a `send`. Its timeout runs from when it is first waited for."""
    work: Work | None = _transfer(False, _group.SEND, tensor, group, tag, dst, group_dst)
    return work


def irecv(
    tensor: Tensor,
    src: int | None = None,
    group: Any = None,
    tag: int = 0,
    group_src: int | None = None,
) -> Work | None:
    """Starts a `recv`. Its timeout runs from when it is first waited for."""
    work: Work | None = _transfer(False, _group.RECEIVE, tensor, group, tag, src, group_src)
    return work


class P2POp:
    """An `isend` or an `irecv`, for `batch_isend_irecv`."""

    def __init__(
        self,
        op: Callable[..., Work | None],
        tensor: Tensor,
        peer: int | None = None,
        group: Any = None,
        tag: int = 0,
        group_peer: int | None = None,
    ) -> None:
        if op not in (isend, irecv):
            raise ValueError(f"a P2POp's op is isend or irecv, not {op!r}")
        self.op, self.tensor, self.group, self.tag = op, tensor, _world.resolved(group), tag
        self.group_peer = place_of(group, peer, group_peer, None)
        self.peer = _world.get_global_rank(group, self.group_peer)


def batch_isend_irecv(p2p_op_list: Sequence[P2POp]) -> list[Work]:
    """Starts them all, and returns a Work for each."""
    if not p2p_op_list or not all(isinstance(one, P2POp) for one in p2p_op_list):
        raise ValueError("batch_isend_irecv takes a list of P2POps, with at least one")
    works = (one.op(one.tensor, None, one.group, one.tag, one.group_peer) for one in p2p_op_list)
    return [work for work in works if work is not None]
