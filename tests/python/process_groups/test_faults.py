"""Ranks that disagree, die or hang. Each test returns the error that every rank had."""

import os
import signal
import sys
import threading
import time
from datetime import timedelta
from pathlib import Path

import pytest
import tensorglass as torch
import tensorglass.distributed as dist

SHORT = timedelta(seconds=1.5)


def error_of(*calls):
    """Makes the calls, and then a barrier in case this rank's part was over before the fault."""
    with pytest.raises(dist.DistBackendError) as caught:
        for call in (*calls, dist.barrier):
            call()
    with pytest.raises(dist.DistBackendError) as again:
        dist.barrier()
    assert str(again.value) == str(caught.value)
    return str(caught.value)


def ones(*shape):
    return torch.ones(shape)


# What ranks 0 and 1 call, what rank 2 calls, and how the error shows each.
MISMATCHES = [
    (lambda: dist.all_reduce(ones(2)), lambda: dist.broadcast(ones(2), 0), "all_reduce(", "src=0)"),
    (lambda: dist.all_reduce(ones(2, 3)), lambda: dist.all_reduce(ones(3, 2)), "[2, 3]", "[3, 2]"),
    (lambda: dist.all_reduce(ones(0)), lambda: dist.all_reduce(ones(9)), "[0]", "[9]"),
    (lambda: dist.all_reduce(ones(2)), lambda: dist.all_reduce(ones(2).int()), "float32", "int32"),
    (
        lambda: dist.all_reduce(ones(2)),
        lambda: dist.all_reduce(ones(2), dist.ReduceOp.MAX),
        "SUM",
        "MAX",
    ),
    (lambda: dist.broadcast(ones(2), 0), lambda: dist.broadcast(ones(2), 2), "src=0", "src=2"),
    (lambda: dist.broadcast(ones(900), 0), lambda: dist.broadcast(ones(2), 0), "[900]", "[2]"),
    (dist.barrier, lambda: dist.all_gather_object([0] * 3, 1), "barrier()", "all_gather_object"),
    (
        lambda: dist.all_to_all_single(ones(3), ones(3)),
        lambda: dist.all_to_all_single(ones(6), ones(6)),
        "float32[3]",
        "float32[6]",
    ),
    (
        lambda: dist.get_rank() == 0 and dist.send(ones(900), 2),
        lambda: dist.recv(ones(2), 0),
        "send(float32[900], dst=2)",
        "recv(float32[2], src=0)",
    ),
    (
        lambda: dist.get_rank() == 1 and dist.send(ones(2), 2),
        lambda: dist.recv(ones(900)),
        "send(float32[2], dst=2)",
        "recv(float32[900])",
    ),
]


def mismatches(rank):
    errors = []
    for calls in MISMATCHES:
        dist.all_reduce(ones(1) if rank else ones())  # Dimensions of size 1 do not count.
        errors.append(error_of(calls[rank // 2]))
        dist.destroy_process_group()
        dist.init_process_group("gloo", f"file://{os.getcwd()}/store", rank=rank, world_size=3)
    return errors


def test_ranks_that_disagree_are_shown_both_calls(on_ranks):
    for errors in on_ranks(3, mismatches):
        for error, (_, _, common, odd) in zip(errors, MISMATCHES, strict=True):
            _, first, second = error.split("\n")
            assert "do not match" in error and common in first
            assert second.startswith("  rank 2 called") and odd in second


def slow_but_right(rank):
    for delayed in (0, 1):
        for call in (
            lambda: dist.all_reduce(ones(2)),
            lambda: dist.send(ones(2), 1) if rank == 0 else dist.recv(ones(2)),
            lambda: dist.send(ones(5), 1) if rank == 0 else dist.recv(ones(5), 0),
        ):
            time.sleep(0.3 * (rank == delayed))
            call()
    # A receive's timeout starts when it is waited for.
    quick = dist.new_group(timeout=SHORT)
    work = dist.irecv(ones(1), 1, quick) if rank == 0 else None
    time.sleep(SHORT.total_seconds() + 0.3)
    work.wait() if work else dist.send(ones(1), 0, quick)


def test_a_rank_that_is_only_slow_is_no_fault(on_ranks):
    on_ranks(2, slow_but_right)


def dying(rank, victim, when):
    dist.barrier()
    if rank == victim:
        if when == "in a transfer":
            dist.all_reduce(ones(30_000_000), async_op=True)
        time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGKILL)
    if when == "in a transfer":
        return error_of(lambda: dist.all_reduce(ones(30_000_000)))
    time.sleep(0.3 * rank)  # The first to have the error may be gone before the last comes.
    return error_of(lambda: dist.recv(ones(1), victim) if when == "awaited" else None)


@pytest.mark.parametrize(("victim", "when"), [(2, "idle"), (0, "awaited"), (1, "in a transfer")])
def test_a_dead_rank_is_named_at_once(on_ranks, victim, when):
    errors = on_ranks(4, dying, victim, when, timeout=3000)
    message = f"process group 0 has failed: rank {victim} has died or left the group"
    assert errors == [None if rank == victim else message for rank in range(4)]


def forsaken(rank):
    return error_of(lambda: dist.recv(ones(1))) if rank == 0 else None


def test_a_receive_from_anybody_ends_when_nobody_is_left(on_ranks):
    assert "rank 1 has died or left" in on_ranks(2, forsaken, timeout=3000)[0]


def await_file(name):
    while not Path(name).exists():
        time.sleep(0.02)


def hanging(rank, how):
    dist.all_gather_object(processes := [0] * 3, os.getpid())
    if rank == 1:
        if how == "stopped":
            os.kill(os.getpid(), signal.SIGSTOP)
        elif how == "elsewhere":
            return error_of(lambda: dist.recv(ones(4), 0))
        await_file("over")
        return error_of()
    error = error_of(lambda: dist.barrier(timeout=SHORT))
    Path(f"had {rank}").touch()
    await_file(f"had {2 - rank}")
    Path("over").touch()
    if rank == 0:
        os.kill(processes[1], signal.SIGCONT)
    return error


@pytest.mark.parametrize(
    ("how", "cause"),
    [
        ("busy", "rank 1 is alive, but has not made the matching call."),
        ("elsewhere", "matching call; rank 1 waits in recv(float32[4], src=0)."),
        ("stopped", "rank 1 does not answer"),
    ],
)
def test_a_rank_that_hangs_is_named_at_the_timeout(on_ranks, how, cause):
    for error in on_ranks(3, hanging, how):
        assert cause in error and "barrier(), collective 3, timed out after 1500 ms" in error


def in_a_subgroup(rank):
    pair = dist.new_group([1, 2])
    if rank == 1:
        with pytest.raises(dist.DistBackendError, match="group 1 has failed: rank 2 has aborted"):
            dist.barrier(pair)
    elif rank == 2:
        pair.abort()
    dist.barrier()


def test_a_subgroup_fails_alone_and_names_ranks_as_the_world_does(on_ranks):
    on_ranks(3, in_a_subgroup)


def interrupted(rank):
    if rank == 0:
        signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
        threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
        with pytest.raises(KeyboardInterrupt):
            dist.barrier()
        Path("over").touch()
    else:
        await_file("over")
        dist.barrier()
    if (child := os.fork()) == 0:
        with pytest.raises(RuntimeError, match="forked child"):
            dist.barrier()
        sys.exit()
    assert os.waitpid(child, 0)[1] == 0
    dist.barrier()


def test_neither_ctrl_c_nor_a_forked_child_spoils_the_group(on_ranks):
    on_ranks(2, interrupted)
