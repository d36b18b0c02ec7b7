"""Stores: small tables that ranks can reach before any group exists. See distributed/Store.h."""

import math
import os
from collections.abc import Iterable, Sequence
from datetime import timedelta

from tensorglass import _C
from tensorglass.distributed._errors import DistStoreError

# StoreRequest::Verb.
_SET, _FIND, _AWAIT, _ADD, _APPEND, _COMPARE_SET, _DELETE, _COUNT = range(8)
_DEFAULT_TIMEOUT = timedelta(minutes=5)


def milliseconds(timeout: timedelta) -> int:
    """A timeout as the extension takes it. Zero is no limit."""
    if not isinstance(timeout, timedelta):
        raise TypeError(f"a timeout is a datetime.timedelta, not {type(timeout).__name__}")
    if timeout < timedelta(0):
        raise ValueError(f"a timeout cannot be negative, as {timeout.total_seconds()} s is")
    return math.ceil(timeout / timedelta(milliseconds=1))


def _bytes(text: str | bytes) -> bytes:
    if not isinstance(text, str | bytes | bytearray):
        raise TypeError(f"a store takes str and bytes, not {type(text).__name__}")
    return text.encode() if isinstance(text, str) else bytes(text)


class Store:
    """What TCPStore, FileStore, HashStore and PrefixStore have in common. Values come as bytes."""

    _handle: object
    _timeout = _DEFAULT_TIMEOUT

    def __init__(self) -> None:
        raise NotImplementedError("TensorGlass lacks stores that are written in Python")

    def _ask(
        self,
        verb: int,
        key: str = "",
        value: str | bytes = b"",
        expected: str | bytes = b"",
        timeout: timedelta | None = None,
    ) -> bytes | None:
        limit = milliseconds(self._timeout if timeout is None else timeout)
        return _C._c10d_ask(self._handle, verb, _bytes(key), _bytes(value), _bytes(expected), limit)

    def _await(self, key: str, timeout: timedelta) -> bytes:
        if (value := self._ask(_AWAIT, key, timeout=timeout)) is None:
            raise DistStoreError(
                f"the key {key!r} did not appear in {_C._c10d_store_location(self._handle)} "
                f"within {timeout.total_seconds():g} s"
            )
        return value

    @property
    def timeout(self) -> timedelta:
        """How long a key is waited for."""
        return self._timeout

    def set_timeout(self, timeout: timedelta) -> None:
        """Changes that."""
        milliseconds(timeout)
        self._timeout = timeout

    def set(self, key: str, value: str | bytes) -> None:
        """Gives a key a value."""
        self._ask(_SET, key, value)

    def get(self, key: str) -> bytes:
        """The value of a key, once it has one."""
        return self._await(key, self._timeout)

    def add(self, key: str, amount: int) -> int:
        """Adds to a counter, which starts at zero, and returns the sum."""
        if (total := self._ask(_ADD, key, f"{amount:d}")) is None:
            raise DistStoreError(f"cannot add {amount} to the value of {key!r}")
        return int(total)

    def append(self, key: str, value: str | bytes) -> None:
        """Lengthens a value."""
        self._ask(_APPEND, key, value)

    def compare_set(
        self, key: str, expected_value: str | bytes, desired_value: str | bytes
    ) -> bytes:
        """Sets a key if it has the expected value, and returns the value that it then has.

        A missing key counts as empty. If it stays missing, the expected value is returned.
        """
        value = self._ask(_COMPARE_SET, key, desired_value, expected_value)
        return _bytes(expected_value) if value is None else value

    def delete_key(self, key: str) -> bool:
        """Removes a key, and says whether it was there."""
        return self._ask(_DELETE, key) is not None

    def num_keys(self) -> int:
        """How many keys there are, with any of the store's own."""
        return int(self._ask(_COUNT) or 0)

    def check(self, keys: Iterable[str]) -> bool:
        """Whether all these keys have values."""
        return all(self._ask(_FIND, key) is not None for key in _listed(keys))

    def wait(self, keys: Iterable[str], timeout: timedelta | None = None) -> None:
        """Blocks until they have."""
        for key in _listed(keys):
            self._await(key, self._timeout if timeout is None else timeout)

    def multi_get(self, keys: Iterable[str]) -> list[bytes]:
        """`get` for each key."""
        return [self.get(key) for key in _listed(keys)]

    def multi_set(self, keys: Sequence[str], values: Sequence[str | bytes]) -> None:
        """`set` for each key."""
        for key, value in list(zip(_listed(keys), values, strict=True)):
            self.set(key, value)

    def has_extended_api(self) -> bool:
        """Every store has `append`, `multi_get` and `multi_set`."""
        return True


def _listed(keys: Iterable[str]) -> list[str]:
    if isinstance(keys, str | bytes):
        raise TypeError("expected a list of keys, not one key")
    return list(keys)


class HashStore(Store):
    """A store in this process's memory."""

    def __init__(self) -> None:
        self._handle = _C._c10d_hash_store()


class FileStore(Store):
    """A store in a file, which is removed once `world_size` stores on it have been destroyed."""

    def __init__(self, file_name: str | os.PathLike[str], world_size: int = -1) -> None:
        self.path = os.fspath(file_name)
        self._handle = _C._c10d_file_store(os.fsencode(file_name), world_size)


class PrefixStore(Store):
    """The keys of `store` that start with `prefix` and a slash."""

    def __init__(self, prefix: str, store: Store) -> None:
        if not isinstance(store, Store):
            raise TypeError(f"expected a Store, not {type(store).__name__}")
        self.underlying_store, self._timeout = store, store.timeout
        self._handle = _C._c10d_prefix_store(prefix, store._handle)


class TCPStore(Store):
    """A store that the process with `is_master` serves, on the address of `host_name`.

    Port 0 picks a free one, which `port` then gives. There is one server, whatever `use_libuv` is.
    """

    def __init__(
        self,
        host_name: str,
        port: int,
        world_size: int | None = None,
        is_master: bool = False,
        timeout: timedelta = _DEFAULT_TIMEOUT,
        wait_for_workers: bool = True,
        multi_tenant: bool = False,
        master_listen_fd: int | None = None,
        use_libuv: bool = True,
        *,
        _listens_everywhere: bool = False,
        _server_name: str = "",
    ) -> None:
        if master_listen_fd is not None:
            raise NotImplementedError("TensorGlass lacks master_listen_fd; give port 0 instead")
        awaited = world_size if wait_for_workers and world_size and world_size > 0 else None
        self.host, self._timeout = host_name, timeout
        self._handle, self.port = _C._c10d_tcp_store(
            host_name,
            port,
            bool(is_master),
            awaited,
            milliseconds(timeout),
            bool(multi_tenant),
            _listens_everywhere,
            _server_name,
        )
