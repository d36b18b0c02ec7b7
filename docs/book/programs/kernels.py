"""Those examples of kernels.cpp that Python can show too. The site has a tab for each."""

import torch  # type: ignore[import-not-found, unused-ignore]


def windows() -> None:
    # [windows]
    image = torch.arange(16.0).view(4, 4)
    filter = torch.tensor([1.0, 0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 3.0])

    # Two dimensions say where the window stands, and two more where it looks from there.
    patches = image.as_strided((2, 2, 3, 3), (4, 1, 4, 1)).reshape(4, 9)
    print(patches)
    print(patches.mv(filter))
    print(torch.conv2d(image.view(1, 4, 4), filter.view(1, 1, 3, 3)).flatten())
    # [windows]


def one_kernel() -> None:
    torch.set_num_threads(1)
    # [one_kernel]
    a = torch.ones(100, 100)
    across = torch.ones(100, 100, dtype=torch.float16).t()
    with torch.trace() as trace:
        a * across
    print(trace.text(), end="")
    # [one_kernel]


def long_sum() -> None:
    # [long_sum]
    ones = torch.ones(20_000_000)
    total = ones.numpy().cumsum()[-1]  # NumPy adds them in turn, in float32, as a loop in C would.
    print("a loop:", int(total), " sum():", int(ones.sum()))
    # [long_sum]


for part in (windows, one_kernel, long_sum):
    print("==", part.__name__)
    part()
