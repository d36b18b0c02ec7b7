"""DistributedDataParallel, against one process that is given every rank's batch."""

import copy
import gc
import os
import weakref

import pytest
import tensorglass as torch
import tensorglass.distributed as dist
from tensorglass import nn
from tensorglass.distributed.algorithms.ddp_comm_hooks import default_hooks
from tensorglass.nn.parallel import DistributedDataParallel as DDP
from tensorglass.testing import assert_close
from tensorglass.utils.checkpoint import checkpoint

on_two = pytest.mark.ranks(2)
TINY = 100 / 2**20  # Buckets of 100 bytes.


def mlp(seed=0):
    torch.manual_seed(seed)
    return nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 8), nn.Tanh(), nn.Linear(8, 1))


def batch(rank, step=0, device="cpu"):
    return torch.randn(6, 4, generator=torch.Generator().manual_seed(10 * step + rank)).to(device)


def mean_backward(loss_of):
    ranks = range(dist.get_world_size())
    (sum(loss_of(rank) for rank in ranks) / len(ranks)).backward()


def assert_same_gradients(model, alone, **tolerance):
    for ours, theirs in zip(model.parameters(), alone.parameters(), strict=True):
        assert (ours.grad is None) == (theirs.grad is None)
        if ours.grad is not None:
            assert_close(ours.grad.to_dense().cpu(), theirs.grad.to_dense(), **tolerance)


def train_beside_one_process(device="cpu", set_to_none=True, wrap=lambda m: m, **options):
    rank = dist.get_rank()
    model, alone = wrap(DDP(mlp(rank).to(device), **options)), mlp(0)
    optimizers = [torch.optim.SGD(each.parameters(), 0.1, momentum=0.9) for each in (model, alone)]
    for step in range(3):
        model(batch(rank, step, device)).square().mean().backward()
        mean_backward(lambda r, step=step: alone(batch(r, step)).square().mean())
        assert_same_gradients(model, alone)
        for optimizer in optimizers:
            optimizer.step()
            optimizer.zero_grad(set_to_none)


@pytest.mark.ranks(3)
def test_ranks_train_as_one_process_with_the_whole_batch():
    for set_to_none in (True, False):
        for switch in ("find_unused_parameters", "static_graph", "gradient_as_bucket_view"):
            train_beside_one_process(set_to_none=set_to_none, bucket_cap_mb=TINY, **{switch: True})
        train_beside_one_process(set_to_none=set_to_none)


@on_two
def test_it_runs_on_a_device_with_no_race():
    torch._C._check_streams(True)
    train_beside_one_process("sim", bucket_cap_mb=TINY, device_ids=[0])
    train_beside_one_process("sim", gradient_as_bucket_view=True)


@on_two
def test_it_runs_inside_compiled_code():
    train_beside_one_process(wrap=torch.compile, bucket_cap_mb=TINY)


@on_two
def test_no_sync_accumulates_and_the_next_pass_averages_the_sum():
    for as_view in (False, True):
        rank, model, alone = dist.get_rank(), DDP(mlp(), gradient_as_bucket_view=as_view), mlp()
        own = mlp()
        with model.no_sync():
            model(batch(rank)).sum().backward()
        own(batch(rank)).sum().backward()
        assert_same_gradients(model, own)
        for step in (1, 2):
            model(batch(rank, step)).sum().backward()
        mean_backward(lambda r, alone=alone: sum(alone(batch(r, s)).sum() for s in range(3)))
        assert_same_gradients(model, alone)


@on_two
def test_a_gradient_that_a_program_keeps_is_not_overwritten_and_is_only_its_own():
    model, kept = DDP(mlp()), []
    for step in range(3):
        model.zero_grad()
        model(batch(dist.get_rank(), step)).sum().backward()
        grad = model.module[0].bias.grad
        assert grad.untyped_storage().nbytes() == grad.nbytes
        kept.append((grad, grad.clone()))
    assert all(torch.equal(*pair) for pair in kept)

    model.zero_grad()
    held = model.module[0].bias.grad = torch.zeros(8)
    model(batch(dist.get_rank(), 2)).sum().backward()
    assert model.module[0].bias.grad is held
    assert_close(held, kept[-1][1])


@on_two
def test_bucket_views_share_one_buffer():
    model = DDP(mlp(), gradient_as_bucket_view=True)
    model(batch(0)).sum().backward()
    assert len({each.grad.untyped_storage().data_ptr() for each in model.parameters()}) == 1


class Forked(nn.Module):
    def __init__(self):
        super().__init__()
        self.branches = nn.ModuleList(mlp(seed) for seed in range(3))

    def forward(self, x, which):
        return self.branches[which](x), self.branches[2](x)  # No loss uses the second.


@on_two
def test_a_parameter_that_no_rank_uses_gets_no_gradient():
    model, alone = DDP(Forked(), find_unused_parameters=True, bucket_cap_mb=TINY), Forked()
    for choices in ((0, 1), (0, 0), (1, 0)):
        model.zero_grad()
        alone.zero_grad()
        model(batch(dist.get_rank()), choices[dist.get_rank()])[0].sum().backward()
        mean_backward(lambda r, choices=choices: alone(batch(r), choices[r])[0].sum())
        assert_same_gradients(model, alone)
        assert model.module.branches[2][0].weight.grad is None


