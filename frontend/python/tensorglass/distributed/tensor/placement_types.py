"""How the tensors that the ranks hold make up a whole one."""

from dataclasses import dataclass
from typing import Any

from tensorglass import _missing

__all__ = ["Partial", "Placement", "Replicate", "Shard"]


class Placement:
    """The base of the three ways."""

    def is_shard(self, dim: int | None = None) -> bool:
        """Whether it is a `Shard`, along `dim` if that is given."""
        return isinstance(self, Shard) and dim in (None, self.dim)

    def is_replicate(self) -> bool:
        """Whether it is `Replicate`."""
        return isinstance(self, Replicate)

    def is_partial(self, reduce_op: str | None = None) -> bool:
        """Whether it is a `Partial`, by `reduce_op` if that is given."""
        return isinstance(self, Partial) and reduce_op in (None, self.reduce_op)


@dataclass(frozen=True)
class Shard(Placement):
    """Each rank has a run of the dimension `dim`. The last runs may be short, or empty."""

    dim: int

    # [run]
    @staticmethod
    def local_shard_size_and_offset(
        curr_local_size: int, num_chunks: int, rank: int
    ) -> tuple[int, int]:
        """The length and the start of a rank's run."""
        longest = -(-curr_local_size // num_chunks)
        start = min(rank * longest, curr_local_size)
        return min(longest, curr_local_size - start), start

    # [run]

    def __str__(self) -> str:
        return f"S({self.dim})"


@dataclass(frozen=True)
class Replicate(Placement):
    """Each rank has the whole."""

    def __str__(self) -> str:
        return "R"


@dataclass(frozen=True)
class Partial(Placement):
    """Each rank has a term, and the whole is their "sum", "avg", "max", "min" or "product"."""

    reduce_op: str = "sum"

    def __post_init__(self) -> None:
        if self.reduce_op not in ("sum", "avg", "max", "min", "product"):
            raise ValueError(f"Partial: terms cannot be combined by {self.reduce_op!r}")

    def __repr__(self) -> str:
        return f"Partial({self.reduce_op})"

    def __str__(self) -> str:
        return f"P({self.reduce_op})"


def __getattr__(name: str) -> Any:
    return _missing.submodule_or_error(__name__, name)
