"""The programs of the chapter "torch.compile and graph breaks"."""

import contextlib
import os
from collections.abc import Iterator

import torch  # type: ignore[import-not-found, unused-ignore]
import torch.nn.functional as F  # type: ignore[import-not-found, unused-ignore]

# What the chapter shows does not depend on the kernels, so it need not wait for a C++ compiler.
os.environ["TENSORGLASS_FUSE"] = "none"


# [segments]
@contextlib.contextmanager
def show_segments() -> Iterator[None]:
    with torch.trace(layers="kernel") as trace:
        yield
    for event in trace.events():
        if event.kind == "segment":
            names = (
                name.removeprefix("aten::").split(".")[0] for name in event.fields["operators"]
            )
            print(*names, "--", event.fields["reason"], event.fields.get("needed_by", ""))


# [segments]


def ends() -> None:
    # [ends]
    def step(x: torch.Tensor, w: torch.Tensor) -> torch.Tensor:
        gate = torch.sigmoid(x * 2)
        y = (gate * (x @ w)) @ w
        if y.abs().sum() > 0:
            y = y.t().relu() + 1
        return y

    with show_segments():
        torch.compile(step)(torch.ones(256, 256), torch.ones(256, 256))
    # [ends]


def state() -> None:
    # [state]
    scales = [2]
    scaled = torch.compile(lambda x: (x * scales[-1] + 1).mean())
    for size in (50_000, 70_000):
        print(scaled(torch.ones(size)))
        scales.append(10)
    # [state]


def backward() -> None:
    # [backward]
    x, y = (torch.ones(256, 256, requires_grad=True) for _ in range(2))
    seed = torch.ones(256, 256)
    with show_segments():
        out = torch.compile(lambda: F.silu(x) * y)()
        out.backward(seed)
    # [backward]


for each in (ends, state, backward):
    print("==", each.__name__)
    each()
