"""The world, which is the group of all ranks, and the groups that are made from it."""

import atexit
import collections
import os
import sys
from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import Any

from tensorglass import _C, _types, cuda
from tensorglass.distributed import _rendezvous, constants
from tensorglass.distributed._group import ProcessGroup
from tensorglass.distributed._options import Backend
from tensorglass.distributed._stores import PrefixStore, Store, milliseconds

_NOT_A_MEMBER = -100


class _World:
    """What this process knows. Every rank numbers the groups alike, by making them in one order."""

    def __init__(self) -> None:
        self.default_pg: ProcessGroup | None = None
        self.groups: list[ProcessGroup] = []
        self.group_count = 0
        self.local_counts: collections.Counter[tuple[int, ...]] = collections.Counter()
        self.store: Store | None = None


world = _World()


class _HasWorld(type):
    @property
    def WORLD(cls) -> ProcessGroup | None:
        """The group of all ranks, or None before `init_process_group`."""
        return world.default_pg


class group(metaclass=_HasWorld):
    """Holds `WORLD`."""


class GroupMember(metaclass=_HasWorld):
    """Holds `WORLD`, and what `new_group` gives a rank that is not in the new group."""

    NON_GROUP_MEMBER = _NOT_A_MEMBER


def is_available() -> bool:
    """Whether TensorGlass was built with Gloo, as its wheels are."""
    return _C._c10d_is_built()


def is_nccl_available() -> bool:
    """Whether it was built with CUDA too, and NCCL can be loaded."""
    return is_available() and _C._c10d_has_nccl()


def is_backend_available(backend: str) -> bool:
    """Whether "gloo", "nccl", or each in a list such as "cpu:gloo,cuda:nccl", can be used."""
    tests = {"gloo": is_available, "nccl": is_nccl_available}
    names = [part.rpartition(":")[2] for part in backend.lower().split(",")]
    return all(name in tests and tests[name]() for name in names)


def is_initialized() -> bool:
    """Whether this process is in a world."""
    return world.default_pg is not None


def is_torchelastic_launched() -> bool:
    """Whether `torchrun` started this process."""
    return "TORCHELASTIC_RUN_ID" in os.environ


def get_node_local_rank(fallback_rank: int | None = None) -> int:
    """This process's number on its machine, from `LOCAL_RANK`."""
    if (rank := os.environ.get("LOCAL_RANK", fallback_rank)) is None:
        raise RuntimeError("LOCAL_RANK is not set; use torchrun, or give a fallback_rank")
    return int(rank)


def get_default_backend_for_device(device: _types.device | str) -> str:
    """ "nccl" for a GPU, and "gloo" for the CPU and sim."""
    kind = _types.device(device).type
    if kind not in Backend.default_device_backend_map:
        raise ValueError(f"no backend takes tensors on {kind}")
    return Backend.default_device_backend_map[kind]


def default_group() -> ProcessGroup:
    """The world."""
    if world.default_pg is None:
        raise ValueError("there is no default process group; call init_process_group first")
    return world.default_pg


def is_outside(group: Any) -> bool:
    """Whether `group` is what `new_group` gives a rank that it leaves out."""
    return type(group) is int and group == _NOT_A_MEMBER


def resolved(group: Any) -> ProcessGroup:
    """A group that this rank is in. None stands for the world."""
    if isinstance(group, ProcessGroup):
        return group
    if is_outside(group):
        raise ValueError("this rank is not in that group")
    if group is not None:
        raise TypeError(f"group must be a ProcessGroup or None, not {type(group).__name__}")
    return default_group()


def _config_of(backend: str) -> dict[str, str]:
    if backend == Backend.UNDEFINED:
        has_gpus = cuda.is_available() and is_nccl_available()
        return {"cpu": "gloo", "cuda": "nccl"} if has_gpus else {"cpu": "gloo"}
    spelled = {"gloo": "cpu:gloo,cuda:gloo", "nccl": "cuda:nccl"}.get(backend, backend)
    config = dict(part.strip().partition(":")[::2] for part in spelled.split(","))
    for kind, name in config.items():
        if name != "gloo" and (kind, name) != ("cuda", "nccl"):
            raise ValueError(
                f'the backends are "gloo", "nccl", and lists such as "cpu:gloo,cuda:nccl"; '
                f"TensorGlass lacks {backend!r}"
            )
    return config


