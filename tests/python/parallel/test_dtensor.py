"""DTensor and DeviceMesh, against the same calls on whole tensors."""

import copy

import pytest
import tensorglass as torch
import tensorglass.distributed as dist
from tensorglass.distributed.device_mesh import init_device_mesh
from tensorglass.distributed.tensor import DTensor, Partial, Replicate, Shard, distribute_tensor
from tensorglass.testing import assert_close

CALLS = """
x + y; x * 2 - y.exp(); x > y; torch.where(x > 0, x, y); x + y[0]; x * y.sum(1, keepdim=True)
x.sum(); x.mean(); x.max(); x.abs().amin(); (x > 0).any(); (x > -9).all(); x.sum(0); x.max(1)[1]
x.norm(); x.norm(1); x.norm(0); x.norm(float("inf")); x.norm(-float("inf")); x.std(); x.argmax()
x.t(); x.t() @ y; x.t().reshape(-1); x.permute(1, 0) + y.t(); x[1:]; x.flatten(); x.double()
torch.cat([x, y]); torch.stack(torch._foreach_norm([x, y.double()])); torch.zeros_like(x)
(x.add_(y), x)[1]; (x[1].zero_(), x)[1]; (x.view(-1)[2:5].add_(1), x)[1]; (x.triu_(), x)[1]
(x.t()[0].mul_(2), x)[1]; (x.data.mul_(2), x)[1]; (torch.add(x, y, out=y), y)[1]
(row := x[0], x.add_(1), row * 1)[2]; (x.normal_(), x)[1]; torch.rand_like(x); copy.deepcopy(x)
"""


@pytest.mark.ranks(3)
def test_calls_give_what_they_give_on_whole_tensors():
    mesh = init_device_mesh("cpu", (3,))
    pairs = [(Shard(0), Shard(0)), (Shard(1), Shard(0)), (Replicate(), Shard(1))]
    for placements in [*pairs, (Partial(), Replicate())]:
        for call in CALLS.strip().replace("\n", ";").split(";"):
            wholes = [torch.randn(2, 4) for _ in placements]  # One rank has no row.
            spread = [
                distribute_tensor(t, mesh, [p]) for t, p in zip(wholes, placements, strict=True)
            ]
            results = []
            for x, y in (spread, wholes):
                torch.manual_seed(len(call))
                results.append(eval(call.strip(), {"torch": torch, "copy": copy, "x": x, "y": y}))
            assert_close(results[0].full_tensor(), results[1], msg=f"{call} on {placements}")


@pytest.mark.ranks(2)
def test_elementwise_calls_send_nothing_and_a_norm_of_many_sends_once():
    x = distribute_tensor(torch.randn(5, 2), placements=[Shard(0)])
    with torch.trace() as trace:
        y = (x * 2).exp_().lerp_(x, 0.5).t().clone()
        torch.nn.utils.get_total_norm([x, y, x])
    assert y.placements == (Shard(1),)
    assert len([each for each in trace.events() if each.kind == "collective_issue"]) == 1


@pytest.mark.ranks(2)
def test_local_tensors_go_in_and_out_with_their_gradients():
    rank, mesh = dist.get_rank(), init_device_mesh("cpu", (2,))
    local = torch.full((2,), rank + 1.0, requires_grad=True)
    whole = DTensor.from_local(local, mesh, [Shard(0)]).full_tensor()
    (whole * torch.arange(4)).sum().backward()
    assert whole.tolist() == [1, 1, 2, 2]
    assert local.grad.tolist() == [2 * rank, 2 * rank + 1]
    assert DTensor.from_local(local, mesh, [Partial()]).full_tensor().tolist() == [3, 3]
    assert distribute_tensor(local.detach(), mesh, src_data_rank=1).to_local().tolist() == [2, 2]
    assert repr(distribute_tensor(torch.zeros(2), mesh, [Shard(0)])) == (
        "DTensor(local_tensor=tensor([0.]), device_mesh=DeviceMesh((2,), 'cpu', stride=(1,)), "
        "placements=(Shard(dim=0),))"
    )
    with pytest.raises(ValueError, match="different tensors"):
        DTensor.from_local(torch.ones(1 + rank), mesh, [Shard(0)], run_check=True)
    with pytest.raises(RuntimeError, match="both a DTensor and a plain tensor"):
        DTensor.from_local(local, mesh) + local


@pytest.mark.ranks(2)
def test_a_scaler_skips_a_step_on_every_rank():
    weight = torch.nn.Parameter(distribute_tensor(torch.ones(2), placements=[Shard(0)]))
    scaler, optimizer = torch.GradScaler("cpu"), torch.optim.SGD([weight], 1)
    scaler.scale(torch.ones(()))
    weight.grad = distribute_tensor(torch.tensor([1, torch.inf]), placements=[Shard(0)])
    scaler.step(optimizer)
    assert weight.full_tensor().tolist() == [1, 1]


@pytest.mark.ranks(4)
def test_a_grid_has_a_group_for_each_line():
    rank, mesh = dist.get_rank(), init_device_mesh("cpu", (2, 2), mesh_dim_names=("a", "b"))
    assert mesh.get_coordinate() == divmod(rank, 2)
    assert dist.get_process_group_ranks(mesh.get_group("a")) == [rank % 2, rank % 2 + 2]
    line = DTensor.from_local(torch.tensor([rank]), mesh["b"], [Shard(0)])
    assert line.full_tensor().tolist() == mesh.mesh[rank // 2].tolist()
    with pytest.raises(RuntimeError, match="out of the job's 4"):
        init_device_mesh("cpu", (5,))


@pytest.mark.ranks(2)
def test_collectives_with_derivatives_give_the_gradient_of_all_the_losses():
    from tensorglass.distributed.nn import functional as F

    rank = dist.get_rank()
    for ours, whole in [
        (lambda x: torch.cat(F.all_gather(x)), lambda xs, r: xs.flatten()),
        (F.all_reduce, lambda xs, r: xs.sum(0)),
        (lambda x: F.broadcast(x, 1), lambda xs, r: xs[1]),
        (lambda x: F.reduce_scatter(torch.empty(()), x.unbind()), lambda xs, r: xs[:, r].sum()),
    ]:
        xs = torch.randn(2, 2, requires_grad=True)
        own = xs[rank].detach().requires_grad_()
        (result := ours(own)).mul(rank + 1).sin().sum().backward()
        sum(whole(xs, r).mul(r + 1).sin().sum() for r in range(2)).backward()
        assert_close((result, own.grad), (whole(xs, rank), xs.grad[rank]))
