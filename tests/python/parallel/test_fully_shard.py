"""`fully_shard`, against one process that is given every rank's batch."""

import copy

import pytest
import tensorglass as torch
import tensorglass.distributed as dist
from tensorglass import nn
from tensorglass.distributed.device_mesh import init_device_mesh
from tensorglass.distributed.fsdp import (
    CPUOffloadPolicy,
    MixedPrecisionPolicy,
    fully_shard,
    register_fsdp_forward_method,
)
from tensorglass.distributed.tensor import DTensor, Shard
from tensorglass.testing import assert_close
from tensorglass.utils.checkpoint import checkpoint

on_two, on_three = pytest.mark.ranks(2), pytest.mark.ranks(3)


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm, self.up, self.down = nn.LayerNorm(5), nn.Linear(5, 1), nn.Linear(1, 5)

    def forward(self, x):
        return self.down(self.up(self.norm(x)).tanh())  # A view, which the caller writes to.


class Model(nn.Module):
    """Its sizes do not divide by the number of ranks, and its head is its embedding."""

    def __init__(self, run=lambda block, x: block(x)):
        super().__init__()
        torch.manual_seed(0)
        self.embed, self.head = nn.Embedding(7, 5, padding_idx=6), nn.Linear(5, 7)
        self.blocks = nn.ModuleList([Block(), Block()])
        self.head.weight, self.spare = self.embed.weight, nn.Linear(2, 2)
        self.run = run

    def forward(self, tokens):
        x = self.embed(tokens)
        for block in (*self.blocks, self.blocks[1]):
            x = x + self.run(block, x)
        return {"logits": self.head(x)}


def sharded(model, *more, **options):
    for part in (*model.blocks, *more, model):
        fully_shard(part, **options)
    return model


def loss_of(model, rank, step=0, device="cpu"):
    tokens = torch.randint(7, (2, 3), generator=torch.Generator().manual_seed(10 * step + rank))
    return model(tokens.to(device))["logits"].float().square().mean()


def backward_of_all(model, step=0):
    ranks = range(dist.get_world_size())
    (sum(loss_of(model, rank, step) for rank in ranks) / len(ranks)).backward()


def assert_same(model, alone, **tolerance):
    for ours, theirs in zip(model.parameters(), alone.parameters(), strict=True):
        assert_close(ours.full_tensor().cpu(), theirs, **tolerance)
        assert (ours.grad is None) == (theirs.grad is None)
        if ours.grad is not None:
            assert_close(ours.grad.full_tensor().cpu(), theirs.grad, **tolerance)


def train_beside(model, alone, optimizer="AdamW", device="cpu", forward=None):
    make = getattr(torch.optim, optimizer)
    optimizers = [make(each.parameters(), 0.01) for each in (model, alone)]
    for step in range(3):
        for each in optimizers:
            each.zero_grad(set_to_none=step != 1)
        loss_of(forward or model, dist.get_rank(), step, device).backward()
        backward_of_all(alone, step)
        norms = [nn.utils.clip_grad_norm_(each.parameters(), 0.5) for each in (model, alone)]
        assert norms[0].item() == pytest.approx(norms[1].item(), 1e-4)
        for each in optimizers:
            each.step()
    assert_same(model, alone, atol=1e-4, rtol=1e-4)


@on_three
def test_ranks_train_as_one_process_with_the_whole_batch():
    for options in (
        {},
        {"reshard_after_forward": True},
        {"reshard_after_forward": False},
        {"shard_placement_fn": lambda parameter: Shard(-1)},
    ):
        train_beside(sharded(Model(), **options), Model())


@on_two
def test_every_kind_of_optimizer_takes_shards():
    for name in ("SGD", "RMSprop", "Adagrad", "NAdam", "Adamax", "Adafactor"):
        train_beside(sharded(Model()), Model(), name)


@on_two
def test_a_tied_weight_stays_one_wherever_its_modules_are_sharded():
    for more in (lambda m: [m.embed], lambda m: [m.embed, m.head], lambda m: [[m.embed, m.head]]):
        model = Model()
        sharded(model, *more(model))
        assert model.head.weight is model.embed.weight
        train_beside(model, Model())


@on_two
def test_blocks_may_be_checkpointed_compiled_or_have_their_results_written_to():
    for run in (
        lambda block, x: checkpoint(block, x, use_reentrant=False),
        lambda block, x: checkpoint(block, x, use_reentrant=True),
        lambda block, x: block(x).mul_(2),
    ):
        train_beside(sharded(Model(run)), Model(run))
    model = sharded(Model())
    train_beside(model, Model(), forward=torch.compile(model))


@on_two
def test_it_runs_on_a_device_with_no_race():
    torch._C._check_streams(True)
    mesh = init_device_mesh("sim", (2,))
    train_beside(sharded(Model(), mesh=mesh), Model(), device="sim")
    offloaded = sharded(Model(), mesh=mesh, offload_policy=CPUOffloadPolicy())
    assert offloaded.head.bias.to_local().is_cpu
    train_beside(offloaded, Model(), device="sim")


@on_two
def test_gradients_accumulate_with_and_without_communication():
    for syncs in (True, False):
        model, alone = sharded(Model()), Model()
        for step in range(3):
            model.set_requires_gradient_sync(syncs or step == 2)
            model.set_reshard_after_backward(syncs or step == 2)
            loss_of(model, dist.get_rank(), step).backward()
            backward_of_all(alone, step)
            assert (model.head.bias.grad is None) == (not syncs and step < 2)
        assert_same(model, alone)


