"""Saves in three steps: agree on who writes what, write, and commit."""

import copy
import functools
import os
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

import tensorglass as torch
from tensorglass import distributed as dist
from tensorglass._tensor import Tensor
from tensorglass.distributed.checkpoint.api import _Ranks
from tensorglass.distributed.checkpoint.default_planner import (
    DefaultSavePlanner,
    _entries,
    _own_chunk,
    _with_states,
)
from tensorglass.distributed.checkpoint.filesystem import FileSystemWriter
from tensorglass.distributed.checkpoint.metadata import (
    BytesStorageMetadata,
    Metadata,
    MetadataIndex,
    TensorProperties,
    TensorStorageMetadata,
)

__all__ = ["async_save", "save"]

_Id = str | os.PathLike[str] | None


class _Offer(NamedTuple):
    """What one rank has of one entry."""

    path: tuple[str | int, ...]
    entry: Any
    value: Any


def _offers(state: Mapping[str, Any]) -> dict[MetadataIndex, _Offer]:
    offers = {}
    for name, (path, container, key) in _entries(state).items():
        value = container[key]
        if isinstance(value, Tensor):
            local, chunk = _own_chunk(name, value)
            entry = TensorStorageMetadata(TensorProperties(value.dtype), value.shape, [chunk])
            if local.numel() or not value.numel():  # An empty shard has nothing to add.
                offers[MetadataIndex(name, chunk.offsets)] = _Offer(path, entry, local)
        else:
            offers[MetadataIndex(name)] = _Offer(path, BytesStorageMetadata(), value)
    return offers


def _form(entry: Any) -> str:
    is_tensor = isinstance(entry, TensorStorageMetadata)
    return f"{entry.properties.dtype}{list(entry.size)}" if is_tensor else "no tensor"


def _share_out(metadata: Metadata, offers_by_rank: list[Any]) -> list[list[MetadataIndex]]:
    """Fills in the entries, and gives each chunk to the first rank that has it."""
    shares: list[list[MetadataIndex]] = [[] for _ in offers_by_rank]
    taken = set()
    for rank, offers in enumerate(offers_by_rank):
        for index, path, entry in offers:
            known: Any = metadata.state_dict_metadata.setdefault(index.fqn, entry)
            metadata.planner_data.setdefault(index.fqn, path)
            if _form(known) != _form(entry):
                raise ValueError(
                    f"{index.fqn} is {_form(entry)} on rank {rank} and {_form(known)} on another; "
                    "give what differs between ranks a name for each"
                )
            if index not in taken:
                taken.add(index)
                shares[rank].append(index)
                if known is not entry:
                    known.chunks += entry.chunks
    for name, entry in metadata.state_dict_metadata.items():
        if isinstance(entry, TensorStorageMetadata) and (
            sum(chunk.sizes.numel() for chunk in entry.chunks) != entry.size.numel()
        ):
            raise ValueError(
                f"the shards of {name} on the ranks that save do not make up the whole"
            )
    return shares


def _compact(value: Any) -> Any:
    """A tensor is saved with all of its storage, so it must have no more than its own elements."""
    if not isinstance(value, Tensor):
        return value
    is_compact = value.is_contiguous() and value.untyped_storage().nbytes() == value.nbytes
    return value.to("cpu", memory_format=torch.contiguous_format, copy=not is_compact)


def _save(find_offers: Any, writer: FileSystemWriter, ranks: _Ranks) -> Metadata:
    metadata = Metadata({}, {}, {})
    offers: dict[MetadataIndex, _Offer] = {}

    def describe() -> list[Any]:
        offers.update(find_offers())
        return [(index, offer.path, offer.entry) for index, offer in offers.items()]

    def plan(described: list[Any]) -> list[Any]:
        shares, generation = _share_out(metadata, described), writer._next_generation()
        return [(share, generation) for share in shares]

    share, generation = ranks.together(describe, plan)

    def values() -> Iterator[tuple[MetadataIndex, Any]]:
        return ((index, _compact(offers[index].value)) for index in share)

    def commit(places_by_rank: list[Any]) -> list[Metadata]:
        for places in places_by_rank:
            metadata.storage_data.update(places)
        writer._commit(metadata, generation)
        return [metadata] * ranks.size

    name = f"__{ranks.rank}_{generation}.distcp"
    saved: Metadata = ranks.together(lambda: writer._write(name, values()), commit)
    return saved


def _writer(checkpoint_id: _Id, writer: FileSystemWriter | None, planner: Any) -> FileSystemWriter:
    if type(planner) not in (type(None), DefaultSavePlanner):
        raise NotImplementedError("TensorGlass saves with the default planner only")
    if writer is None and checkpoint_id is None:
        raise RuntimeError("save: give a folder as checkpoint_id, or a storage_writer")
    if not isinstance(writer, FileSystemWriter | None):
        raise NotImplementedError("TensorGlass saves with a FileSystemWriter only")
    if checkpoint_id is None:
        return writer  # type: ignore[return-value]
    options = {"sync_files": writer.sync_files, "overwrite": writer.overwrite} if writer else {}
    return FileSystemWriter(checkpoint_id, **options)


def _failure(writer: FileSystemWriter) -> str:
    return f"cannot save to {writer.path}:"


def save(
    state_dict: Mapping[str, Any],
    *,
    checkpoint_id: _Id = None,
    storage_writer: FileSystemWriter | None = None,
    planner: DefaultSavePlanner | None = None,
    process_group: Any = None,
    no_dist: bool = False,
) -> Metadata:
    """Saves nested dicts of tensors, DTensors, plain values and Statefuls. Every rank calls it.

    What is not sharded is taken to be the same on every rank. If the save fails or is killed, the
    folder holds the checkpoint that it held before.
    """
    writer, state = _writer(checkpoint_id, storage_writer, planner), _with_states(state_dict)
    ranks = _Ranks(process_group, no_dist, _failure(writer))
    return _save(lambda: _offers(state), writer, ranks)


@functools.cache
def _background(process: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(1, "checkpoint")


@functools.lru_cache(maxsize=1)
def _group_beside(world: Any) -> Any:
    # Collectives are matched by their order, so a second thread needs a group of its own.
    return dist.new_group(backend="gloo")


def async_save(
    state_dict: Mapping[str, Any],
    *,
    checkpoint_id: _Id = None,
    storage_writer: FileSystemWriter | None = None,
    planner: DefaultSavePlanner | None = None,
    process_group: Any = None,
    no_dist: bool = False,
) -> "Future[Metadata]":
    """Copies the state to the CPU, and saves the copy on another thread while training goes on.

    Nothing else may use a `process_group` that is given, until the future is done.
    """
    writer, copies = _writer(checkpoint_id, storage_writer, planner), {}
    for index, offer in _offers(_with_states(state_dict)).items():
        value = offer.value
        value = value.to("cpu", copy=True) if isinstance(value, Tensor) else copy.deepcopy(value)
        copies[index] = offer._replace(value=value)
    if process_group is None and dist.is_initialized() and not no_dist:
        process_group = _group_beside(dist.group.WORLD)
    ranks = _Ranks(process_group, no_dist, _failure(writer))
    return _background(os.getpid()).submit(_save, lambda: copies, writer, ranks)
