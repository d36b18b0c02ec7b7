"""The programs of the chapter "Views, in-place writes and versions". PyTorch runs them too."""

import textwrap
from collections.abc import Callable

import torch  # type: ignore[import-not-found, unused-ignore]


def attempt(action: Callable[[], object]) -> None:
    try:
        action()
        print("no error")
    except RuntimeError as error:
        for line in f"error: {error}".splitlines():
            print(textwrap.fill(line, 90, subsequent_indent="  "))


def history(tensor: torch.Tensor) -> str:
    """The nodes along the first edge of each, from the tensor back to a leaf."""
    names, node = [], tensor.grad_fn
    while node is not None:
        names.append(type(node).__name__)
        node = node.next_functions[0][0] if node.next_functions else None
    return " -> ".join(names)


def broken() -> None:
    # [broken]
    x = torch.zeros(3, requires_grad=True)
    y = x.sigmoid()
    y[:2].mul_(2)
    attempt(y.sum().backward)
    # [broken]


def versions() -> None:
    # [versions]
    x = torch.zeros(2, 2)
    row, other_row, copy = x[0], x[1], x.clone()
    row.add_(1)
    x += 0
    x[0, 0] = 5
    print(x._version, row._version, other_row._version, copy._version)
    # [versions]


def finding() -> None:
    # [finding]
    x = torch.zeros(2, 3, requires_grad=True)
    y = x.sigmoid()
    suspect = y.detach()  # It shares the counter, whatever becomes of the name y.
    y = y.flatten()
    print("after flatten:", suspect._version)
    y = torch.nn.functional.relu(y, inplace=True)
    print("after relu:   ", suspect._version)
    # [finding]


def in_place() -> None:
    # [in_place]
    x = torch.ones(3, requires_grad=True)
    y = x + 1
    print(history(y))
    y.mul_(x)
    print(history(y))
    y.sum().backward()
    print(x.grad)
    # [in_place]


def rebased() -> None:
    # [rebased]
    x = torch.ones(3, requires_grad=True)
    base = x + 1
    head, tail = base[:2], base[1:]
    print("tail:", history(tail))

    head.mul_(10)
    print("base:", history(base))
    print("tail:", history(tail))
    tail.sum().backward()
    print(x.grad)
    # [rebased]


def refused() -> None:
    # [refused]
    w = torch.ones(4, requires_grad=True)
    attempt(lambda: w.add_(1))
    attempt(lambda: w[0].add_(1))
    attempt(lambda: (w * 2).split(2)[0].add_(1))
    # [refused]


def pairs() -> None:
    # [pairs]
    x = torch.ones(2, requires_grad=True)
    first = x.sin().relu_()
    second = x.exp().relu_()
    third = (x + 1).relu_().add_(1)
    # [pairs]
    for result in (first, second, third):
        attempt(result.sum().backward)


def early_step() -> None:
    # [early_step]
    w = torch.ones(2, requires_grad=True)
    optimizer = torch.optim.SGD([w], lr=0.1)
    first, second = (w * w).sum(), w.sin().sum()
    first.backward()
    optimizer.step()
    attempt(second.backward)
    # [early_step]


def filled() -> None:
    # [filled]
    x = torch.tensor([1.0, 2.0], requires_grad=True)
    out = torch.zeros(3)
    out[0] = x[0] * 10
    out[1] = x[1] * 20
    out[0] = 7
    out.sum().backward()
    # [filled]
    print(history(out))
    print(x.grad)


for part in (broken, versions, finding, in_place, rebased, refused, pairs, early_step, filled):
    print("==", part.__name__)
    part()
