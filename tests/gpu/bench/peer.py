"""Times in PyTorch what Bench.cpp times in TensorGlass."""

import statistics
from collections.abc import Callable

import torch
from torch import nn


def seconds(work: Callable[[], object], calls: int = 20) -> float:
    for _ in range(5):
        work()
    rounds = []
    for _ in range(5):
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        for _ in range(calls):
            work()
        end.record()
        end.synchronize()
        rounds.append(start.elapsed_time(end) / 1e3 / calls)
    return statistics.median(rounds)


def time_bandwidth(size: int) -> None:
    x, y = (torch.randn(size, size, device="cuda") for _ in range(2))
    for name, passes, work in [
        ("copy_", 2, lambda: y.copy_(x)),
        ("transposed copy_", 2, lambda: y.copy_(x.t())),
        ("to bfloat16", 1.5, lambda: x.to(torch.bfloat16)),
        ("add", 3, lambda: x + y),
        ("gelu", 2, lambda: nn.functional.gelu(x)),
        ("sum", 1, x.sum),
        ("sum of rows", 1, lambda: x.sum(1)),
        ("sum of columns", 1, lambda: x.sum(0)),
        ("softmax", 2, lambda: x.softmax(1)),
        ("layer_norm", 2, lambda: torch.layer_norm(x, [size])),
    ]:
        print(f"{name:22} {passes * 4 * x.numel() / seconds(work) / 1e9:10.1f} GB/s")


def time_product(name: str, dtype: torch.dtype, size: int) -> None:
    x = torch.randn(size, size, device="cuda").to(dtype)
    print(f"{name:22} {2 * size**3 / seconds(lambda: x.mm(x)) / 1e12:10.1f} TFLOP/s")


def time_training(batch: int) -> None:
    features = [nn.Conv2d(1, 32, 3), nn.BatchNorm2d(32), nn.ReLU(), nn.Conv2d(32, 64, 3), nn.ReLU()]
    head = [nn.MaxPool2d(2), nn.Flatten(), nn.Linear(9216, 128), nn.ReLU(), nn.Linear(128, 10)]
    net = nn.Sequential(*features, *head).cuda()
    optimizer = torch.optim.Adam(net.parameters())
    images = torch.randn(batch, 1, 28, 28, device="cuda")
    labels = torch.arange(batch, device="cuda") % 10

    def step() -> None:
        optimizer.zero_grad()
        nn.functional.cross_entropy(net(images), labels).backward()
        optimizer.step()

    print(f"{'CNN training step':22} {seconds(step) * 1e3:10.3f} ms")


if __name__ == "__main__":
    print(f"PyTorch {torch.__version__} on {torch.cuda.get_device_name()}")
    time_bandwidth(8192)
    time_product("mm float32", torch.float32, 4096)
    time_product("mm bfloat16", torch.bfloat16, 4096)
    time_training(256)