@on_two
def test_mixed_precision_computes_in_16_bits_and_keeps_32():
    policy = MixedPrecisionPolicy(torch.bfloat16, torch.float32)
    model, alone, seen = sharded(Model(), mp_policy=policy), Model().bfloat16(), []
    model.blocks[0].up.register_forward_hook(lambda m, args, out: seen.append(m.weight.dtype))
    loss_of(model, 0).backward()
    loss_of(alone, 0).backward()
    assert seen == [torch.bfloat16]
    for ours, theirs in zip(model.parameters(), alone.parameters(), strict=True):
        assert ours.dtype is torch.float32
        if theirs.grad is not None:
            assert_close(ours.grad.full_tensor(), theirs.grad.float(), atol=0.05, rtol=0.02)
    policy = MixedPrecisionPolicy(torch.bfloat16, output_dtype=torch.float64)
    assert fully_shard(nn.Linear(2, 2), mp_policy=policy)(torch.ones(2)).dtype is torch.float64


@on_three
def test_a_model_from_the_meta_device_is_initialised_as_one_process_would():
    with torch.device("meta"):
        model = sharded(Model())
    with pytest.raises(RuntimeError, match="still on the meta device"):
        loss_of(model, 0)
    alone = Model()
    for each in (model.to_empty(device="cpu"), alone):
        torch.manual_seed(1)
        for module in each.modules():
            getattr(module, "reset_parameters", lambda: None)()
        nn.init.trunc_normal_(each.head.bias)
        each.embed.reset_parameters()
    assert model.embed.weight.full_tensor()[6].eq(0).all()
    assert_same(model, alone)
    train_beside(model, alone)


@on_two
def test_a_parameter_that_one_rank_skips_is_averaged_and_a_frozen_one_is_left():
    class Forked(nn.ModuleList):
        def forward(self, x, which):
            return self[which](self[2](x)).sum()

    alone = Forked(nn.Linear(3, 3) for _ in range(3))
    alone[2].requires_grad_(False)
    model = fully_shard(copy.deepcopy(alone))
    model(torch.ones(3), dist.get_rank()).backward()
    ((alone(torch.ones(3), 0) + alone(torch.ones(3), 1)) / 2).backward()
    assert_same(model, alone)


@on_two
def test_a_whole_parameter_is_freed_after_forward_and_says_so():
    model, kept = sharded(Model()), []
    model.blocks[0].up.register_forward_hook(lambda module, *rest: kept.append(module.weight))
    loss = loss_of(model, 0)
    assert isinstance(model.blocks[0].up.weight, DTensor)
    assert type(model.head.weight) is nn.Parameter  # Backward starts with the outermost.
    with pytest.raises(RuntimeError, match="freed again"):
        kept[0].sum()
    loss.backward()
    assert all(isinstance(each, DTensor) for each in model.parameters())


@on_two
def test_what_was_gathered_does_not_outlive_a_change_of_the_shards():
    layer = fully_shard(nn.Linear(2, 2))
    shards = list(layer.parameters())
    with torch.inference_mode():
        layer(torch.ones(2))
    with torch.no_grad():
        for each in shards:
            each.fill_(1)
    assert layer(torch.ones(2)).tolist() == [3, 3]
    layer.load_state_dict({k: v * 2 for k, v in layer.state_dict().items()}, assign=True)
    layer(torch.ones(2)).sum().backward()
    assert layer.bias.grad.full_tensor().tolist() == [1, 1]
    layer.twice = lambda x: 2 * nn.functional.linear(x, layer.weight)
    register_fsdp_forward_method(layer, "twice")
    assert layer.twice(torch.ones(2)).tolist() == [8, 8]


@on_two
def test_misuse_is_named():
    model = sharded(Model())
    for attempt, error, message in [
        (lambda: fully_shard(model), AssertionError, "already"),
        (lambda: fully_shard(model.head), AssertionError, "inside out"),
        (lambda: fully_shard(nn.ModuleList([Block()])), ValueError, "never called"),
        (lambda: fully_shard(nn.ParameterList([torch.ones(())])), ValueError, "no dimension"),
        (lambda: copy.deepcopy(model), RuntimeError, "state_dict"),
        (lambda: torch.save(model.state_dict(), "x.pt"), RuntimeError, "distributed.checkpoint"),
        (lambda: nn.parallel.DistributedDataParallel(model), RuntimeError, "is sharded"),
        (lambda: model.load_state_dict(Model().state_dict()), RuntimeError, "distribute_tensor"),
    ]:
        with pytest.raises(error, match=message):
            attempt()
    with pytest.raises(NotImplementedError, match="one dimension"):
        fully_shard(Block(), mesh=init_device_mesh("cpu", (1, 2)))


@pytest.mark.ranks(4)
def test_a_rank_of_four_holds_under_35_percent():
    """By the allocator's own count, of all that is alive between steps, and at a step's peak."""

    def measure(is_sharded):
        torch.sim.synchronize()
        before = torch.sim.memory_allocated()
        model = nn.Sequential(*(nn.Linear(128, 128, device="sim") for _ in range(24)))
        for part in (*model, model) if is_sharded else ():
            fully_shard(part)
        optimizer = torch.optim.Adam(model.parameters())
        for _ in range(2):
            torch.sim.reset_peak_memory_stats()
            model(torch.ones(2, 128, device="sim")).sum().backward()
            optimizer.step()
            optimizer.zero_grad()
        torch.sim.synchronize()
        return torch.sim.memory_allocated() - before, torch.sim.max_memory_allocated() - before

    (held, peak), (held_alone, peak_alone) = measure(True), measure(False)
    assert held_alone >= 3 * 24 * 128 * 128 * 4
    assert held < 0.35 * held_alone
    assert peak < 0.35 * peak_alone
