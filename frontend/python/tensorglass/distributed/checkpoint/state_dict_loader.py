"""Loads into state that exists. Each rank reads the chunks that overlap what it holds."""

import math
import os
from typing import Any

import tensorglass as torch
from tensorglass import _C
from tensorglass._tensor import Tensor
from tensorglass.distributed.checkpoint.api import _Ranks
from tensorglass.distributed.checkpoint.default_planner import (
    DefaultLoadPlanner,
    _entries,
    _own_chunk,
    _with_states,
)
from tensorglass.distributed.checkpoint.filesystem import FileSystemReader
from tensorglass.distributed.checkpoint.metadata import (
    ChunkStorageMetadata,
    Metadata,
    MetadataIndex,
    TensorStorageMetadata,
)
from tensorglass.distributed.checkpoint.stateful import Stateful

__all__ = ["load"]


# [overlap]
def _read_box(
    reader: FileSystemReader, metadata: Metadata, name: str, wanted: ChunkStorageMetadata
) -> Tensor:
    """Puts one box of a tensor together from the saved chunks, however those were cut."""
    entry: Any = metadata.state_dict_metadata[name]
    box: Tensor = torch.zeros(wanted.sizes, dtype=entry.properties.dtype, device="cpu")
    filled = 0
    for chunk in entry.chunks:
        edges = zip(wanted.offsets, wanted.sizes, chunk.offsets, chunk.sizes, strict=True)
        shared = [(max(a, b), min(a + m, b + n)) for a, m, b, n in edges]
        if any(start >= stop for start, stop in shared):
            continue
        saved = reader._read(metadata, MetadataIndex(name, chunk.offsets))
        if not isinstance(saved, Tensor) or tuple(saved.shape) != tuple(chunk.sizes):
            raise RuntimeError(f"a chunk of {name} is not what the index says")
        box[_within(wanted, shared)] = saved.detach()[_within(chunk, shared)]
        filled += math.prod(stop - start for start, stop in shared)
    if filled != box.numel():
        raise RuntimeError(f"the saved chunks of {name} do not make up the whole")
    return box


# [overlap]


def _within(box: ChunkStorageMetadata, spans: list[tuple[int, int]]) -> tuple[slice, ...]:
    pairs = zip(spans, box.offsets, strict=True)
    return tuple(slice(start - offset, stop - offset) for (start, stop), offset in pairs)


def _read_entry(reader: FileSystemReader, metadata: Metadata, name: str, target: Any) -> Any:
    entry = metadata.state_dict_metadata[name]
    if not isinstance(entry, TensorStorageMetadata):
        if isinstance(target, Tensor):
            raise ValueError(f"{name} is a tensor here, and something else in the checkpoint")
        return reader._read(metadata, MetadataIndex(name))
    if not isinstance(target, Tensor):
        whole = ChunkStorageMetadata(torch.Size([0] * len(entry.size)), entry.size)
        if sum(math.prod(chunk.sizes) for chunk in entry.chunks) != math.prod(entry.size):
            raise RuntimeError(f"the saved chunks of {name} do not make up the whole")
        return _read_box(reader, metadata, name, whole)
    if tuple(entry.size) != tuple(target.shape):
        raise ValueError(
            f"{name} has the shape {list(target.shape)} here, and {list(entry.size)} in the "
            "checkpoint"
        )
    return _read_box(reader, metadata, name, _own_chunk(name, target)[1])


def load(
    state_dict: dict[str, Any],
    *,
    checkpoint_id: str | os.PathLike[str] | None = None,
    storage_reader: FileSystemReader | None = None,
    planner: DefaultLoadPlanner | None = None,
    process_group: Any = None,
    no_dist: bool = False,
) -> None:
    """Overwrites the entries of `state_dict` with the saved ones. Every rank calls it.

    The tensors may be sharded in any way, whatever way they were saved. All is read before anything
    is written, so if any rank fails, no rank's state changes.
    """
    if type(planner) not in (type(None), DefaultLoadPlanner):
        raise NotImplementedError("TensorGlass loads with the default planner only")
    reader = storage_reader if checkpoint_id is None else FileSystemReader(checkpoint_id)
    if not isinstance(reader, FileSystemReader):
        raise RuntimeError("load: give a folder as checkpoint_id, or a FileSystemReader")
    state = _with_states(state_dict)
    entries, values = _entries(state), {}

    def read() -> None:
        metadata = reader.read_metadata()
        missing = [name for name in entries if name not in metadata.state_dict_metadata]
        if missing and not (planner and planner.allow_partial_load):
            more = f" and {len(missing) - 5} more" if len(missing) > 5 else ""
            raise RuntimeError(f"the checkpoint lacks {', '.join(missing[:5])}{more}")
        for name, (_, container, key) in entries.items():
            if name in metadata.state_dict_metadata:
                values[name] = _read_entry(reader, metadata, name, container[key])

    _Ranks(process_group, no_dist, f"cannot load {reader.path}:").together(read)
    for name in list(values):
        _, container, key = entries[name]
        if isinstance(target := container[key], Tensor):
            _own_chunk(name, target)[0].copy_(values.pop(name))
            _C._bump_version(target)
        else:
            container[key] = values.pop(name)
    for key in sorted(state, key=str):
        if isinstance(state_dict[key], Stateful):
            state_dict[key].load_state_dict(state[key])
        else:
            state_dict[key] = state[key]
