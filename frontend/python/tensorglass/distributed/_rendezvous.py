"""From `env://`, `tcp://` or `file://` to a store that all the ranks share."""

import ipaddress
import math
import os
import socket
import time
import urllib.parse
from datetime import timedelta

from tensorglass.distributed._errors import DistNetworkError, DistStoreError
from tensorglass.distributed._stores import FileStore, PrefixStore, Store, TCPStore

#: Holds the port of the store that `torchrun` serves, so that rank 0 need not.
LAUNCHER_PORT = "TENSORGLASS_LAUNCHER_PORT"
_WHILE_OPEN = 0  # FileStore::kWhileOpen.


def _setting(name: str, url: str, query: dict[str, str] | None = None) -> str:
    value = (query or {}).get(name.lower())
    if not value and url.startswith("env:") and not (value := os.environ.get(name)):
        raise ValueError(
            f"init_process_group: {name} is not set. Start the script with torchrun, or set "
            "RANK, WORLD_SIZE, MASTER_ADDR and MASTER_PORT, or give an init_method"
        )
    if not value:
        raise ValueError(f"init_process_group: {url} needs the argument {name.lower()}")
    return value


def _number(name: str, url: str, query: dict[str, str] | None = None) -> int:
    text = _setting(name, url, query)
    try:
        return int(text)
    except ValueError:
        raise ValueError(f"init_process_group: {name} is {text!r}, and not a number") from None


def check_rank(rank: int, size: int) -> None:
    """Raises unless there is such a rank."""
    if not 0 <= rank < size:
        raise ValueError(f"init_process_group: there is no rank {rank} in a world of {size}")


def hides_behind_loopback(host: str) -> bool:
    """Whether this machine takes its own name for a loopback address, as Debian does."""
    try:
        address = socket.gethostbyname(host)
    except OSError:
        return False
    return host not in ("localhost", address) and ipaddress.ip_address(address).is_loopback


def _machines(size: int) -> int | None:
    """How many machines the job has, if a launcher has said."""
    if size == 1:
        return 1
    if (here := os.environ.get("LOCAL_WORLD_SIZE", "")).isdigit() and int(here) > 0:
        return math.ceil(size / int(here))
    nodes = os.environ.get("SLURM_NNODES", "")
    return int(nodes) if nodes.isdigit() and int(nodes) > 1 else None


def _tcp_store(host: str, port: int, rank: int, size: int, timeout: timedelta) -> Store:
    if os.environ.get(LAUNCHER_PORT) == str(port):
        store = TCPStore(host, port, timeout=timeout, _server_name="the launcher of rank 0")
        return PrefixStore(f"attempt {os.environ.get('TORCHELASTIC_RESTART_COUNT')}", store)
    machines = _machines(size)
    return TCPStore(
        "127.0.0.1" if machines == 1 else host,
        port,
        is_master=rank == 0,
        timeout=timeout,
        multi_tenant=True,
        _listens_everywhere=rank == 0 and (machines or 1) > 1 and hides_behind_loopback(host),
        _server_name="rank 0",
    )


def fresh_part(store: Store, rank: int) -> Store:
    """Keys that no earlier world has used. Each rank counts the worlds that it has joined here."""
    return PrefixStore(f"world {store.add(f'worlds of {rank}', 1)}", store)


def _join_over_tcp(host: str, port: int, rank: int, size: int, timeout: timedelta) -> Store:
    start, may_retry = time.monotonic(), rank != 0
    while True:
        try:
            part = fresh_part(_tcp_store(host, port, rank, size, timeout), rank)
            part.set("open", "") if rank == 0 else part.wait(["open"])
            return part
        except DistNetworkError:
            # That may have been the server of the last world, which rank 0 had not yet left.
            if not may_retry or (timeout and time.monotonic() - start > timeout.total_seconds()):
                raise
            may_retry = False
            time.sleep(0.01)
        except DistStoreError as error:
            raise DistStoreError(
                f"rank 0 did not join at {host}:{port} within {timeout.total_seconds():g} s, "
                f"or another process is rank {rank} too"
            ) from error


def rendezvous(url: str, rank: int, size: int, timeout: timedelta) -> tuple[Store, int, int]:
    """The store, the rank and the size. A rank or size of -1 is read from the URL or the
    environment."""
    parts = urllib.parse.urlsplit(url)
    if parts.scheme not in ("env", "tcp", "file"):
        raise RuntimeError(f"init_method must start with env://, tcp:// or file://, unlike {url!r}")
    query = dict(urllib.parse.parse_qsl(parts.query))
    rank = _number("RANK", url, query) if rank == -1 else rank
    size = _number("WORLD_SIZE", url, query) if size == -1 else size
    check_rank(rank, size)
    if parts.scheme == "file":
        if not parts.path:
            raise ValueError(f"init_process_group: {url} names no file, as file:///tmp/job does")
        store = FileStore(parts.path, _WHILE_OPEN)
        store.set_timeout(timeout)
        return fresh_part(store, rank), rank, size
    if parts.scheme == "env":
        host, port = _setting("MASTER_ADDR", url), _number("MASTER_PORT", url)
    elif parts.hostname and parts.port is not None:
        host, port = parts.hostname, parts.port
    else:
        raise ValueError(f"init_process_group: {url} needs a host and a port")
    if port == 0 and size > 1:
        raise ValueError("init_process_group: the other ranks cannot find a store on port 0")
    return _join_over_tcp(host, port, rank, size, timeout), rank, size
