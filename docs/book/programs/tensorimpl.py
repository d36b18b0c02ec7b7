"""Those examples of tensorimpl.cpp that Python can show too. The site has a tab for each."""

import torch  # type: ignore[import-not-found, unused-ignore]


def describe(name: str, t: torch.Tensor) -> None:
    geometry = f"sizes {list(t.shape)}  strides {list(t.stride())}  offset {t.storage_offset()}"
    print(name, "", geometry, " contiguous" if t.is_contiguous() else "")


def views() -> None:
    # [views]
    x = torch.arange(6).view(2, 3)
    flipped = x.t()
    column = x[:, 2]

    describe("x      ", x)
    describe("flipped", flipped)
    describe("column ", column)

    column.fill_(-1)
    print(flipped)
    # [views]


def by_hand() -> None:
    # [by_hand]
    storage = torch.arange(6)  # A flat tensor lists its storage in order.
    flipped = storage.view(2, 3).t()

    at = flipped.storage_offset() + 2 * flipped.stride(0) + 1 * flipped.stride(1)
    print("by hand:", storage[at].item(), " by indexing:", flipped[2][1].item())
    # [by_hand]


def expand() -> None:
    # [expand]
    wide = torch.arange(3).expand(1000000, 3)
    describe("wide", wide)
    print(wide.numel(), "elements in", wide.untyped_storage().nbytes(), "bytes")
    # [expand]


def refused() -> None:
    # [refused]
    x = torch.arange(6).view(2, 3)
    flipped = x.t()
    try:
        flipped.view(6)
    except RuntimeError as error:
        print("error:", error)

    print("reshape of x shares its memory:      ", x.reshape(6).data_ptr() == x.data_ptr())
    print("reshape of flipped shares its memory:", flipped.reshape(6).data_ptr() == x.data_ptr())
    print(flipped.reshape(6))
    # [refused]


def slices() -> None:
    # [slices]
    x = torch.zeros(4, 5, 6)
    y = x[1:, 2, ::2]
    # [slices]
    describe("y", y)


def gaps() -> None:
    # [gaps]
    x = torch.zeros(4, 6)
    even = x[:, ::2]
    left = x[:, :3]
    # [gaps]
    describe("even", even)
    describe("left", left)
    describe("even.view(12)", even.view(12))
    try:
        left.view(12)
    except RuntimeError as error:
        print("error:", error)


def windows() -> None:
    # [windows]
    print(torch.arange(5).as_strided((3, 3), (1, 1)))
    # [windows]


for part in (views, by_hand, expand, refused, slices, gaps, windows):
    print("==", part.__name__)
    part()
