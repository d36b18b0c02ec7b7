"""A checkpoint's folder: a data file for each rank, and `.metadata`, which says what is where.

Note [The rename is the commit]
A save writes its data to files of new names, and only then renames its `.metadata` over the old
one. Until that moment the folder holds the old checkpoint whole, and from then on the new one. The
files that the new index does not name are removed last.
"""

import io
import os
import pickle
import re
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tensorglass as torch
from tensorglass import _C
from tensorglass.distributed.checkpoint import metadata as records
from tensorglass.distributed.checkpoint.metadata import Metadata, MetadataIndex
from tensorglass.serialization._files import Reading
from tensorglass.serialization._recipes import Recipes

__all__ = ["FileSystemReader", "FileSystemWriter"]

_INDEX = ".metadata"
_DATA = re.compile(r"__\d+_(\d+)\.distcp")


@dataclass
class _StorageInfo:
    """A stretch of a data file, which holds what `torch.save` writes for one value."""

    relative_path: str
    offset: int
    length: int


class FileSystemWriter:
    """Writes to a folder that every rank can reach. Each rank writes one file, from one thread."""

    def __init__(
        self, path: str | os.PathLike[str], *, sync_files: bool = True, overwrite: bool = True
    ) -> None:
        self.path, self.sync_files, self.overwrite = Path(path), sync_files, overwrite

    def _next_generation(self) -> int:
        """A number that no data file in the folder has."""
        if not self.overwrite and (self.path / _INDEX).exists():
            raise FileExistsError(f"{self.path} holds a checkpoint, and overwrite is False")
        self.path.mkdir(parents=True, exist_ok=True)
        return max(self._data_files().values(), default=-1) + 1

    def _data_files(self) -> dict[str, int]:
        return {name: int(m[1]) for name in os.listdir(self.path) if (m := _DATA.fullmatch(name))}

    def _flush(self, file: Any) -> None:
        file.flush()
        if self.sync_files:
            os.fsync(file.fileno())

    def _flush_folder(self) -> None:
        if self.sync_files:
            descriptor = os.open(self.path, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)

    def _write(self, name: str, values: Iterable[tuple[MetadataIndex, Any]]) -> dict[Any, Any]:
        self.path.mkdir(parents=True, exist_ok=True)
        places = {}
        with open(self.path / name, "xb") as file:
            for index, value in values:
                start = file.tell()
                torch.save(value, file)
                places[index] = _StorageInfo(name, start, file.tell() - start)
            self._flush(file)
        return places

    # [commit]
    def _commit(self, metadata: Metadata, generation: int) -> None:
        """See Note [The rename is the commit]."""
        draft = self.path / f"{_INDEX}.tmp"
        with open(draft, "wb") as file:
            file.write(_pickled(metadata))
            self._flush(file)
        self._flush_folder()
        draft.replace(self.path / _INDEX)
        self._flush_folder()
        for name, number in self._data_files().items():
            if number < generation:
                (self.path / name).unlink(missing_ok=True)

    # [commit]


def _pickled(metadata: Metadata) -> bytes:
    # `save` names our classes as PyTorch's are named.
    archive = io.BytesIO()
    torch.save(metadata, archive)
    archive.seek(0)
    return _C._pt_pickle(Reading(archive, mmap=False).source)


def _unpickled(content: bytes) -> Any:
    """Reads a bare pickle with the unpickler of `torch.load`, which calls only what it is given."""
    home = "torch.distributed.checkpoint"
    allowed = {f"{home}.metadata.{name}": getattr(records, name) for name in records.__all__}
    allowed[f"{home}.metadata._MEM_FORMAT_ENCODING"] = lambda number: None
    allowed[f"{home}.filesystem._StorageInfo"] = _StorageInfo
    for module in ("pathlib", "pathlib._local"):
        allowed[f"{module}.PosixPath"] = allowed[f"{module}.WindowsPath"] = lambda *parts: None
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr("index/data.pkl", content)
        files.writestr("index/version", "3\n")
    archive.seek(0)

    def no_storage(*description: Any) -> None:
        raise ValueError("it holds a tensor")

    source = Reading(archive, mmap=False).source
    return _C._pt_load(source, list(allowed), Recipes(allowed, no_storage, {}))


def _is_shape(value: Any, ndim: int) -> bool:
    return len(value) == ndim and all(type(each) is int and each >= 0 for each in value)


def _check(metadata: Any) -> None:
    if not isinstance(metadata, Metadata) or not isinstance(metadata.storage_data, dict):
        raise ValueError("it holds something else")
    for name, entry in metadata.state_dict_metadata.items():
        if isinstance(entry, records.BytesStorageMetadata):
            continue
        boxes = [box for chunk in entry.chunks for box in (chunk.offsets, chunk.sizes)]
        if not all(_is_shape(box, len(entry.size)) for box in (entry.size, *boxes)):
            raise ValueError(f"{name!r} has sizes that are no sizes")
    for place in metadata.storage_data.values():
        if Path(place.relative_path).name != place.relative_path:
            raise ValueError(f"it names {place.relative_path!r}, which is not in its folder")
        if not _is_shape((place.offset, place.length), 2):
            raise ValueError(f"it names no stretch of {place.relative_path!r}")
        if getattr(place, "transform_descriptors", None):
            raise ValueError("its data are compressed or encrypted, which TensorGlass cannot undo")


class FileSystemReader:
    """Reads such a folder. Nothing in it can make code run."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)

    def read_metadata(self) -> Metadata:
        """What the checkpoint holds."""
        index = self.path / _INDEX
        if not index.exists():
            raise FileNotFoundError(f"no save to {self.path} has finished: it has no {_INDEX}")
        try:
            metadata: Metadata = _unpickled(index.read_bytes())
            _check(metadata)
        except (
            pickle.UnpicklingError,
            RuntimeError,
            EOFError,
            TypeError,
            ValueError,
            LookupError,
            AttributeError,
        ) as error:
            raise pickle.UnpicklingError(f"{index} is not a checkpoint's index: {error}") from None
        return metadata

    def _read(self, metadata: Metadata, index: MetadataIndex) -> Any:
        if (place := metadata.storage_data.get(index)) is None:
            raise RuntimeError(f"the index of {self.path} does not say where {index.fqn} is")
        path = self.path / place.relative_path
        with open(path, "rb") as file:
            if place.offset + place.length > os.fstat(file.fileno()).st_size:
                raise EOFError(f"{path} is cut short, before the end of {index.fqn}")
            file.seek(place.offset)
            content = io.BytesIO(file.read(place.length))
        content.name = f"{index.fqn} from {path}"  # For errors.
        return torch.load(content, "cpu", weights_only=True)
