"""Those examples of scalar.cpp that Python can show too. The site has a tab for each."""

import torch  # type: ignore[import-not-found, unused-ignore]


def surprise() -> None:
    # [surprise]
    x = torch.ones(3, dtype=torch.float16)
    number = 2.5
    zero_dim = torch.full((), 2.5, dtype=torch.float64)
    one_dim = torch.full((1,), 2.5, dtype=torch.float64)

    print("x * number:  ", (x * number).dtype)
    print("x * zero_dim:", (x * zero_dim).dtype)
    print("x * one_dim: ", (x * one_dim).dtype)
    # [surprise]


def narrow() -> None:
    # [narrow]
    for value in (1.001, 257.0, 70000.0):
        x = torch.tensor(value)
        print(f"{value:g}  as float16: {x.half().item():g}  as bfloat16: {x.bfloat16().item():g}")
    # [narrow]


def wrapped() -> None:
    # [wrapped]
    x = torch.arange(3)
    with torch.inference_mode(), torch.trace() as trace:  # Inference mode keeps the trace short.
        print((x * 2.5).dtype)
    print(trace.text(), end="")
    # [wrapped]


def table() -> None:
    names = ("bool", "uint8", "int8", "int64", "float16", "bfloat16", "float32", "float64")
    print(" " * 9, *(f"{name:9}" for name in names))
    for row in names:
        results = (torch.promote_types(getattr(torch, row), getattr(torch, c)) for c in names)
        print(f"{row:9}", *(f"{str(result).removeprefix('torch.'):9}" for result in results))


def in_place() -> None:
    # [in_place]
    reals = torch.ones(2, dtype=torch.float32)
    print(reals.add_(torch.ones(2, dtype=torch.float64)).dtype)

    integers = torch.ones(2, dtype=torch.int64)
    try:
        integers.mul_(0.5)
    except RuntimeError as error:
        print("error:", error)
    # [in_place]


def pixels() -> None:
    # [pixels]
    pixels = torch.full((2,), 200, dtype=torch.uint8)
    print(pixels + 100)
    print(pixels + 100.0)
    # [pixels]


def guess() -> None:
    # [guess]
    ints = torch.ones(2, dtype=torch.int32)
    print((ints * torch.full((), 2, dtype=torch.int64)).dtype)
    print((ints * torch.full((), 2, dtype=torch.float64)).dtype)
    print((ints * torch.full((), 2, dtype=torch.float16) * 2.5).dtype)
    print((ints / 2).dtype)
    print(ints.sum().dtype)
    # [guess]


def rounding() -> None:
    # [rounding]
    id = torch.full((1,), 16777217, dtype=torch.int64)
    print(int(id * 1.0))
    # [rounding]


for part in (surprise, narrow, wrapped, table, in_place, pixels, guess, rounding):
    print("==", part.__name__)
    part()
