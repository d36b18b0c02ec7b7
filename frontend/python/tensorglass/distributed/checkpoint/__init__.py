"""Checkpoints to which every rank writes its own shards, and that any number of ranks can load.

They are folders in PyTorch's format. See docs/formats.md.
"""

from typing import Any

from tensorglass import _missing
from tensorglass.distributed.checkpoint import state_dict as state_dict
from tensorglass.distributed.checkpoint.api import CheckpointException
from tensorglass.distributed.checkpoint.default_planner import (
    DefaultLoadPlanner,
    DefaultSavePlanner,
)
from tensorglass.distributed.checkpoint.filesystem import FileSystemReader, FileSystemWriter
from tensorglass.distributed.checkpoint.metadata import (
    BytesStorageMetadata,
    ChunkStorageMetadata,
    Metadata,
    TensorStorageMetadata,
)
from tensorglass.distributed.checkpoint.state_dict_loader import load
from tensorglass.distributed.checkpoint.state_dict_saver import async_save, save

__all__ = [
    "BytesStorageMetadata",
    "CheckpointException",
    "ChunkStorageMetadata",
    "DefaultLoadPlanner",
    "DefaultSavePlanner",
    "FileSystemReader",
    "FileSystemWriter",
    "Metadata",
    "TensorStorageMetadata",
    "async_save",
    "load",
    "save",
]


def __getattr__(name: str) -> Any:
    return _missing.submodule_or_error(__name__, name)
