"""What changes how DistributedDataParallel communicates: hooks, and uneven inputs."""

from tensorglass.distributed.algorithms.join import Join, Joinable, JoinHook

__all__ = ["Join", "JoinHook", "Joinable"]