def _timeout_for(backend: str, timeout: timedelta | None, pg_options: Any) -> timedelta:
    if pg_options is not None:
        raise NotImplementedError("TensorGlass lacks pg_options")
    if timeout is None:
        is_nccl = backend == Backend.NCCL
        return constants.default_pg_nccl_timeout if is_nccl else constants.default_pg_timeout
    milliseconds(timeout)
    return timeout


def _make_group(
    store: Store,
    name: str,
    rank: int,
    ranks: Sequence[int],
    backend: str,
    timeout: timedelta,
    device_id: _types.device | int | None,
) -> ProcessGroup:
    made = ProcessGroup.__new__(ProcessGroup)
    if device_id is not None:
        made.bound_device_id = _types.device(device_id)
    made._join(PrefixStore(name, store), rank, ranks, timeout, name, _config_of(backend))
    made._backend_name = str(backend)
    world.groups.append(made)
    return made


def init_process_group(
    backend: str | None = None,
    init_method: str | None = None,
    timeout: timedelta | None = None,
    world_size: int = -1,
    rank: int = -1,
    store: Store | None = None,
    group_name: str = "",
    pg_options: Any = None,
    device_id: _types.device | int | None = None,
) -> None:
    """Joins the world, and blocks until every rank has.

    The ranks meet in `store`, or else at `init_method`: "env://", which is the default and what
    `torchrun` prepares, "tcp://HOST:PORT", or "file:///PATH". `timeout` limits that, and each
    collective. The world is always called "0", whatever `group_name` is.
    """
    if world.default_pg is not None:
        raise ValueError("init_process_group has been called; call destroy_process_group first")
    backend = Backend(backend or Backend.UNDEFINED)
    timeout = _timeout_for(backend, timeout, pg_options)
    if "nccl" in _config_of(backend).values() and not is_nccl_available():
        raise RuntimeError(
            'the backend "nccl" needs a TensorGlass that was built with CUDA, and NVIDIA\'s '
            'libnccl.so.2 where the loader looks; "gloo" takes tensors on any device'
        )
    if store is None:
        url = init_method or "env://"
        store, rank, world_size = _rendezvous.rendezvous(url, rank, world_size, timeout)
    elif init_method is not None:
        raise ValueError("init_process_group takes a store or an init_method, and not both")
    else:
        _rendezvous.check_rank(rank, world_size)
        store = _rendezvous.fresh_part(PrefixStore("groups", store), rank)
    made = _make_group(store, "0", rank, range(world_size), backend, timeout, device_id)
    made.group_desc = "default_pg"
    world.default_pg, world.store, world.group_count = made, store, 1


def destroy_process_group(group: Any = None) -> None:
    """Waits for this rank's collectives, and leaves a group. Leaving the world leaves them all."""
    if is_outside(group):
        return
    leaving = resolved(group)
    if leaving not in world.groups:
        raise ValueError("that group has been destroyed, or was not made by new_group")
    if leaving is world.default_pg:
        _leave_all(is_orderly=True)
    else:
        world.groups.remove(leaving)
        leaving.shutdown()


def _leave_all(is_orderly: bool) -> None:
    try:
        while world.groups:
            world.groups.pop()._leave(is_orderly)
    finally:
        vars(world).update(vars(_World()))


@atexit.register
def _leave_at_exit() -> None:
    # After an uncaught exception, the collectives in flight may never be matched.
    _leave_all(is_orderly=hasattr(sys, "ps1") or not hasattr(sys, "last_value"))