@on_two
def test_an_unused_parameter_is_named_at_the_next_call():
    model = DDP(Forked())
    model(batch(0), 0)[0].sum().backward()
    with pytest.raises(RuntimeError, match=r"branches\.1\.0\.weight.*find_unused_parameters"):
        model(batch(0), 0)


class Recomputed(nn.Module):
    def __init__(self, times, reentrant):
        super().__init__()
        torch.manual_seed(0)
        self.first, self.shared, self.spare = nn.Linear(4, 4), nn.Linear(4, 4), nn.Linear(1, 1)
        self.times, self.reentrant = times, reentrant

    def forward(self, x):
        x = self.first(x)
        for _ in range(self.times):
            x = checkpoint(self.shared, x.tanh(), use_reentrant=self.reentrant)
        return x


@on_two
def test_checkpoints_go_with_unused_parameters_and_a_static_graph_may_share_them():
    finds, static = {"find_unused_parameters": True}, {"static_graph": True}
    for times, reentrant, options in [(1, True, finds), (2, False, finds), (2, True, static)]:
        model = DDP(Recomputed(times, reentrant), bucket_cap_mb=0, **options)
        alone = Recomputed(times, False)
        for step in range(3):
            model(batch(dist.get_rank(), step)).sum().backward()
            mean_backward(lambda r, alone=alone, step=step: alone(batch(r, step)).sum())
            assert_same_gradients(model, alone)
    model.module.times = 1
    with pytest.raises(RuntimeError, match="static_graph=True, but"):
        model(batch(0)).sum().backward()
    model = DDP(Recomputed(2, True), **finds)
    with pytest.raises(RuntimeError, match="reentrant checkpoints share"):
        model(batch(0)).sum().backward()


@on_two
def test_buffers_follow_rank_0_and_a_saved_one_survives_a_second_call():
    rank = dist.get_rank()
    for options, expected in [({}, 0), ({"broadcast_buffers": False}, rank)]:
        model = DDP(nn.BatchNorm1d(4).eval(), **options)
        model.module.running_mean.fill_(rank)
        (model(batch(rank)) + model(batch(rank, 1))).sum().backward()
        assert model.module.running_mean.tolist() == [expected] * 4


@on_two
def test_hooks_see_buckets_in_the_order_of_backward():
    model, alone, seen = DDP(mlp(), bucket_cap_mb=TINY), mlp(), []

    def hook(state, bucket):
        state.append((bucket.index(), bucket.is_last(), [p.shape for p in bucket.parameters()]))
        assert [each.shape for each in bucket.gradients()] == state[-1][2]
        assert (model.module[0].weight.grad is None) == (not bucket.is_last())  # It overlaps.
        return default_hooks.allreduce_hook(None, bucket)

    model.register_comm_hook(seen, hook)
    for _ in range(2):
        model.zero_grad()
        model(batch(dist.get_rank())).sum().backward()
    mean_backward(lambda r: alone(batch(r)).sum())
    assert_same_gradients(model, alone)
    assert [each[:2] for each in seen] == [(0, True), (0, False), (1, True)]
    assert sorted(seen[2][2]) == [(8,), (8, 4)]
    with pytest.raises(RuntimeError, match="already"):
        model.register_comm_hook(None, hook)


@on_two
def test_compressing_hooks_round_to_their_dtype():
    alone = mlp()
    mean_backward(lambda r: alone(batch(r)).sum())
    for hook, dtype in [
        (default_hooks.fp16_compress_hook, torch.float16),
        (default_hooks.bf16_compress_hook, torch.bfloat16),
    ]:
        model = DDP(mlp())
        model.register_comm_hook(None, hook)
        model(batch(dist.get_rank())).sum().backward()
        assert_same_gradients(model, alone, rtol=0, atol=8 * torch.finfo(dtype).eps)
        assert all(torch.equal(p.grad, p.grad.to(dtype).float()) for p in model.parameters())


@on_two
def test_a_hook_that_returns_no_future_is_told():
    model = DDP(mlp())
    model.register_comm_hook(None, lambda state, bucket: bucket.buffer())
    with pytest.raises(TypeError, match="should return a Future"):
        model(batch(0)).sum().backward()
    with pytest.raises(RuntimeError, match="ended with an error"):
        model(batch(0))


@on_two
def test_models_that_differ_are_refused_on_every_rank():
    rank = dist.get_rank()
    for make, message in [
        (lambda: DDP(nn.Linear(2, 2 + rank)), r"rank 1 has weight as torch.float32\[3, 2\], where"),
        (
            lambda: DDP(nn.Linear(2, 2, bias=not rank)),
            "rank 1 has nothing more, where rank 0 has b",
        ),
        (lambda: DDP(nn.Linear(2, 2).to([torch.float, torch.double][rank])), "float64"),
        (lambda: DDP(nn.Linear(2, 2), bucket_cap_mb=1 + rank), "bucket"),
        (lambda: DDP(nn.ReLU()), "no parameter"),
    ]:
        with pytest.raises(RuntimeError, match=message):
            make()
    model = DDP(mlp()).double()
    with pytest.raises(RuntimeError, match="0.weight has changed its dtype"):
        model(batch(0).double())


