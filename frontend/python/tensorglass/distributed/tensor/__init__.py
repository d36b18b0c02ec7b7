"""A tensor whose elements are spread over the ranks of a mesh of one dimension."""

from typing import Any

from tensorglass import _missing
from tensorglass.distributed.device_mesh import DeviceMesh, init_device_mesh
from tensorglass.distributed.tensor._api import DTensor, distribute_tensor
from tensorglass.distributed.tensor.placement_types import Partial, Placement, Replicate, Shard

__all__ = [
    "DTensor",
    "DeviceMesh",
    "Partial",
    "Placement",
    "Replicate",
    "Shard",
    "distribute_tensor",
    "init_device_mesh",
]


def __getattr__(name: str) -> Any:
    return _missing.submodule_or_error(__name__, name)
