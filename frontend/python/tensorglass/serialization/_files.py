"""Presents paths and file objects to the readers and writers, and puts their names in errors."""

import contextlib
import io
import os
import pickle
from collections.abc import Callable, Iterator
from typing import IO, Any, TypeAlias

from tensorglass import _C

File: TypeAlias = str | bytes | os.PathLike[str] | IO[bytes]


def _is_path(file: object) -> bool:
    return isinstance(file, (str, bytes, os.PathLike))


def _harmless(cause: str) -> str:
    # It may quote the file, which could hold any amount of text, or codes for a terminal.
    shown = "".join(char if char.isprintable() else repr(char)[1:-1] for char in cause[:2001])
    return shown if len(shown) <= 2000 else shown[:2000] + "..."


@contextlib.contextmanager
def _naming(verb: str, file: Any) -> Iterator[None]:
    name = file if _is_path(file) else getattr(file, "name", None)
    label = repr(os.fsdecode(name)) if name and _is_path(name) else f"the {type(file).__name__}"
    try:
        yield
    except (RuntimeError, EOFError, pickle.UnpicklingError) as error:
        error.args = (f"cannot {verb} {label}: {_harmless(str(error))}",)
        raise


def _open_to_load(path: Any, flags: int) -> int:
    # The flag tells a save that this is no handle of the user's. See kOpenToLoad, in OpenHandles.h.
    return os.open(path, flags | os.O_NONBLOCK)


class Reading:
    """An open file. `source` is what the functions of the extension take."""

    def __init__(self, file: Any, mmap: bool) -> None:
        self._stream = None
        if _is_path(file):
            with open(file, "rb", buffering=0, opener=_open_to_load) as opened:
                self.source = _C._file_source(opened.fileno(), mmap)
            return
        if mmap:
            raise ValueError("mmap=True needs the path of a file, not a file object")
        if not hasattr(file, "read"):
            raise AttributeError(f"expected a path or a file object, not {type(file).__name__}")
        if isinstance(file, io.TextIOBase):
            raise TypeError("the file is open as text; open it with 'rb'")
        if not hasattr(file, "seek") or not getattr(file, "seekable", lambda: True)():
            file = io.BytesIO(file.read())
        start = file.tell()
        file.seek(0, os.SEEK_END)

        def read(offset: int, count: int) -> bytes:
            file.seek(start + offset)
            return bytes(file.read(count))

        self._stream, self._start = file, start
        self.source = _C._function_source(read, max(file.tell() - start, 0))

    def leave_at(self, end: int) -> None:
        """Puts a file object just past what was read, where something else may follow."""
        if self._stream is not None:
            self._stream.seek(self._start + end)


@contextlib.contextmanager
def reading(file: File, mmap: bool = False) -> Iterator[Reading]:
    """Opens a path, or a file object from its present position."""
    with _naming("load", file):
        yield Reading(file, mmap)


@contextlib.contextmanager
def writing(file: Any) -> Iterator[bytes | Callable[[bytes], None]]:
    """Gives the target that the functions of the extension take."""
    if not _is_path(file) and not hasattr(file, "write"):
        raise AttributeError(f"expected a path or a file object, not {type(file).__name__}")

    def write(content: bytes) -> None:
        # Only a raw file may take a part. What other objects return need not be a count.
        while (taken := file.write(content)) != len(content) and isinstance(file, io.RawIOBase):
            if not taken:
                raise RuntimeError("it takes no more bytes")
            content = content[taken:]

    with _naming("save", file):
        yield os.fsencode(file) if _is_path(file) else write
        if not _is_path(file) and hasattr(file, "flush"):
            file.flush()
