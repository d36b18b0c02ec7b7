"""Those examples of storage.cpp that Python can show too. The site has a tab for each."""

import array
import weakref

import torch  # type: ignore[import-not-found, unused-ignore]


def untyped() -> None:
    # [untyped]
    real = torch.ones(1)
    bits = real.view(torch.int32)
    bits.add_(1 << 23)  # One more in a float's exponent.
    print(real, bits.data_ptr() == real.data_ptr())
    # [untyped]


def blob() -> None:
    # [blob]
    mine = array.array("f", [1, 2, 3, 4])
    weakref.finalize(mine, print, "deleter runs")
    x = torch.frombuffer(mine, dtype=torch.float32).view(2, 2)  # Python's from_blob.
    row = x[1]

    row.mul_(10)
    print("mine[3] is", mine[3])
    del mine, x
    print("x is gone")
    del row
    # [blob]


def grow() -> None:
    # [grow]
    x = torch.arange(4)
    tail = x[2:]
    before = tail.data_ptr()
    x.resize_(1000)
    print(tail, " moved:", tail.data_ptr() != before, " bytes:", tail.untyped_storage().nbytes())
    # [grow]


def shrink() -> None:
    # [shrink]
    x = torch.zeros(1000)
    x.resize_(1)
    print(*(t.untyped_storage().nbytes() for t in (x, x.contiguous(), x.clone())))
    # [shrink]


def strangers() -> None:
    # [strangers]
    mine = bytearray(16)
    a = torch.frombuffer(mine, dtype=torch.float32)  # Python's from_blob.
    b = torch.frombuffer(mine, dtype=torch.float32)
    a.fill_(7)
    # [strangers]
    print(b, " is_set_to:", b.is_set_to(a), " versions:", a._version, b._version)


for part in (untyped, blob, grow, shrink, strangers):
    print("==", part.__name__)
    part()
