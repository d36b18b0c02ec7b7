"""The settings of `fully_shard` that are objects."""

from dataclasses import dataclass

import tensorglass as torch


@dataclass(frozen=True)
class MixedPrecisionPolicy:
    """The dtypes in which a module computes and communicates. The shards keep their own."""

    #: Of the gathered parameters, and so of forward, backward and the all-gather.
    param_dtype: torch.dtype | None = None
    #: Of the reduce-scatter, and of gradients that wait for one. By default, `param_dtype`.
    reduce_dtype: torch.dtype | None = None
    #: Of the module's floating-point results.
    output_dtype: torch.dtype | None = None
    #: Whether its floating-point arguments become `param_dtype`.
    cast_forward_inputs: bool = True


@dataclass(frozen=True)
class OffloadPolicy:
    """The shards stay on the mesh's device."""


@dataclass(frozen=True)
class CPUOffloadPolicy(OffloadPolicy):
    """The shards, their gradients and the optimizer's state are kept on the CPU."""

    pin_memory: bool = True
