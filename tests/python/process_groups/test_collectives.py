"""What each collective computes. A rank can make every rank's input, and so the right answer."""

import copy
import functools
import gc
import json
import threading
import time
import weakref
from datetime import timedelta

import pytest
import tensorglass as torch
import tensorglass.distributed as dist
from tensorglass.distributed import ReduceOp

REALS = [torch.float16, torch.bfloat16, torch.float32, torch.float64]
INTEGERS = [torch.bool, torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64]
OPS = {
    ReduceOp.SUM: torch.add,
    ReduceOp.PRODUCT: torch.mul,
    ReduceOp.MIN: torch.minimum,
    ReduceOp.MAX: torch.maximum,
}
BIT_OPS = {
    ReduceOp.BAND: torch.bitwise_and,
    ReduceOp.BOR: torch.bitwise_or,
    ReduceOp.BXOR: torch.bitwise_xor,
}


def values(rank, *shape, dtype=torch.float32, device="cpu"):
    generator = torch.Generator().manual_seed(rank)
    return torch.randint(0, 4, shape, generator=generator).to(dtype).to(device)


def same(actual, expected):
    torch.testing.assert_close(actual, expected)


def reductions(rank):
    size = dist.get_world_size()
    for dtype in [*REALS, *INTEGERS, torch.complex64]:
        inputs = [
            values(r, size, 7, dtype=dtype) * (1j if dtype.is_complex else True)
            for r in range(size)
        ]
        ops = (
            {ReduceOp.SUM: torch.add}
            if dtype.is_complex
            else OPS | (BIT_OPS if dtype in INTEGERS else {})
        )
        results = {op: functools.reduce(function, inputs) for op, function in ops.items()}
        if dtype not in INTEGERS:
            results[ReduceOp.AVG] = results[ReduceOp.SUM] / size
        for op, expected in results.items():
            dist.all_reduce(x := inputs[rank].clone(), op)
            same(x, expected)
            dist.reduce(x := inputs[rank].clone(), size - 1, op)
            same(x, expected if rank == size - 1 else inputs[rank])
            dist.reduce_scatter_tensor(x := torch.empty(7, dtype=dtype), inputs[rank], op)
            same(x, expected[rank])

    # Long enough for several of Gloo's segments, and sizes that the ranks do not divide.
    for length in (0, 1, 2, 5, 1025, 1_500_001):
        ramp = torch.arange(length, dtype=torch.float64)
        dist.all_reduce(x := ramp * (rank + 1), ReduceOp.AVG)
        assert torch.equal(x, ramp * (size + 1) / 2)
        dist.reduce(x := ramp.clone(), 0)
        assert torch.equal(x, ramp * (size if rank == 0 else 1))
    for op in (ReduceOp.MIN, ReduceOp.MAX):
        dist.all_reduce(x := torch.ones(size).index_fill(0, torch.tensor(rank), torch.nan), op)
        assert x.isnan().all()


@pytest.mark.parametrize("size", [1, 2, 3, 6])
def test_every_reduction_in_every_dtype(on_ranks, size):
    on_ranks(size, reductions)


