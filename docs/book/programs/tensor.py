"""Those examples of tensor.cpp that Python can show too. The site has a tab for each."""

import torch  # type: ignore[import-not-found, unused-ignore]


def three_copies() -> None:
    # [three_copies]
    a = torch.zeros(3)
    b = a
    c = a.view(3)
    d = a.clone()

    a.add_(1)
    for name, t in (("b:", b), ("c:", c), ("d:", d)):
        print(name, t, f" same tensor: {t is a!s:5} same memory:", t.data_ptr() == a.data_ptr())
    # [three_copies]


def assignment() -> None:
    # [assignment]
    x = torch.zeros(2, 2)
    row = x[0]

    row = torch.ones(2)  # Points `row` at another tensor.
    x[1] = row  # Writes into `x`.
    print(x)
    # [assignment]


def by_value() -> None:
    # [by_value]
    def bump(t: torch.Tensor) -> None:
        t += 1
        t = t + 10
        t += 100

    # [by_value]
    x = torch.zeros(1)
    bump(x)
    print(x)


for part in (three_copies, assignment, by_value):
    print("==", part.__name__)
    part()
