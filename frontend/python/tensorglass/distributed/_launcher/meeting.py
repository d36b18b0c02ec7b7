"""The launchers of a job find each other, and number their ranks.

Machine 0's launcher serves the store, which the ranks then use too. So it outlives any of them.
"""

import argparse
import socket
import urllib.parse
from dataclasses import dataclass
from datetime import timedelta

from tensorglass.distributed._errors import DistNetworkError, DistStoreError
from tensorglass.distributed._rendezvous import hides_behind_loopback
from tensorglass.distributed._stores import TCPStore


@dataclass
class Place:
    """This machine's place in the job."""

    store: TCPStore
    job: str
    node: int
    counts: list[int]  #: How many ranks each machine has.


def _nodes_of(text: str) -> int:
    bounds = set(text.split(":"))
    if len(bounds) == 2 and all(bound.isdigit() for bound in bounds):
        raise ValueError(f"TensorGlass lacks jobs that change in size, as --nnodes={text} asks")
    if len(bounds) != 1 or not (number := bounds.pop()).isdigit() or int(number) == 0:
        raise ValueError(f"--nnodes cannot be {text}")
    return int(number)


def _settings_of(text: str) -> tuple[timedelta, bool | None]:
    given = dict(part.strip().partition("=")[::2] for part in text.split(",") if part.strip())
    seconds = given.pop("join_timeout", given.pop("timeout", "900"))
    is_host = given.pop("is_host", None)
    if given:
        raise ValueError(f"--rdzv-conf takes join_timeout and is_host, not {', '.join(given)}")
    hosts = None if is_host is None else is_host.lower() in ("1", "true", "yes")
    return timedelta(seconds=float(seconds)), hosts


def _is_this_machine(host: str) -> bool:
    try:
        family, kind, _, _, address = socket.getaddrinfo(host, 0, type=socket.SOCK_STREAM)[0]
        with socket.socket(family, kind) as trial:
            trial.bind(address)
    except OSError:
        return False
    return True


def meet(args: argparse.Namespace, count: int) -> Place:
    """Blocks until every machine has come."""
    nodes, job = _nodes_of(str(args.nnodes)), args.rdzv_id
    timeout, is_host = _settings_of(args.rdzv_conf or "")
    if args.rdzv_backend not in ("static", "c10d"):
        raise ValueError(f"--rdzv-backend is static or c10d; TensorGlass lacks {args.rdzv_backend}")
    is_static = args.rdzv_backend == "static"
    if args.standalone and nodes > 1:
        raise ValueError("--standalone is for one machine")
    if not 0 <= (node := args.node_rank if is_static else 0) < nodes:
        raise ValueError(f"there is no --node-rank={node} among --nnodes={nodes}")
    host, port = args.master_addr, args.master_port
    if args.rdzv_endpoint:
        endpoint = urllib.parse.urlsplit(f"//{args.rdzv_endpoint}")
        host, port = endpoint.hostname or host, 29400 if endpoint.port is None else endpoint.port
    if nodes == 1:
        port = 0 if args.standalone or port is None else int(port)
        return Place(TCPStore("127.0.0.1", port, is_master=True), job, 0, [count])
    if port is not None and int(port) == 0:
        raise ValueError("the other machines cannot find a store on port 0")

    def connect(serves: bool) -> TCPStore:
        return TCPStore(
            host,
            29500 if port is None else int(port),
            is_master=serves,
            timeout=timeout,
            _listens_everywhere=serves and hides_behind_loopback(host),
        )

    serves = node == 0 if is_static else _is_this_machine(host) if is_host is None else is_host
    try:
        store = connect(serves)
    except DistNetworkError:
        if is_static or is_host or not serves:
            raise
        store, serves = connect(False), False  # Another launcher on this machine was first.

    # A launcher of another job must leave without disturbing this one.
    mine = f"job {job!r} of {nodes} machines"
    if serves:
        store.set("job", mine)
    if (theirs := store.get("job").decode()) != mine:
        raise ValueError(f"this is {mine}, but {host}:{store.port} serves {theirs}")
    if not is_static and not serves:
        node = store.add("arrivals", 1)
    if node >= nodes or store.add(f"claims on {node}", 1) > 1:
        raise ValueError(f"the job already has its machine {min(node, nodes - 1)}")
    store.set(f"count of {node}", str(count))
    keys = [f"count of {other}" for other in range(nodes)]
    try:
        return Place(store, job, node, [int(text) for text in store.multi_get(keys)])
    except DistStoreError:
        missing = [other for other, key in enumerate(keys) if not store.check([key])]
        seconds = timeout.total_seconds()
        raise DistStoreError(f"machines {missing} did not come within {seconds:g} s") from None
