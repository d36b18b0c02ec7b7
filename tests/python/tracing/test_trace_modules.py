import copy
import json

import pytest
import tensorglass as torch
from tensorglass import nn
from tensorglass.utils.checkpoint import checkpoint
from tensorglass.utils.flop_counter import FlopCounterMode


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.fc = nn.Linear(4, 4)

    def forward(self, x):
        return x + self.fc(x).tanh()


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.h = nn.ModuleList([Block(), Block()])
        self.register_buffer("scale", torch.ones(4))

    def forward(self, x):
        for block in self.h:
            x = block(x)
        return nn.Softmax(-1)(x * self.scale)


def modules_of(trace, kind, name=None):
    events = [e for e in trace.events() if e.kind == kind and name in (None, e.name)]
    return [e.fields.get("module") for e in events]


def test_calls_and_nodes_belong_to_their_modules_path():
    net = Net()
    with torch.trace() as trace:
        net(torch.ones(3, 4)).sum().backward()
    assert modules_of(trace, "op", "aten::tanh") == ["Net.h.0", "Net.h.1"]
    assert modules_of(trace, "node", "AddmmBackward0") == ["Net.h.0.fc", "Net.h.1.fc"]
    assert modules_of(trace, "op", "aten::tanh_backward") == ["Net.h.1", "Net.h.0"]
    assert modules_of(trace, "node_run", "SoftmaxBackward0") == ["Net.Softmax"]
    assert modules_of(trace, "node_run", "SumBackward0") == [None]
    assert modules_of(trace, "grad") == ["Net.h.1.fc"] * 2 + ["Net.h.0.fc"] * 2
    phases = {e.name: e.fields.get("phase") for e in trace.events() if e.kind == "op"}
    assert (phases["aten::tanh"], phases["aten::tanh_backward"]) == (None, "backward")


def test_child_that_is_called_first_has_its_full_path():
    net, twin = Net(), copy.deepcopy(Net())
    with torch.trace(layers="module") as trace:
        net.h[1].fc(torch.ones(4))
        twin.h[0].fc(torch.ones(4))
        for _ in range(2):
            nn.MSELoss()(torch.ones(1), torch.ones(1))
    assert modules_of(trace, "module") == ["Net.h.1.fc", "Net#2.h.0.fc", "MSELoss", "MSELoss"]


@pytest.mark.parametrize("reentrant", [False, True])
def test_recomputation_belongs_to_its_module_in_the_backward_phase(reentrant):
    net = Net()
    with torch.trace() as trace:
        x = torch.ones(3, 4, requires_grad=True)
        checkpoint(net.h[1], x, use_reentrant=reentrant).sum().backward()
    calls = [e.fields for e in trace.events() if e.name == "aten::addmm"]
    assert [(f["module"], f.get("phase")) for f in calls] == [
        ("Net.h.1.fc", None),
        ("Net.h.1.fc", "backward"),
    ]


def test_compiled_model_has_the_paths_and_flops_of_the_eager_one():
    def record(model):
        with torch.trace() as trace:
            model(torch.ones(1 << 15, 4))
        return modules_of(trace, "module"), sum(e.fields.get("flops", 0) for e in trace.events())

    net = Net()
    assert record(torch.compile(net)) == record(net)


def test_failed_call_ends_its_module():
    net = Net()
    with torch.trace() as trace:
        with pytest.raises(RuntimeError):
            net(torch.ones(5))
        nn.Tanh()(torch.ones(1))
    calls = [e for e in trace.events() if e.kind == "module"]
    assert [(e.name, e.fields.get("failed")) for e in calls] == [
        ("Net", True),
        ("Net.h.0", True),
        ("Net.h.0.fc", True),
        ("Tanh", None),
    ]


def train(net, optimizer, steps):
    for _ in range(steps):
        optimizer.zero_grad()
        net(torch.ones(3, 4)).square().sum().backward()
        optimizer.step()


def test_memory_that_is_older_than_the_kept_step_has_its_role_and_owner():
    net = Net()
    with torch.trace(steps=3) as trace:
        train(net, torch.optim.Adam(net.parameters()), 4)
    events = trace.events()
    roles = [e for e in events if e.kind == "role" and e.name == "Net.h.0.fc.weight"]
    assert {e.fields.get("key", e.fields["role"]) for e in roles} == {
        *("parameter", "gradient", "step", "exp_avg", "exp_avg_sq")
    }
    assert {e.fields["module"] for e in roles} == {"Net.h.0.fc"}
    assert [e.name for e in events if e.kind == "role" and e.fields["role"] == "buffer"] == [
        "Net.scale"
    ]
    # The gradients of step 2 are the first things to go.
    freed = next(e for e in events if e.kind == "storage_free" and e.fields["bytes"] == 64)
    assert (freed.fields["role"], freed.fields["owner"]) == ("gradient", "Net.h.0.fc")


