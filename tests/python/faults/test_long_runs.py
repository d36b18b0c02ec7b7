"""Ten thousand steps leave memory flat, and very deep graphs are run and freed."""

import contextlib
import ctypes
import gc
import os
import sys
import weakref

import pytest
import tensorglass as torch
from tensorglass import nn


class Square(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        ctx.also = x
        return x * x

    @staticmethod
    def backward(ctx, gradient):
        return 2 * ctx.saved_tensors[0] * gradient


class MallocInfo(ctypes.Structure):
    _names = "arena ordblks smblks hblks hblkhd usmblks fsmblks uordblks fordblks keepcost"
    _fields_ = [(name, ctypes.c_size_t) for name in _names.split()]


def usage():
    mallinfo = getattr(ctypes.CDLL(None), "mallinfo2", None)
    if mallinfo is None:
        pytest.skip("the C library does not say how much it has allocated")
    mallinfo.restype = MallocInfo
    torch.sim.synchronize()
    gc.collect()
    heap = mallinfo()
    return {
        "heap": heap.uordblks + heap.hblkhd,
        "objects": sys.getallocatedblocks(),
        "device": torch.sim.memory_reserved(),
        "files": len(os.listdir("/dev/fd")),
    }


def refuse(gradient):
    raise ValueError("no")


@pytest.mark.parametrize(("device", "workers"), [("cpu", 1), ("sim", 0)])
def test_ten_thousand_steps_leave_memory_flat(device, workers):
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(4, 8), nn.ReLU(), nn.Linear(8, 3)).to(device)
    model[0].register_forward_hook(lambda module, inputs, output: output * 0.5)
    model[2].register_full_backward_hook(lambda module, inputs, outputs: None)
    optimizer = torch.optim.Adam(model.parameters())
    rows = torch.utils.data.TensorDataset(torch.randn(2000, 4), torch.randint(3, (2000,)))
    loader = torch.utils.data.DataLoader(rows, 2, shuffle=True, num_workers=workers)

    def epoch():
        for step, (x, y) in enumerate(loader):
            optimizer.zero_grad()
            scores = Square.apply(model(x.to(device)))
            scores.register_hook(refuse if step % 4 == 0 else lambda gradient: gradient / 2)
            with contextlib.suppress(ValueError):
                nn.functional.cross_entropy(scores, y.to(device)).backward()
            with contextlib.suppress(RuntimeError):
                scores.view(5)
            optimizer.step()

    epoch()
    epoch()
    before = usage()
    for _ in range(8):
        epoch()
    growth = {name: after - before[name] for name, after in usage().items()}
    # A leak of one object, or one block of malloc's, in every fourth step would pass these bounds.
    # A stream's thread keeps what it frees in pools of its own.
    assert growth["heap"] < (48 if device == "cpu" else 256) << 10, growth
    assert growth["objects"] < 1000, growth
    assert (growth["device"], growth["files"]) == (0, 0)


def through_a_view(y):
    y[:1].mul_(1)
    return y


def with_a_hook_that_holds_its_input(y):
    result = y + 0
    result.register_hook(lambda gradient, y=y: None)
    return result


def with_an_attribute_that_holds_its_input(y):
    result = y + 0
    result.earlier = y
    return result


@pytest.mark.parametrize(
    ("link", "depth"),
    [
        (lambda y: y * 1, 1_000_000),
        (lambda y: y.view(1), 200_000),
        (through_a_view, 100_000),
        (Square.apply, 100_000),
        (with_a_hook_that_holds_its_input, 100_000),
        (with_an_attribute_that_holds_its_input, 100_000),
    ],
)
def test_deep_graph_is_run_and_freed_without_recursion(link, depth):
    x = torch.ones(1, requires_grad=True)
    y = x.clone()
    for _ in range(depth):
        y = link(y)
    y.backward(retain_graph=True)
    assert x.grad.item() == (float("inf") if link == Square.apply else 1)
    marker = x.marker = nn.Identity()
    alive = weakref.ref(marker)
    del marker, x, y
    assert alive() is None
