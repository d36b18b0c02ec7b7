"""Those examples of dispatcher.cpp that Python can show too. The site has a tab for each."""

import torch  # type: ignore[import-not-found, unused-ignore]


def product() -> None:
    # [product]
    a = torch.ones(2, 3, requires_grad=True)
    b = torch.ones(3, 4)
    with torch.trace() as trace:
        a.mm(b)
    print(trace.text(), end="")
    # [product]


def keys() -> None:
    # [keys]
    print(torch._C._dispatch_keys(torch.ones(2)))
    print(torch._C._dispatch_keys(torch.ones(2, requires_grad=True)))
    print(torch._C._dispatch_keys(torch.ones(2, device="meta")))

    with torch.inference_mode():
        print(torch._C._dispatch_keys(torch.ones(2)))
    # [keys]


def tables() -> None:
    # [tables]
    print(torch._C._dispatch_dump_table("aten::mm"), end="")
    # [tables]


def composite() -> None:
    # [composite]
    a = torch.ones(2, 3, requires_grad=True)
    b = torch.ones(3, 4)
    with torch.trace() as trace:
        a.matmul(b)
    print(trace.text(), end="")
    # [composite]


# [library]
def twice_cpu(x: torch.Tensor) -> torch.Tensor:
    print("twice_cpu runs")
    return x + x


library = torch.library.Library("book", "DEF")
library.define("twice(Tensor x) -> Tensor")
library.impl("twice", twice_cpu, "CPU")
# [library]


def own() -> None:
    # [own]
    print(torch.ops.book.twice(torch.arange(3)))
    try:
        torch.ops.book.twice(torch.ones(3, device="meta"))
    except NotImplementedError as error:
        print("error:", error)
    # [own]


def modes() -> None:
    # [modes]
    a = torch.ones(2, 2, requires_grad=True)
    for mode in (torch.no_grad, torch.inference_mode):
        with mode(), torch.trace() as trace:
            a.t()
        print(trace.text(), end="")
    # [modes]


def factory() -> None:
    # [factory]
    with torch.trace() as trace:
        torch.empty(2, device="meta")
    print(trace.text(), end="")
    # [factory]


for part in (product, keys, tables, composite, own, modes, factory):
    print("==", part.__name__)
    part()
