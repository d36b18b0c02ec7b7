"""Those examples of iterator.cpp that Python can show too. The site has a tab for each."""

import torch  # type: ignore[import-not-found, unused-ignore]


def broadcast() -> None:
    # [broadcast]
    column = torch.tensor([10, 20]).view(2, 1)
    row = torch.tensor([1, 2, 3])
    print(column + row)
    try:
        row + column.flatten()
    except RuntimeError as error:
        print("error:", error)
    # [broadcast]


def order() -> None:
    # [order]
    by_rows = torch.ones(3, 4)
    by_columns = torch.ones(4, 3).t()
    print((by_rows + by_columns).stride(), (by_columns + by_rows).stride())
    # [order]


def overlap() -> None:
    # [overlap]
    x = torch.arange(4)
    for out, other in [(x[1:], x[:3]), (x.expand(2, 4), 1), (x, torch.ones(2, 4).long())]:
        try:
            out.add_(other)
        except RuntimeError as error:
            print("error:", error)
    # [overlap]


def gradient() -> None:
    # [gradient]
    bias = torch.zeros(3, requires_grad=True)
    (torch.ones(5, 3) + bias).sum().backward()
    print(bias.grad)
    # [gradient]


def wrong_loss() -> None:
    # [wrong_loss]
    target = torch.tensor([1.0, 2.0, 3.0])
    prediction = target.view(3, 1)
    print((prediction - target).pow(2).mean())
    # [wrong_loss]


for part in (broadcast, order, overlap, gradient, wrong_loss):
    print("==", part.__name__)
    part()
