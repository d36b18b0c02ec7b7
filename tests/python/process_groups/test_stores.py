"""Stores, and the ways in which ranks meet in one."""

import contextlib
import os
import random
import socket
import struct
import threading
from datetime import timedelta
from pathlib import Path

import pytest
import tensorglass as torch
import tensorglass.distributed as dist

BRIEF = timedelta(milliseconds=30)
GREETING = b"TensorGlass store 1\n"


@pytest.fixture(params=["hash", "file", "tcp", "prefix"])
def two_ends(request, tmp_path):
    if request.param == "file":
        return dist.FileStore(tmp_path / "store"), dist.FileStore(tmp_path / "store")
    if request.param == "tcp":
        server = dist.TCPStore("localhost", 0, is_master=True)
        return server, dist.TCPStore("localhost", server.port)
    store = dist.HashStore()
    if request.param == "hash":
        return store, store
    store.set("a", "outside the prefix")
    return dist.PrefixStore("p", store), dist.PrefixStore("p", store)


def test_every_store_answers_alike(two_ends):
    one, other = two_ends
    before = one.num_keys()
    assert not other.check(["a"]) and one.compare_set("a", "x", "y") == b"x"
    assert (one.compare_set("a", "", "y"), other.compare_set("a", "x", "z")) == (b"y", b"y")
    other.append("a", b"\0\xff")
    one.multi_set(["empty", "long"], ["", "x" * 300_000])
    assert other.multi_get(["a", "empty", "long"]) == [b"y\0\xff", b"", b"x" * 300_000]
    assert (one.add("n", 2), other.add("n", -5), one.get("n")) == (2, -3, b"-3")
    assert other.num_keys() == before + 4
    assert one.delete_key("long") and not other.delete_key("long")
    for key, amount in (("a", 1), ("n", -(2**63))):
        with pytest.raises(dist.DistStoreError, match="cannot add"):
            one.add(key, amount)
    with pytest.raises(dist.DistStoreError, match="'long' did not appear"):
        one.wait(["a", "long"], BRIEF)
    threading.Timer(0.05, other.set, ("late", "here")).start()
    assert one.get("late") == b"here"

    threads = [
        threading.Thread(target=lambda end=end: [end.add("count", 1) for _ in range(50)])
        for end in (one, one, other)
    ]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    assert one.get("count") == b"150"


def test_a_file_store_leaves_other_files_alone_and_removes_its_own(tmp_path):
    (path := tmp_path / "notes").write_text("my notes")
    with pytest.raises(dist.DistStoreError, match="something other than a store"):
        dist.init_process_group("gloo", f"file://{path}", rank=0, world_size=1)
    assert path.read_text() == "my notes"
    with pytest.raises(dist.DistStoreError, match="No such file"):
        dist.FileStore(tmp_path / "no folder" / "store")

    dist.FileStore(path := tmp_path / "store", 2).set("a", "1")
    with path.open("ab") as file:
        file.write(b"\0\5\0")  # As if a process had died while it wrote.
    store = dist.FileStore(path, 2)
    store.set("b", "2")
    assert dist.FileStore(path).multi_get(["a", "b"]) == [b"1", b"2"]
    del store
    assert not path.exists()


def test_a_strangers_bytes_do_not_harm_the_server():
    server = dist.TCPStore("localhost", 0, is_master=True)
    server.set("key", "value")
    generator = random.Random(0)
    noise = [generator.randbytes(generator.choice([1, 13, 500, 70_000])) for _ in range(40)]
    heads = [
        struct.pack("<BIII", verb, 3, size, 0) for verb in (0, 2, 99) for size in (2**28, 2**32 - 1)
    ]
    messages = [b"", b"GET / HTTP/1.1\r\n\r\n", GREETING[:5], *noise]
    messages += [GREETING + text for text in noise + heads] + [b""] * 150
    with contextlib.ExitStack() as left_open:
        for message in messages:
            stranger = left_open.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            with contextlib.suppress(ConnectionError):
                stranger.sendall(message)
        assert dist.TCPStore("localhost", server.port).get("key") == b"value"
    assert server.get("key") == b"value"


