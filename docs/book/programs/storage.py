"""Those examples of storage.cpp that Python can show too. The site has a tab for each."""

import torch  # type: ignore[import-not-found, unused-ignore]


def untyped() -> None:
    # [untyped]
    real = torch.ones(1)
    bits = real.view(torch.int32)
    bits.add_(1 << 23)  # One more in a float's exponent.
    print(real, bits.data_ptr() == real.data_ptr())
    # [untyped]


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


for part in (untyped, grow, shrink):
    print("==", part.__name__)
    part()