def movements(rank, device):
    ranks = range(size := dist.get_world_size())
    last = size - 1
    for dtype in (torch.float32, torch.bool, torch.complex128, torch.uint16):
        for shape in ((), (0, 2), (2, 3)):
            of = functools.partial(values, dtype=dtype, device=device)
            all_of = [of(r, *shape) for r in ranks]

            def blank(like=all_of[0]):
                # Transposed, so that it is not contiguous.
                return like.new_zeros(like.shape[::-1]).permute([*range(like.dim())][::-1])

            dist.broadcast(x := all_of[rank].clone() if rank == last else blank(), last)
            same(x, all_of[last])
            dist.all_gather(pieces := [blank() for _ in ranks], all_of[rank])
            same(pieces, all_of)
            dist.all_gather_into_tensor(x := blank(torch.stack(all_of)), all_of[rank])
            same(x, torch.stack(all_of))
            pieces = [blank() for _ in ranks] if rank == last else None
            dist.gather(all_of[rank], pieces, last)
            same(pieces, all_of if rank == last else None)
            dist.scatter(x := blank(), all_of if rank == 0 else None)
            same(x, all_of[rank])
            sent = [of(10 * rank + r, *shape) for r in ranks]
            dist.all_to_all(pieces := [blank() for _ in ranks], sent)
            same(pieces, [of(10 * r + rank, *shape) for r in ranks])

    # Shares of different sizes, one of them empty.
    of = functools.partial(values, device=device)
    dist.all_gather(pieces := [of(9, r, 2) for r in ranks], of(rank, rank, 2))
    same(pieces, [of(r, r, 2) for r in ranks])
    dist.reduce_scatter(x := of(9, rank, 2), [of(10 * rank + r, r, 2) for r in ranks])
    same(x, sum(of(10 * r + rank, rank, 2) for r in ranks))
    sent = torch.cat([of(10 * rank + r, r, 2) for r in ranks])
    dist.all_to_all_single(x := of(9, size * rank, 2), sent, [rank] * size, list(ranks))
    same(x, torch.cat([of(10 * r + rank, rank, 2) for r in ranks]))

    # Inputs that are part of the outputs.
    whole = of(rank, size, 3)
    dist.all_gather_into_tensor(whole, whole[rank])
    same(whole, torch.stack([of(r, size, 3)[r] for r in ranks]))
    whole = of(rank, size, 3)
    dist.reduce_scatter_tensor(whole[rank], whole)
    same(whole[rank], sum(of(r, size, 3)[rank] for r in ranks))
    dist.all_to_all_single(whole := of(rank, size, 3), whole)
    same(whole, torch.stack([of(r, size, 3)[rank] for r in ranks]))

    dist.all_reduce_coalesced(pair := [of(rank, 2), of(rank, 3, 2).t()])
    same(pair, [sum(of(r, 2) for r in ranks), sum(of(r, 3, 2).t() for r in ranks)])
    dist.broadcast(x := (of(rank, 2) * 1j).conj() if rank == 0 else of(9, 2) * 1j, 0)
    same(x, of(0, 2) * -1j)


@pytest.mark.parametrize(("size", "device"), [(1, "cpu"), (3, "cpu"), (2, "sim")])
def test_data_moves_whatever_its_dtype_shape_and_strides(on_ranks, size, device):
    on_ranks(size, movements, device)


def transfers(rank):
    after, before = (rank + 1) % 3, (rank - 1) % 3
    # Every rank sends first, and the tags are received in the other order.
    sends = [dist.isend(torch.tensor([rank, tag]), after, tag=tag) for tag in (1, 2, 2)]
    for tag in (2, 2, 1):
        assert dist.recv(x := torch.zeros(2, dtype=torch.int64), before, tag=tag) == before
        assert x.tolist() == [before, tag]
    for work in sends:
        work.wait()

    x = torch.zeros(3, 2).t()
    batch = [dist.P2POp(dist.isend, values(rank, 2, 3), after), dist.P2POp(dist.irecv, x, before)]
    works = dist.batch_isend_irecv(batch)
    while not works[1].is_completed():
        time.sleep(0.001)
    same(x, values(before, 2, 3))
    assert works[0].wait() and works[1].source_rank() == before

    if rank == 0:
        x = torch.zeros(())
        assert {(dist.recv(x), x.item()) for _ in range(2)} == {(1, 1.0), (2, 2.0)}
        dist.recv(torch.zeros(0), 1)
        dist.irecv(x, 2, tag=99)  # Never matched, and no obstacle to leaving.
    else:
        dist.send(torch.tensor(float(rank)), 0)
    if rank == 1:
        dist.isend(torch.zeros(0), 0)  # Sent, though nobody waits for it.
    dist.barrier()


def test_messages_keep_their_order_and_never_wait_behind_others(on_ranks):
    on_ranks(3, transfers)


def objects(rank):
    for safely in ({}, {"weights_only": True}):
        everything = [{"rank": r, "text": "x" * 100 * r, "ones": torch.ones(r)} for r in range(3)]

        def check(got, expected):
            assert repr(got) == repr(expected)

        dist.all_gather_object(got := [None] * 3, everything[rank], **safely)
        check(got, everything)
        dist.gather_object(everything[rank], got := [None] * 3 if rank == 1 else None, 1, **safely)
        check(got, everything if rank == 1 else None)
        dist.broadcast_object_list(got := everything[:2] if rank == 2 else [0, 0], 2, **safely)
        check(got, everything[:2])
        dist.scatter_object_list(got := [None], everything if rank == 0 else None, **safely)
        check(got, [everything[rank]])
        if rank == 2:
            dist.send_object_list(everything, 0, **safely)
        elif rank == 0:
            assert dist.recv_object_list(got := [None] * 3, **safely) == 2
            check(got, everything)
    with pytest.raises(Exception, match="Thread"):
        dist.all_gather_object([None] * 3, threading.Thread, weights_only=True)


