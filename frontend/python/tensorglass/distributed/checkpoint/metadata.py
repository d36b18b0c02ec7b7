"""The index of a checkpoint. The file `.metadata` is a pickle of these, by PyTorch's names."""

import enum
from dataclasses import dataclass, field
from typing import Any

import tensorglass as torch

__all__ = [
    "BytesStorageMetadata",
    "ChunkStorageMetadata",
    "Metadata",
    "MetadataIndex",
    "StorageMeta",
    "TensorProperties",
    "TensorStorageMetadata",
]


class _MEM_FORMAT_ENCODING(enum.Enum):
    TORCH_CONTIGUOUS_FORMAT = 0
    TORCH_CHANNELS_LAST = 1
    TORCH_PRESERVE_FORMAT = 2


@dataclass
class TensorProperties:
    """What a tensor is besides its shape. Its chunks are strided and contiguous."""

    dtype: torch.dtype

    def __getstate__(self) -> tuple[Any, ...]:
        return self.dtype, torch.strided, False, _MEM_FORMAT_ENCODING(0), False

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.dtype = state[0]


@dataclass
class ChunkStorageMetadata:
    """A box of a tensor that is stored in one piece."""

    offsets: torch.Size
    sizes: torch.Size


@dataclass
class TensorStorageMetadata:
    """A whole tensor, and its chunks."""

    properties: TensorProperties
    size: torch.Size
    chunks: list[ChunkStorageMetadata]


@dataclass
class BytesStorageMetadata:
    """An entry that is not a tensor."""


@dataclass(frozen=True)
class MetadataIndex:
    """Names a chunk by its entry and its offsets, or another entry by its name alone."""

    fqn: str
    offset: torch.Size | None = None
    index: int | None = field(default=None, compare=False)


@dataclass
class StorageMeta:
    """Where and when PyTorch saved a checkpoint. Nothing here reads it."""


@dataclass
class Metadata:
    """What a checkpoint holds, and where."""

    state_dict_metadata: dict[str, TensorStorageMetadata | BytesStorageMetadata]
    #: The path of each entry in the nested state.
    planner_data: Any = None
    #: For each `MetadataIndex`, its file and its bytes there.
    storage_data: Any = None
    storage_meta: StorageMeta | None = None
    version: str | None = "1.0.0"
