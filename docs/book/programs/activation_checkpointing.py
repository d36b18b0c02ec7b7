"""The programs of the chapter "Activation checkpointing". They run on PyTorch too."""

# mypy: ignore-errors
import functools
import itertools

import torch
from torch import nn
from torch.autograd.graph import saved_tensors_hooks
from torch.utils.checkpoint import checkpoint, create_selective_checkpoint_contexts
from torch.utils.flop_counter import FlopCounterMode

print("== twice")


# [twice]
def block(x):
    print("  block runs")
    return x.sin().exp().cos()


x = torch.ones(3, requires_grad=True)
print("forward")
loss = checkpoint(block, x, use_reentrant=False).sum()
print("backward")
print(torch.autograd.grad(loss, x)[0])
# [twice]

print("== own")


# [own]
def my_checkpoint(function, x):
    numbers, recomputed = itertools.count(), []

    def pack(tensor):
        return next(numbers)  # The node keeps this number, and the tensor can be freed.

    def keep(tensor):
        recomputed.append(tensor.detach())

    def unpack(number):
        if not recomputed:
            with torch.enable_grad(), saved_tensors_hooks(keep, lambda _: None):
                function(x)
        print("  a node asks for tensor", number)
        return recomputed[number]

    with saved_tensors_hooks(pack, unpack):
        return function(x)


print(torch.autograd.grad(my_checkpoint(block, x).sum(), x)[0])
# [own]

print("== random")
# [random]
ones = torch.ones(1000, requires_grad=True)
for preserve in (True, False):
    y = checkpoint(nn.Dropout(), ones, use_reentrant=False, preserve_rng_state=preserve)
    print(
        f"{preserve=}: the gradient fits the mask:", torch.autograd.grad(y.sum(), ones)[0].equal(y)
    )
# [random]

print("== reentrant")
# [reentrant]
layer, row = nn.Linear(2, 2), torch.ones(1, 2, requires_grad=True)
for reentrant in (False, True):
    y = checkpoint(layer, row, use_reentrant=reentrant)
    print(f"{reentrant=}:", type(y.grad_fn).__name__)
# [reentrant]

print("== cost")
# [cost]
mlp = nn.Sequential(nn.Linear(64, 64), nn.GELU(), nn.Linear(64, 64), nn.GELU())
batch = torch.ones(32, 64, requires_grad=True)
keep_products = functools.partial(
    create_selective_checkpoint_contexts, [torch.ops.aten.addmm.default]
)
ways = {
    "plain": lambda: mlp(batch),
    "checkpoint": lambda: checkpoint(mlp, batch, use_reentrant=False),
    "selective": lambda: checkpoint(mlp, batch, use_reentrant=False, context_fn=keep_products),
}
for name, forward in ways.items():
    with FlopCounterMode(display=False) as counter:
        forward().sum().backward()
    print(f"{name:10}", counter.get_total_flops() / (2 * 2 * 32 * 64 * 64), "forward passes")
# [cost]

print("== statistics")
# [statistics]
norm = nn.BatchNorm1d(64)
checkpoint(nn.Sequential(norm, nn.GELU()), batch, use_reentrant=False).sum().backward()
print(norm.num_batches_tracked)
# [statistics]