class Mixed(nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.table = nn.Embedding(9, 2, sparse=True)
        self.image = nn.Conv2d(2, 3, 2).to(memory_format=torch.channels_last)
        self.phase = nn.Parameter(torch.randn(3, dtype=torch.complex128))
        self.frozen = nn.Parameter(torch.ones(3), requires_grad=False)

    def forward(self, rank):
        rows = self.table(torch.arange(rank, 3 + 2 * rank)).square().sum()
        image = self.image(batch(rank).view(1, 2, 3, 4)).square().sum()
        return rows + image + (self.phase * self.frozen * (rank + 1)).abs().sum()


@on_two
def test_gradients_may_be_sparse_complex_or_channels_last():
    model, alone = DDP(Mixed()), Mixed()
    for _ in range(2):
        model(dist.get_rank()).backward()
        mean_backward(alone)
        assert_same_gradients(model, alone)
    assert model.module.table.weight.grad.is_sparse
    assert model.module.image.weight.grad.stride() == alone.image.weight.stride()


@on_two
def test_a_copy_averages_too_and_a_dropped_wrapper_does_not():
    wrapper, alone = DDP(mlp()), mlp()
    twin = copy.deepcopy(wrapper)
    twin(batch(dist.get_rank())).sum().backward()
    mean_backward(lambda r: alone(batch(r)).sum())
    assert_same_gradients(twin, alone)

    wrapper.register_comm_hook(wrapper, default_hooks.allreduce_hook)
    output, module, reference = wrapper(batch(0)), wrapper.module, weakref.ref(wrapper)
    del wrapper
    gc.collect()
    assert reference() is None
    if dist.get_rank() == 0:
        output.sum().backward()
        assert module[0].weight.grad is not None


@pytest.mark.ranks(3)
def test_ranks_with_fewer_batches_join():
    rank, counts = dist.get_rank(), (1, 3, 2)
    for by_all in (True, False):
        module, alone = mlp(), mlp()
        module.register_buffer("seen", torch.zeros(()))
        model = DDP(module, bucket_cap_mb=TINY, find_unused_parameters=by_all)
        optimizers = [torch.optim.SGD(each.parameters(), 0.1) for each in (model, alone)]
        with model.join(divide_by_initial_world_size=by_all):
            for step in range(counts[rank]):
                optimizers[0].zero_grad()
                model(batch(rank, step)).mean().backward()
                module.seen += 1
                optimizers[0].step()
        for step in range(max(counts)):
            losses = [alone(batch(r, step)).mean() for r in range(3) if step < counts[r]]
            optimizers[1].zero_grad()
            (sum(losses) / (3 if by_all else len(losses))).backward()
            optimizers[1].step()
        assert_close(list(module.parameters()), list(alone.parameters()))
        assert module.seen == 3
    with pytest.raises(RuntimeError, match="2 of the 3"), model.join(True, True, True):
        for _ in range(counts[rank]):
            model(batch(rank)).sum().backward()


@pytest.mark.ranks(3)
def test_sync_batch_norm_is_batch_norm_of_all_the_batches():
    rank, sizes = dist.get_rank(), (3, 0, 2)
    for options in ({}, {"momentum": None, "affine": False}):
        alone = nn.Sequential(nn.BatchNorm2d(4, **options))
        for each in alone.parameters():
            nn.init.normal_(each)
        synced = nn.SyncBatchNorm.convert_sync_batchnorm(copy.deepcopy(alone))
        for _ in range(2):
            whole, seed = (torch.randn(5, 4, 2, 3) + 3).requires_grad_(), torch.randn(5, 4, 2, 3)
            part = whole.detach().split(sizes)[rank].requires_grad_()
            ours, theirs = synced(part), alone(whole)
            ours.backward(seed.split(sizes)[rank])
            theirs.backward(seed)
            assert_close(ours, theirs.split(sizes)[rank])
            assert_close(part.grad, whole.grad.split(sizes)[rank])
        for each in synced.parameters():
            dist.all_reduce(each.grad)
        assert_same_gradients(synced, alone, atol=1e-4, rtol=1e-4)
        assert_close(synced.state_dict(), alone.state_dict())
    if rank == 0:
        assert_close(synced.eval()(whole), alone.eval()(whole))


@on_two
def test_the_sampler_asks_the_default_group():
    sampler = torch.utils.data.DistributedSampler(range(6), shuffle=False)
    assert list(sampler) == list(range(dist.get_rank(), 6, 2))


def lose_a_rank():
    model = DDP(mlp())
    model(batch(0)).sum().backward()
    dist.barrier()
    if dist.get_rank() == 1:
        os._exit(0)
    with pytest.raises(RuntimeError, match="rank 1"):
        model(batch(0)).sum().backward()
    os._exit(0)


def test_backward_names_a_rank_that_has_died(on_ranks):
    on_ranks(2, lose_a_rank)
