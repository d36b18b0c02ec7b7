"""Turns nested state into named entries, and says which part of each this rank has."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import tensorglass as torch
from tensorglass._tensor import Tensor
from tensorglass.distributed.checkpoint.metadata import ChunkStorageMetadata
from tensorglass.distributed.checkpoint.stateful import Stateful
from tensorglass.distributed.tensor import DTensor

__all__ = ["DefaultLoadPlanner", "DefaultSavePlanner"]

_Path = tuple[str | int, ...]


@dataclass
class DefaultSavePlanner:
    """Each shard is written by its rank, and what several ranks have by the first of them."""


@dataclass
class DefaultLoadPlanner:
    """With `allow_partial_load`, an entry that the checkpoint lacks is left as it is."""

    allow_partial_load: bool = False


def _with_states(state_dict: Mapping[str, Any]) -> dict[str, Any]:
    """The dict, with each Stateful replaced by its state. Ranks ask in one order."""
    if not isinstance(state_dict, Mapping):
        raise TypeError(f"a checkpoint is a dict, not a {type(state_dict).__name__}")
    names = sorted((key for key in state_dict if isinstance(state_dict[key], Stateful)), key=str)
    return {**state_dict, **{name: state_dict[name].state_dict() for name in names}}


def _is_branch(value: Any) -> bool:
    """A list of plain values is one entry."""
    if isinstance(value, list):
        return any(isinstance(item, Tensor) or _is_branch(item) for item in value)
    return isinstance(value, Mapping)


def _walk(branch: Any, path: _Path) -> Iterator[tuple[_Path, Any, Any]]:
    for key, value in branch.items() if isinstance(branch, Mapping) else enumerate(branch):
        below = (*path, str(key) if isinstance(branch, Mapping) else key)
        if _is_branch(value):
            yield from _walk(value, below)
        else:
            yield below, branch, key


def _entries(state: Mapping[str, Any]) -> dict[str, tuple[_Path, Any, Any]]:
    """For each entry's dotted name: its path, its container, and its key in that."""
    entries = {}
    for entry in _walk(state, ()):
        name = ".".join(map(str, entry[0]))
        if name in entries:
            raise ValueError(f"two entries of the state would both be called {name!r}")
        entries[name] = entry
    return entries


def _own_chunk(name: str, tensor: Tensor) -> tuple[Tensor, ChunkStorageMetadata]:
    """What this rank holds of a tensor, and where that lies in the whole."""
    offsets = (0,) * tensor.dim()
    if tensor.is_meta or tensor.is_sparse:
        raise ValueError(f"{name} is {'sparse' if tensor.is_sparse else 'on the meta device'}")
    if isinstance(tensor, DTensor):
        if tensor._spec.placement.is_partial():
            raise ValueError(f"{name} is a Partial DTensor; redistribute() it first")
        offsets, tensor = tensor._spec.offsets(), tensor._local_tensor
    return tensor.detach(), ChunkStorageMetadata(torch.Size(offsets), tensor.shape)