def test_a_server_that_is_absent_busy_gone_or_foreign_is_an_error():
    server = dist.TCPStore("localhost", 0, is_master=True)
    client, port = dist.TCPStore("localhost", server.port), server.port
    with pytest.raises(dist.DistNetworkError, match="already in use"):
        dist.TCPStore("localhost", port, is_master=True)
    del server
    with pytest.raises(dist.DistNetworkError, match=f"localhost:{port}"):
        client.get("key")
    with pytest.raises(dist.DistNetworkError, match="cannot reach"):
        dist.TCPStore("localhost", port, timeout=BRIEF)
    with pytest.raises(dist.DistStoreError, match="only 1 of 2"):
        dist.TCPStore("localhost", 0, 2, True, BRIEF)

    with socket.create_server(("127.0.0.1", 0)) as foreign, contextlib.ExitStack() as left_open:

        def answer():
            for _ in range(2):
                with contextlib.suppress(ConnectionError):
                    left_open.enter_context(foreign.accept()[0]).sendall(b"HTTP/1.1 400\r\n")

        threading.Thread(target=answer, daemon=True).start()
        with pytest.raises(dist.DistNetworkError, match="another program"):
            dist.TCPStore("127.0.0.1", foreign.getsockname()[1])


def own_addresses():
    """The local address of each of this process's TCP sockets, as the kernel writes it."""
    links = [os.path.realpath(entry.path) for entry in os.scandir("/proc/self/fd")]
    tables = [path for name in ("tcp", "tcp6") if (path := Path("/proc/self/net", name)).exists()]
    rows = [line.split() for table in tables for line in table.read_text().splitlines()[1:]]
    mine = [row for row in rows if any(link.endswith(f"socket:[{row[9]}]") for link in links)]
    return sorted({row[1].partition(":")[0] for row in mine})


def meeting(rank, port):
    os.environ.pop("GLOO_SOCKET_IFNAME", None)
    os.environ.update(
        RANK=str(rank), WORLD_SIZE="2", MASTER_ADDR="localhost", MASTER_PORT=str(port)
    )
    seen = set()
    for url in [None, f"tcp://127.0.0.1:{port}?rank={rank}&world_size=2"] * 10 + [
        "file",
        "own",
    ] * 2:
        if url == "own":
            dist.init_process_group(store=dist.FileStore("own"), rank=rank, world_size=2)
        elif url == "file":
            dist.init_process_group("GLOO", f"file://{os.getcwd()}/f", rank=rank, world_size=2)
        else:
            dist.init_process_group("cpu:gloo", url, timedelta(minutes=2))
        dist.all_reduce(x := torch.tensor(rank + 1))
        assert x == 3 and dist.get_rank() == rank
        seen.update(own_addresses())
        dist.destroy_process_group()
    return sorted(seen)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def test_ranks_meet_again_and_again_in_every_way_and_only_on_loopback(on_ranks):
    assert on_ranks(2, meeting, free_port(), joins=False) == [["0100007F"]] * 2


def leaving_the_file(rank):
    dist.barrier()
    os._exit(0)


def test_a_file_that_a_crashed_job_left_is_no_obstacle(on_ranks, tmp_path):
    for size in (3, 2):
        on_ranks(size, leaving_the_file)
        assert (tmp_path / "store").exists()


def alone(rank):
    def error(*args, **options):
        with pytest.raises((RuntimeError, ValueError, TypeError)) as caught:
            dist.init_process_group(*args, **options)
        assert not dist.is_initialized()
        return str(caught.value)

    url, port = f"file://{os.getcwd()}/store", free_port()
    os.environ.pop("RANK", None)
    assert "RANK is not set" in error("gloo")
    assert "lacks 'mpi'" in error("mpi")
    assert "must start with" in error("gloo", "udp://here")
    assert "no rank 2 in a world of 2" in error("gloo", url, rank=2, world_size=2)
    assert "needs the argument rank" in error("gloo", url)
    assert "timedelta" in error("gloo", url, 30)
    assert "rank 0 and rank 2 did not join" in error("gloo", url, BRIEF, 3, 1)
    assert "rank 1 did not join" in error("gloo", f"tcp://localhost:{port}", BRIEF * 10, 2, 0)
    assert "served by rank 0" in error("gloo", f"tcp://localhost:{free_port()}", BRIEF, 2, 1)
    os.environ["GLOO_SOCKET_IFNAME"] = "no_such_link"
    assert "no_such_link" in error("gloo", store=dist.HashStore(), rank=0, world_size=1)
    with pytest.raises(ValueError, match="init_process_group"):
        dist.get_rank()


def test_a_world_that_cannot_form_says_why(on_ranks):
    on_ranks(1, alone, joins=False)


def disagreeing(rank):
    with pytest.raises(dist.DistStoreError) as caught:
        store = dist.FileStore("shared")
        dist.init_process_group(store=store, rank=rank, world_size=2 + rank)
    return str(caught.value)


def test_ranks_that_disagree_on_the_size_are_told(on_ranks):
    errors = on_ranks(2, disagreeing, joins=False)
    assert errors[0] == "rank 0 expects 2 ranks in group 0, but rank 1 expects 3"
