"""Storages that several processes see, each in a file that lives in memory and has no name.

A forked child inherits the mapping. Any other process is sent the file's descriptor when
`multiprocessing` pickles the storage. The memory goes with the last process that maps it.
"""

import os
import tempfile
from multiprocessing import reduction
from typing import IO, TYPE_CHECKING, Any

from tensorglass import _C

if TYPE_CHECKING:
    from tensorglass.storage import UntypedStorage


def nameless_file() -> IO[bytes]:
    """An empty file that nothing has to delete."""
    if hasattr(os, "memfd_create"):
        return open(os.memfd_create("tensorglass"), "w+b")
    return tempfile.TemporaryFile()


def _map(storage: "UntypedStorage", file: IO[bytes], keeps_bytes: bool) -> None:
    _C._map_storage(storage._owner, file.fileno(), keeps_bytes)
    reduction.ForkingPickler.register(type(storage), _reduce)


def share(storage: "UntypedStorage") -> None:
    """Moves the bytes of a storage on the CPU into such a file."""
    with nameless_file() as file:
        # A mapping cannot be empty. Reserving now turns a lack of memory into an error.
        os.posix_fallocate(file.fileno(), 0, max(len(storage), 1))
        _map(storage, file, keeps_bytes=True)


def _attach(cls: "type[UntypedStorage]", sent: Any, nbytes: int) -> "UntypedStorage":
    storage = cls(nbytes)
    with open(sent.detach(), "r+b") as file:
        _map(storage, file, keeps_bytes=False)
    return storage


def _reduce(storage: "UntypedStorage") -> Any:
    descriptor = _C._mapped_file(storage._owner)
    if descriptor is None:
        return storage.__reduce__()
    return _attach, (type(storage), reduction.DupFd(descriptor), len(storage))
