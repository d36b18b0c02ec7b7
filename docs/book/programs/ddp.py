"""The programs of the chapter "Data parallelism"."""

import copy
from typing import Any

import torch  # type: ignore[import-not-found, unused-ignore]
import torch.distributed as dist  # type: ignore[import-not-found, unused-ignore]
import two_ranks


def mean(rank: int) -> None:
    # [mean]
    torch.manual_seed(0)
    layer, batch = torch.nn.Linear(2, 1, bias=False), torch.randn(8, 2)
    share = batch.chunk(2)[rank]

    def gradient(model: Any, inputs: Any) -> Any:
        model(inputs).square().mean().backward()
        return next(model.parameters()).grad

    print("one process:", gradient(copy.deepcopy(layer), batch))
    own = gradient(copy.deepcopy(layer), share)
    print("this rank:  ", own)
    dist.all_reduce(own)
    print("their mean: ", own / 2)
    print("with DDP:   ", gradient(torch.nn.parallel.DistributedDataParallel(layer), share))
    # [mean]


def buckets(rank: int) -> None:
    # [buckets]
    layers = torch.nn.Sequential(*(torch.nn.Linear(256, 256, bias=False) for _ in range(4)))
    model = torch.nn.parallel.DistributedDataParallel(layers, bucket_cap_mb=0.5)
    for step in (1, 2):
        loss = model(torch.ones(1, 256)).sum()
        with torch.trace() as trace:
            loss.backward()
        print("step", step)
        for event in trace.events():
            if event.name == "MmBackward0" and event.kind == "node_run":
                print("  a layer's backward")
            elif event.kind == "bucket":
                print(f"  {event.name} leaves with", *event.fields["parameters"])
    # [buckets]


def accumulate(rank: int) -> None:
    model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(1, 1))
    # [accumulate]
    with model.no_sync():
        model(torch.tensor([1.0 + rank])).backward()
    print("rank 0's own:", model.module.weight.grad)
    model(torch.tensor([10.0])).backward()
    print("the mean of both sums:", model.module.weight.grad)
    # [accumulate]


def unused(rank: int) -> None:
    # [unused]
    layer = torch.nn.Linear(1, 1)
    layer.spare = torch.nn.Parameter(torch.ones(1))
    model = torch.nn.parallel.DistributedDataParallel(layer)
    try:
        for _ in range(2):
            model(torch.tensor([1.0 + rank])).backward()
            print("not the mean, 1.5:", layer.weight.grad)
    except RuntimeError as error:
        print(str(error).replace(", so", ",\nso").replace(". If", ".\nIf"))
    # [unused]


if __name__ == "__main__":
    two_ranks.run(mean, buckets, accumulate, unused)