def test_objects_travel_as_pickles(on_ranks):
    on_ranks(3, objects)


def subgroups(rank):
    ends = dist.new_group([3, 0])
    half, halves = dist.new_subgroups(2)
    backwards = dist.new_group([2, 1], sort_ranks=False, use_local_synchronization=True)
    assert dist.get_process_group_ranks(half) == [rank // 2 * 2, rank // 2 * 2 + 1]
    assert halves[1 - rank // 2] == dist.GroupMember.NON_GROUP_MEMBER
    dist.all_reduce(x := torch.tensor(rank), group=half)
    assert x == (1 if rank < 2 else 5)
    if rank in (0, 3):
        assert (dist.get_rank(ends), dist.get_world_size(ends)) == (rank // 3, 2)
        assert dist.get_global_rank(ends, 1) == 3 and dist.get_group_rank(ends, 3) == 1
        dist.broadcast(x := torch.tensor(rank), 3, ends)
        dist.broadcast(y := torch.tensor(rank), group=ends, group_src=0)
        assert (x, y) == (3, 0)
        assert (dist.recv(x, group=ends) if rank == 0 else dist.send(x, 0, ends) or 3) == 3
        with pytest.raises(ValueError, match="rank 1 is not in the group"):
            dist.broadcast(x, 1, ends)
    else:
        assert dist.get_rank(ends) == dist.get_world_size(ends) == -1
        with pytest.warns(UserWarning, match="not in the group"):
            assert dist.all_reduce(x, group=ends) is None
        dist.all_gather_object(got := [None] * 2, rank, backwards)
        assert got == [2, 1]
    dist.destroy_process_group(half)
    with pytest.raises(dist.DistBackendError, match="shut down"):
        dist.barrier(half)
    dist.barrier()
    dist.destroy_process_group()
    assert not dist.is_initialized() and dist.group.WORLD is None


def test_subgroups_number_their_own_ranks(on_ranks, tmp_path):
    on_ranks(4, subgroups)
    assert not (tmp_path / "store").exists()


def asynchronous(rank):
    side = dist.new_group()
    # Rank 1 comes only after rank 0 has seen its collective unfinished.
    x = torch.ones(2, requires_grad=True)
    if rank == 0:
        work = dist.all_reduce(x, async_op=True)
        with pytest.raises(dist.DistBackendError, match="still under way"):
            work.wait(timedelta(milliseconds=10))
        assert not work.is_completed()
        dist.barrier(side)
    else:
        dist.barrier(side)
        work = dist.all_reduce(x, async_op=True)

    def add_again(future):
        dist.all_reduce(doubled := future.value()[0].detach().clone())
        return doubled

    assert work.get_future().then(add_again).wait().tolist() == [4, 4]
    assert work.is_completed() and work.result()[0] is x and x._version == 0

    # A tensor that is dropped or rebound is still sent, and a finished collective keeps none.
    x = torch.ones(1000)
    kept, alive = x.detach(), weakref.ref(x)
    dist.all_reduce(x, async_op=True)
    x.data = torch.zeros(1)
    del x
    dist.barrier()
    dist.barrier()
    gc.collect()
    assert kept.sum() == 2000 and alive() is None

    with torch.inference_mode():
        x = torch.ones(2, 3).t()
    dist.all_reduce(x)
    assert x.sum() == 12
    x = torch.sparse_coo_tensor([[rank, 2]], [1.0, 1.0], (4,))
    assert dist.all_reduce(x, async_op=True).get_future().wait()[0] is x
    assert x.to_dense().tolist() == [1, 1, 2, 0]


def test_work_runs_beside_the_program_and_a_callback_may_wait_for_more(on_ranks):
    on_ranks(2, asynchronous)


def streams(rank):
    torch.sim.check_streams()
    x, producer = torch.zeros(1000, device="sim"), torch.sim.Stream()
    producer.wait_stream(torch.sim.current_stream())
    with torch.sim.stream(producer):
        torch.sim.sleep(50)
        x += rank + 1
        work = dist.all_reduce(x, async_op=True)
    halved = work.get_future().then(lambda done: (torch.sim.sleep(50), done.value()[0] / 2)[1])
    assert (halved.wait() + x).unique().tolist() == [4.5]


def test_a_collective_is_ordered_with_the_streams_around_it(on_ranks):
    on_ranks(2, streams)


def bad_arguments(rank):
    x, pair = torch.ones(2), [torch.ones(2), torch.ones(2)]
    for error, text, call in [
        (TypeError, "expected a tensor, not list", lambda: dist.all_reduce([x])),
        (TypeError, "must be a ReduceOp", lambda: dist.all_reduce(x, "sum")),
        (TypeError, "must be a ProcessGroup", lambda: dist.all_reduce(x, group=0)),
        (TypeError, "pickle", lambda: copy.deepcopy(dist.group.WORLD)),
        (RuntimeError, "by AVG", lambda: dist.all_reduce(x.long(), ReduceOp.AVG)),
        (RuntimeError, "by BOR", lambda: dist.all_reduce(x, ReduceOp.BOR)),
        (ValueError, "not MAX", lambda: dist.all_reduce(x * 1j, ReduceOp.MAX)),
        (RuntimeError, "expanded", lambda: dist.all_reduce(x.expand(2, 2))),
        (NotImplementedError, "meta", lambda: dist.all_reduce(x.to("meta"))),
        (RuntimeError, "no rank 5", lambda: dist.broadcast(x, 5)),
        (ValueError, "needs a rank", lambda: dist.broadcast(x)),
        (RuntimeError, "each of 2 ranks", lambda: dist.all_gather([torch.ones(4)], x)),
        (RuntimeError, "each of 2 ranks", lambda: dist.all_gather(pair * 2, x)),
        (RuntimeError, r"has shape \[2\]", lambda: dist.all_gather(pair, torch.ones(3))),
        (ValueError, "one dtype", lambda: dist.all_gather(pair, x.long())),
        (RuntimeError, "do not make", lambda: dist.all_gather_into_tensor(torch.ones(5), x)),
        (ValueError, "must give the list", lambda: dist.gather(x, pair, 1 - rank)),
        (ValueError, "must give the list", lambda: dist.scatter(x, None, rank)),
        (RuntimeError, "splits", lambda: dist.all_to_all_single(x, x, [1, 1], [3, -1])),
        (ValueError, "own peer", lambda: dist.send(x, rank)),
        (ValueError, "room for 2", lambda: dist.all_gather_object([None], 1)),
        (ValueError, "twice", lambda: dist.new_group([0, 0])),
        (ValueError, "world of 2", lambda: dist.new_group([0, 2])),
        (ValueError, "has been called", lambda: dist.init_process_group("gloo")),
    ]:
        with pytest.raises(error, match=text):
            call()
    dist.all_reduce(x)
    assert x.tolist() == [2, 2]


def test_bad_arguments_are_refused_and_leave_the_group_whole(on_ranks):
    on_ranks(2, bad_arguments)


def traced(rank):
    with torch.trace() as trace:
        with dist.record_comm("the loss"):
            dist.all_reduce(torch.ones(3))
        dist.send(torch.ones(2), 1, tag=4) if rank == 0 else dist.recv(torch.ones(2), 0, tag=4)
    events = json.loads(trace.json())["traceEvents"]
    lanes = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
    return [
        {**e["args"], "name": e["name"], "lane": lanes[e["tid"]]}
        for e in events
        if "group" in e.get("args", {})
    ]


def test_a_trace_shows_each_collective_on_the_groups_lane(on_ranks):
    events = on_ranks(2, traced)[1]
    reduce = {e["kind"]: e for e in events if e["name"] == "all_reduce"}
    assert set(reduce) == {"collective_issue", "collective", "collective_wait"}
    fields = {"group": "0", "sequence": 1, "rank": 1, "ranks": 2, "bytes": 12, "label": "the loss"}
    assert all(event.items() >= fields.items() for event in reduce.values())
    assert reduce["collective"]["lane"] == "gloo 0" != reduce["collective_wait"]["lane"]
    assert {(e["peer"], e["tag"]) for e in events if e["name"] == "recv"} == {(0, 4)}