def new_group(
    ranks: Iterable[int] | None = None,
    timeout: timedelta | None = None,
    backend: str | None = None,
    pg_options: Any = None,
    use_local_synchronization: bool = False,
    group_desc: str | None = None,
    device_id: _types.device | int | None = None,
    sort_ranks: bool = True,
) -> Any:
    """A group of some of the world's ranks. The others get `GroupMember.NON_GROUP_MEMBER`.

    Every rank must call it, in the same order, unless `use_local_synchronization` is given. By
    default the group has the world's backend and timeout.
    """
    everyone = default_group()
    members = list(range(everyone.size())) if ranks is None else [int(rank) for rank in ranks]
    if len(set(members)) != len(members):
        raise ValueError(f"new_group: {members} has a rank twice")
    if not all(0 <= rank < everyone.size() for rank in members):
        raise ValueError(f"new_group: {members} are not all in a world of {everyone.size()}")
    members = sorted(members) if sort_ranks else members
    backend = Backend(backend or everyone._backend_name)
    timeout = _timeout_for(backend, everyone._timeout if timeout is None else timeout, pg_options)
    if use_local_synchronization:
        world.local_counts[tuple(members)] += 1
        name = f"{','.join(map(str, members))}#{world.local_counts[tuple(members)]}"
    else:
        name, world.group_count = str(world.group_count), world.group_count + 1
    if everyone.rank() not in members:
        return None if use_local_synchronization else _NOT_A_MEMBER

    assert world.store is not None
    # Some programs give each rank only the group that it is in, under one number.
    store = PrefixStore(f"{members[0]} {hash(tuple(members))}", world.store)
    place = members.index(everyone.rank())
    made = _make_group(store, name, place, members, backend, timeout, device_id)
    made.group_desc = group_desc or made.group_desc
    return made


def new_subgroups_by_enumeration(
    ranks_per_subgroup_list: Sequence[Sequence[int]],
    timeout: timedelta | None = None,
    backend: str | None = None,
    pg_options: Any = None,
    group_desc: str | None = None,
) -> tuple[ProcessGroup | None, list[Any]]:
    """Makes groups that share no rank. Returns this rank's, and the list of all."""
    listed = [rank for ranks in ranks_per_subgroup_list for rank in ranks]
    if not listed or len(set(listed)) != len(listed):
        raise ValueError(f"expected lists of ranks with none twice, not {ranks_per_subgroup_list}")
    groups = [
        new_group(ranks, timeout, backend, pg_options, group_desc=group_desc)
        for ranks in ranks_per_subgroup_list
    ]
    return next((one for one in groups if not is_outside(one)), None), groups


def new_subgroups(
    group_size: int | None = None,
    group: Any = None,
    timeout: timedelta | None = None,
    backend: str | None = None,
    pg_options: Any = None,
    group_desc: str | None = None,
) -> tuple[ProcessGroup | None, list[Any]]:
    """Cuts `group` into runs of `group_size` ranks, by default as many as this machine has GPUs."""
    ranks, size = resolved(group)._ranks, cuda.device_count() if group_size is None else group_size
    if size <= 0 or len(ranks) % size != 0:
        raise ValueError(f"new_subgroups: cannot cut {len(ranks)} ranks into groups of {size}")
    runs = [ranks[start : start + size] for start in range(0, len(ranks), size)]
    return new_subgroups_by_enumeration(runs, timeout, backend, pg_options, group_desc)


def get_rank(group: Any = None) -> int:
    """This process's place in the group, or -1 if it is not in it."""
    return -1 if is_outside(group) else resolved(group).rank()


def get_world_size(group: Any = None) -> int:
    """How many ranks the group has, or -1 if this process is not in it."""
    return -1 if is_outside(group) else resolved(group).size()


def get_backend(group: Any = None) -> Backend:
    """The backend as it was asked for, or "undefined" if it was not."""
    return Backend(resolved(group)._backend_name)


def get_backend_config(group: Any = None) -> str:
    """The backend for each kind of device, such as "cpu:gloo,cuda:nccl"."""
    return ",".join(f"{kind}:{name}" for kind, name in resolved(group)._config.items())


def get_process_group_ranks(group: Any) -> list[int]:
    """The world's number for each rank of the group."""
    return list(resolved(group)._ranks)


def get_global_rank(group: Any, group_rank: int) -> int:
    """The world's number for a rank of the group."""
    ranks = resolved(group)._ranks
    if not 0 <= group_rank < len(ranks):
        raise ValueError(f"there is no rank {group_rank} in a group of {len(ranks)}")
    return ranks[group_rank]


def get_group_rank(group: Any, global_rank: int) -> int:
    """The group's number for a rank of the world."""
    ranks = resolved(group)._ranks
    if global_rank not in ranks:
        raise ValueError(f"rank {global_rank} is not in the group of ranks {ranks}")
    return ranks.index(global_rank)


def get_pg_count() -> int:
    """How many groups have been made, the world included."""
    return world.group_count
