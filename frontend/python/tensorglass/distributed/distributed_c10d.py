"""Stores, process groups and collectives, under the names that PyTorch's module of this name has.

The modules that it imports each hold one part.
"""

from typing import Any

from tensorglass import _missing
from tensorglass.distributed import _group, _options
from tensorglass.distributed._collectives import (
    all_gather,
    all_gather_single,
    all_reduce,
    all_reduce_coalesced,
    all_to_all,
    all_to_all_single,
    barrier,
    broadcast,
    gather,
    gather_single,
    monitored_barrier,
    reduce,
    reduce_scatter,
    reduce_scatter_single,
    scatter,
)
from tensorglass.distributed._errors import (
    DistBackendError,
    DistError,
    DistNetworkError,
    DistStoreError,
)
from tensorglass.distributed._group import ProcessGroup, ProcessGroupGloo
from tensorglass.distributed._objects import (
    all_gather_object,
    broadcast_object_list,
    gather_object,
    recv_object_list,
    scatter_object_list,
    send_object_list,
)
from tensorglass.distributed._options import Backend, ReduceOp
from tensorglass.distributed._stores import FileStore, HashStore, PrefixStore, Store, TCPStore
from tensorglass.distributed._transfers import P2POp, batch_isend_irecv, irecv, isend, recv, send
from tensorglass.distributed._work import Work
from tensorglass.distributed._world import (
    GroupMember,
    destroy_process_group,
    get_backend,
    get_backend_config,
    get_default_backend_for_device,
    get_global_rank,
    get_group_rank,
    get_node_local_rank,
    get_pg_count,
    get_process_group_ranks,
    get_rank,
    get_world_size,
    group,
    init_process_group,
    is_available,
    is_backend_available,
    is_initialized,
    is_nccl_available,
    is_torchelastic_launched,
    new_group,
    new_subgroups,
    new_subgroups_by_enumeration,
)
from tensorglass.distributed._world import default_group as _get_default_group
from tensorglass.distributed._world import is_outside as _rank_not_in_group  # noqa: F401
from tensorglass.distributed._world import world as _world
from tensorglass.distributed.constants import default_pg_timeout

__all__ = [
    "AllToAllOptions",
    "AllreduceOptions",
    "Backend",
    "BarrierOptions",
    "BroadcastOptions",
    "DistBackendError",
    "DistError",
    "DistNetworkError",
    "DistStoreError",
    "FileStore",
    "GroupMember",
    "HashStore",
    "P2POp",
    "PrefixStore",
    "ProcessGroup",
    "ProcessGroupGloo",
    "ReduceOp",
    "ReduceOptions",
    "ReduceScatterOptions",
    "Store",
    "TCPStore",
    "Work",
    "all_gather",
    "all_gather_into_tensor",
    "all_gather_object",
    "all_gather_single",
    "all_reduce",
    "all_reduce_coalesced",
    "all_to_all",
    "all_to_all_single",
    "barrier",
    "batch_isend_irecv",
    "broadcast",
    "broadcast_object_list",
    "default_pg_timeout",
    "destroy_process_group",
    "gather",
    "gather_into_tensor",
    "gather_object",
    "gather_single",
    "get_backend",
    "get_backend_config",
    "get_default_backend_for_device",
    "get_global_rank",
    "get_group_rank",
    "get_node_local_rank",
    "get_pg_count",
    "get_process_group_ranks",
    "get_rank",
    "get_world_size",
    "group",
    "init_process_group",
    "irecv",
    "is_available",
    "is_backend_available",
    "is_gloo_available",
    "is_initialized",
    "is_mpi_available",
    "is_nccl_available",
    "is_torchelastic_launched",
    "is_ucc_available",
    "is_xccl_available",
    "isend",
    "monitored_barrier",
    "new_group",
    "new_subgroups",
    "new_subgroups_by_enumeration",
    "record_comm",
    "recv",
    "recv_object_list",
    "reduce",
    "reduce_scatter",
    "reduce_scatter_single",
    "reduce_scatter_tensor",
    "scatter",
    "scatter_object_list",
    "send",
    "send_object_list",
]

all_gather_into_tensor = all_gather_single
gather_into_tensor = gather_single
reduce_scatter_tensor = reduce_scatter_single
record_comm = _group.labelled
is_gloo_available = is_available
AllToAllOptions = AllreduceOptions = BarrierOptions = _options.Options
BroadcastOptions = ReduceOptions = ReduceScatterOptions = _options.Options


def is_mpi_available() -> bool:
    """TensorGlass has no such backend."""
    return False


is_ucc_available = is_xccl_available = is_mpi_available


def _get_default_store() -> Store:
    """The store in which the world met, which libraries borrow."""
    _get_default_group()
    assert _world.store is not None
    return _world.store


def __getattr__(name: str) -> Any:
    return _missing.submodule_or_error(__name__, name)