def test_storage_has_the_role_that_it_gets_later():
    net = Net()
    with torch.trace() as trace:
        train(net, torch.optim.Adam(net.parameters()), 1)
    made = {}
    for e in trace.events():
        if e.kind == "storage_new" and e.fields.get("owner") == "Net.h.0.fc":
            role = e.fields.get("role")
            made[role] = made.get(role, 0) + e.fields["bytes"]
    assert (made["gradient"], made["optimizer_state"]) == (80, 2 * 80 + 2 * 4)
    saved = [
        e for e in trace.events() if e.kind == "storage_new" and e.fields.get("module") == "Net.h.0"
    ]
    assert [e.fields.get("role") for e in saved[:2]] == ["activation", "activation"]


def test_totals_add_up_by_module():
    net = Net()
    with torch.trace() as trace:
        net(torch.ones(3, 4, requires_grad=True)).sum().backward()
    rows = {row["path"]: row for row in json.loads(trace.json())["otherData"]["modules"]}
    assert list(rows)[:4] == ["Net", "Net.h", "Net.h.0", "Net.h.0.fc"]
    fc = rows["Net.h.0.fc"]
    # Three products, the gradient of the bias, and the sum of the two gradients of x.
    assert (fc["type"], fc["calls"], fc["parameters"], fc["flops"]) == (
        "Linear",
        1,
        80,
        3 * 96 + 2 * 12,
    )
    for key in fc.keys() - {"path", "type", "calls"}:
        assert rows["Net.h"][key] == rows["Net.h.0"][key] + rows["Net.h.1"][key]
    runs = [e for e in trace.events() if e.kind == "node_run" and "module" in e.fields]
    assert rows["Net"]["backward_ns"] == sum(e.duration_ns for e in runs)
    names = [line.split("  ")[1] for line in trace.modules(depth=1).splitlines() if line[0] == " "]
    assert names == ["h", "Softmax"]


def costs_of(work):
    with torch.trace() as trace:
        work()
    return [
        (e.fields.get("flops"), e.fields.get("traffic"))
        for e in trace.events()
        if "primitive" in e.fields
    ]


def test_costs_count_each_operand_once():
    a, row = torch.ones(3, 4), torch.ones(4)
    assert costs_of(lambda: a + row) == [(12, 48 + 16 + 48)]
    assert costs_of(lambda: a.mul_(a)) == [(12, 48 + 48)]
    assert costs_of(lambda: a.t()) == costs_of(lambda: torch.empty(9)) == [(None, None)]
    sparse, column = a.to_sparse(), torch.ones(4, 1)
    assert set(costs_of(lambda: sparse.mm(column))) == {(None, None)}
    assert costs_of(lambda: a.copy_(row)) == [(None, 16 + 48)]
    assert costs_of(lambda: torch.zeros_like(a)) == [(None, 48)]


def test_flops_of_products_agree_with_the_flop_counter():
    conv, q = nn.Conv2d(2, 4, 3, groups=2), torch.ones(1, 2, 5, 8, requires_grad=True)
    up = nn.ConvTranspose2d(4, 3, 2)

    def work():
        up(conv(q)).sum().backward()
        nn.functional.scaled_dot_product_attention(q, q, q).sum().backward()
        with torch.autocast("cpu"):
            torch.vmap(lambda x: x @ x.t())(q[0])

    with FlopCounterMode(display=False) as counter:
        work()
    with torch.trace() as trace:
        work()
    products = [e for e in trace.events() if any(n in e.name for n in ("mm", "conv", "attention"))]
    assert sum(e.fields.get("flops", 0) for e in products) == counter.get_total_flops() > 0


def test_large_kernels_are_placed_under_the_roofline():
    a = torch.ones(256, 256)
    with torch.trace() as trace, torch.trace() as other:
        (a @ a).neg()
        document = json.loads(trace.json())
    assert len([e for e in other.events() if "primitive" in e.fields]) == 2  # Not the measuring.
    machine = document["otherData"]["machine"]["cpu"]
    events = trace.events()
    for call in (e for e in events if "primitive" in e.fields):
        computing = call.fields["flops"] / machine["flops"]["Float"]
        moving = call.fields["traffic"] / machine["bandwidth"]
        assert call.fields["bound"] == ("compute" if computing > moving else "memory")
        # Its kernels took no longer than the call did.
        assert call.fields["roofline"] + 1e-3 >= max(computing, moving) / (call.duration_ns / 1e9)
