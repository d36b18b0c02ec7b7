"""Fully sharded data parallelism: each rank keeps a part of every parameter.

A module's parameters are gathered just before it runs, and freed after. Each rank gets only its
part of the mean gradient, so the optimizer's state is sharded too.
"""

from typing import Any

from tensorglass import _missing
from tensorglass.distributed.fsdp._api import (
    FSDPModule,
    UnshardHandle,
    fully_shard,
    register_fsdp_forward_method,
)
from tensorglass.distributed.fsdp._policies import (
    CPUOffloadPolicy,
    MixedPrecisionPolicy,
    OffloadPolicy,
)

__all__ = [
    "CPUOffloadPolicy",
    "FSDPModule",
    "MixedPrecisionPolicy",
    "OffloadPolicy",
    "UnshardHandle",
    "fully_shard",
    "register_fsdp_forward_method",
]


def __getattr__(name: str) -> Any:
    return _missing.submodule_or_error(__name__, name)
