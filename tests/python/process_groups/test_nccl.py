"""NCCL, on two GPUs or on the stand-in for them. Rank r uses GPU r."""

import os
import runpy
import signal
from datetime import timedelta
from pathlib import Path

import pytest
import tensorglass as torch
import tensorglass.distributed as dist

needs_gpus = pytest.mark.skipif("torch.cuda.device_count() < 2 or not dist.is_nccl_available()")


def join(rank, backend="nccl"):
    os.environ["TMPDIR"] = "."  # For the stand-in's messages.
    torch.cuda.set_device(rank)
    dist.init_process_group(backend, f"file://{os.getcwd()}/store", rank=rank, world_size=2)


def shared_with_gloo(rank, backend):
    join(rank, backend)
    tests = runpy.run_path(str(Path(__file__).with_name("test_collectives.py")))
    tests["movements"](rank, "cuda")
    for dtype in (torch.bool, torch.int8, torch.int64, torch.bfloat16, torch.float64):
        inputs = [tests["values"](r, 2, 5, dtype=dtype, device="cuda") for r in range(2)]
        for op, function in tests["OPS"].items():
            dist.all_reduce(x := inputs[rank].clone(), op)
            assert torch.equal(x, function(*inputs))
            dist.reduce(x := inputs[rank].clone(), 1, op)
            assert torch.equal(x, function(*inputs) if rank else inputs[0])
    dist.all_reduce(x := torch.tensor([rank + 2j], device="cuda"), dist.ReduceOp.AVG)
    assert x.item() == 0.5 + 2j
    dist.all_gather_object(objects := [0, 0], {"rank": rank})
    assert objects == [{"rank": 0}, {"rank": 1}]

    # Both send first.
    sent, received = torch.full((3,), rank, device="cuda"), torch.full((3,), 9, device="cuda")
    for work in [dist.isend(sent, 1 - rank), dist.irecv(received, 1 - rank)]:
        work.wait()
    assert received.tolist() == [1 - rank] * 3
    dist.barrier()


@needs_gpus
@pytest.mark.parametrize("backend", ["nccl", "gloo", None])
def test_collectives_take_tensors_on_gpus(on_ranks, backend):
    on_ranks(2, shared_with_gloo, backend, joins=False)


def ordering(rank):
    join(rank)
    dist.all_reduce(x := torch.zeros(1000, device="cuda"))
    torch.cuda.synchronize()
    torch.sim.check_streams()
    with torch.cuda.stream(producer := torch.cuda.Stream()):
        torch.cuda._sleep(3_000_000_000)
        x += rank + 1
        work = dist.all_reduce(x, async_op=True)
    halved = work.get_future().then(lambda done: done.value()[0] / 2).wait()
    assert not producer.query() and not work.is_completed()  # The host has not waited.
    work.wait()
    assert (halved + x).unique().tolist() == [4.5] and work.is_completed()

    for error, text, call in [
        (RuntimeError, "only NCCL", lambda: dist.all_reduce(torch.ones(1))),
        (ValueError, "bitwise", lambda: dist.all_reduce(x.int(), dist.ReduceOp.BOR)),
        (ValueError, "any rank", lambda: dist.recv(x)),
        (ValueError, "cannot also use", lambda: dist.all_reduce(x.to(f"cuda:{1 - rank}"))),
    ]:
        with pytest.raises(error, match=text):
            call()
    with torch.cuda.graph(torch.cuda.CUDAGraph()):
        x += 1
        with pytest.raises(NotImplementedError, match="cannot capture"):
            dist.all_reduce(x)
    with pytest.raises(dist.DistBackendError, match=r"(?s)float32\[1\].*float32\[2\]"):
        dist.all_reduce(x[: rank + 1])
    assert x.unique().tolist() == [3]


@needs_gpus
def test_streams_are_ordered_and_a_mismatch_never_reaches_the_gpu(on_ranks):
    on_ranks(2, ordering, joins=False)


def dying_under_a_kernel(rank):
    join(rank)
    group = dist.new_group(timeout=timedelta(seconds=3))
    dist.all_reduce(x := torch.ones(4, device="cuda"), group=group)
    if rank == 1:
        torch.cuda._sleep(10**13)
    dist.all_reduce(x, group=group)
    if rank == 1:
        os.kill(os.getpid(), signal.SIGKILL)
    torch.cuda.synchronize()
    with pytest.raises(dist.DistBackendError, match="rank 1 has died"):
        dist.barrier(group)


@needs_gpus
def test_a_kernel_that_waits_for_a_dead_rank_is_aborted(on_ranks):
    on_ranks(2, dying_under_a_kernel, joins=False)


def training(rank):
    join(rank)
    torch.manual_seed(0)
    model, x = torch.nn.Linear(3, 2).cuda(), torch.randn(2, 4, 3).cuda()
    expected = torch.autograd.grad(model(x).square().mean(), model.weight)[0]
    wrapped = torch.nn.parallel.DistributedDataParallel(model, device_ids=[rank])
    wrapped(x[rank]).square().mean().backward()
    torch.testing.assert_close(model.weight.grad, expected)


@needs_gpus
def test_data_parallel_gradients_are_those_of_the_whole_batch(on_ranks):
    on_ranks(2, training, joins=False)


@pytest.mark.skipif("dist.is_nccl_available()")
def test_the_lack_of_nccl_is_reported_before_any_rank_is_awaited():
    with pytest.raises(RuntimeError, match="built with CUDA"):
        dist.init_process_group("nccl", store=dist.HashStore(), rank=0, world_size=2)
