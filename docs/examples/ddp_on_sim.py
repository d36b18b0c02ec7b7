"""Trains on the simulated device in two processes, one of which is slow, and traces one step.

python -m tensorglass.distributed.run --standalone --nproc-per-node=2 ddp_on_sim.py ranks.html
"""

import sys

import tensorglass as torch
import tensorglass.distributed as dist
from tensorglass.distributed.traces import trace_ranks

dist.init_process_group("gloo")
layers = torch.nn.Sequential(*(torch.nn.Linear(512, 512) for _ in range(6))).to("sim")
model = torch.nn.parallel.DistributedDataParallel(layers, bucket_cap_mb=2)
optimizer = torch.optim.SGD(model.parameters(), 0.01)

# Each layer's backward takes 10 ms more on rank 0's device, and 15 ms more on rank 1's.
for layer in layers:
    layer.weight.register_hook(lambda grad: torch.sim.sleep(10 + 5 * dist.get_rank()))


def step() -> None:
    """One step, on a batch of this rank's own."""
    optimizer.zero_grad()
    model(torch.randn(8, 512, device="sim")).square().mean().backward()
    optimizer.step()
    torch.sim.synchronize()


step()  # The first step finds the order of the gradients.
with trace_ranks(sys.argv[1] if len(sys.argv) > 1 else "ranks.html"):
    step()
dist.destroy_process_group()
