"""The names of backends, the reductions, and the options of a ProcessGroup's own methods."""

import enum
from dataclasses import dataclass
from datetime import timedelta
from typing import ClassVar


class ReduceOp(enum.Enum):
    """How the ranks' elements are combined. AVG needs floating point, and the last three bits."""

    SUM, AVG, PRODUCT, MIN, MAX, BAND, BOR, BXOR = range(8)

    def __int__(self) -> int:
        return int(self.value)


ReduceOp.RedOpType = ReduceOp  # type: ignore[attr-defined]


class Backend(str):
    """The name of a backend, in lower case."""

    UNDEFINED, GLOO, NCCL = "undefined", "gloo", "nccl"
    MPI, UCC, XCCL = "mpi", "ucc", "xccl"
    backend_list: ClassVar[list[str]] = [UNDEFINED, GLOO, NCCL]
    default_device_backend_map: ClassVar[dict[str, str]] = {"cpu": GLOO, "sim": GLOO, "cuda": NCCL}

    def __new__(cls, name: str) -> "Backend":
        if not isinstance(name, str):
            raise ValueError(f"a backend's name is a string, not {type(name).__name__}")
        return super().__new__(cls, name.lower())


@dataclass
class Options:
    """The options of every collective. Each reads those that concern it."""

    reduceOp: ReduceOp = ReduceOp.SUM
    rootRank: int = 0
    timeout: timedelta | None = None
