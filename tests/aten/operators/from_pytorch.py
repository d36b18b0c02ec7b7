"""Completes the new rows of table.txt by running their calls in PyTorch: `python from_pytorch.py`.

It needs the real `torch`. The tests themselves read only the table.
"""

import math
import re
import sys
import warnings
from pathlib import Path

import torch

TABLE = Path(__file__).with_name("table.txt")
NAMES = "bool uint8 int8 int16 int32 int64 float16 bfloat16 float32 float64"
LETTERS = dict(zip((getattr(torch, name) for name in NAMES.split()), "?Bbhilerfd", strict=True))
SHAPES = ("2, 3", "0, 3", "")
REFUSALS = (AttributeError, RuntimeError, TypeError, ValueError, IndexError, AssertionError)


def real_element(kind, number, i):
    """Table.cpp has the same formulas."""
    f = ((i + 1) * 0.6180339887 + number * 0.37) % 1
    positive = 0.25 + 2 * f
    kinds = {"u": 0.05 + 0.9 * f, "g": 1.25 + 2 * f, "s": 0.6 * i + 0.1, "p": positive}
    return {**kinds, "c": positive}.get(kind, 4 * f - 2 + (-0.25 if f < 0.5 else 0.25))


def make_tensor(kind, number, sizes, dtype):
    dtype = {"i": torch.int64, "m": torch.bool}.get(kind[0], dtype)
    values = [real_element(kind, number, i) for i in range(math.prod(sizes))]
    if kind[0] == "i":
        values = [int(kind[1:]) - 1 - i % int(kind[1:]) for i in range(len(values))]
    elif dtype == torch.bool:
        values = [value > 0 for value in values]
    elif not dtype.is_floating_point:
        signs = [-1 if value < 0 and dtype != torch.uint8 else 1 for value in values]
        values = [s * math.ceil(2 * abs(v)) for s, v in zip(signs, values, strict=True)]
    return torch.tensor(values, dtype=dtype).reshape(sizes)


def run(call, dtype, shape, change=lambda kind, tensor: tensor, suffix="", **extra):
    """The results of a row's call, with `change` applied to each tensor."""
    name, arguments = call.split("(", 1)
    name, _, overload = name.partition(".")
    op = getattr(torch.ops.aten, name + suffix)
    op = op if suffix else getattr(op, overload or "default")
    arguments = re.sub(r"\*,? ?", shape + "," if shape else "", arguments)
    arguments = re.sub(r"\b([xpugscm]|i\d+)\[([^\]]*)\]", r"make('\1', [\2])", arguments)
    made = []

    def make(kind, sizes):
        made.append(change(kind, make_tensor(kind, len(made), sizes, dtype)))
        return made[-1]

    def invoke(*args, **kwargs):
        torch.manual_seed(0)
        return op(*args, **kwargs, **({} if made else extra))

    scope = {"invoke": invoke, "make": make, "T": dtype, "n": 0 if shape == SHAPES[1] else 2}
    results = eval("invoke(" + arguments, scope)
    results = results if isinstance(results, (list, tuple)) else [results]
    return [
        torch.tensor(r, dtype=torch.float64 if type(r) is float else None)
        if not torch.is_tensor(r)
        else r
        for r in results
    ]


def holds(check):
    """Whether `check` is true of every shape, and raises nothing."""
    try:
        return all(check(shape) for shape in SHAPES)
    except REFUSALS:
        return False


def checksum(call, dtype):
    numbers = []
    for result in (result for shape in SHAPES for result in run(call, dtype, shape)):
        numbers += [size + 1 for size in result.shape]
        numbers += result.double().nan_to_num(7, 11, -11).flatten().tolist()
    return f"{sum(v * (1 + i * 0.7548776662 % 1) for i, v in enumerate(numbers, 1)):.10g}"


def agree(first, second):
    def close(a, b):
        tolerance = 32 * torch.finfo(a.dtype).eps if a.is_floating_point() else 0
        b = b.to(a.dtype).double()
        return a.shape == b.shape and a.double().allclose(b, tolerance, tolerance, equal_nan=True)

    return all(close(a, b) for a, b in zip(first, second, strict=True))


def scattered(kind, tensor):
    sizes = list(tensor.shape)
    strides = [2 * math.prod(size + 1 for size in sizes[:d]) for d in range(len(sizes) + 1)]
    return tensor.new_zeros(strides[-1] + 3).as_strided(sizes, strides[:-1], 3).copy_(tensor)


def has_derivative(call, shape, check, suffix=""):
    inputs = []

    def collect(kind, tensor):
        if tensor.is_floating_point() and kind != "c":
            inputs.append(tensor.clone().requires_grad_())
        return tensor

    def function(*tensors):
        rest = iter(tensors)

        def substitute(kind, tensor):
            return next(rest).clone() if tensor.is_floating_point() and kind != "c" else tensor

        return tuple(run(call, torch.float64, shape, substitute, suffix))

    run(call, torch.float64, shape, collect)
    if shape == SHAPES[0] and not any(result.requires_grad for result in function(*inputs)):
        return False
    return shape == SHAPES[1] or check(function, inputs, check_undefined_grad=False)


def agrees_with_wider(call, dtype, shape):
    wider = torch.float64 if dtype.is_floating_point else torch.int64
    tensors = []
    narrow = run(call, dtype, shape, lambda kind, t: tensors.append(t.clone()) or t)
    widened = (t.to(wider) if t.dtype == dtype else t for t in tensors)
    return agree(narrow, run(call, wider, shape, lambda kind, t: next(widened)))


def facts(call):
    taken = [t for t in LETTERS if holds(lambda shape, t=t: run(call, t, shape) is not None)]
    if not taken:
        for shape in SHAPES:
            run(call, torch.float64, shape)  # To show why.
    numeric, widest = [t for t in taken if t != torch.bool], taken[-1]
    checks = {
        "w": lambda s: all(agrees_with_wider(call, t, s) for t in numeric),
        "s": lambda s: all(agree(run(call, t, s, scattered), run(call, t, s)) for t in taken),
        "m": lambda s: all(
            r.is_meta for r in run(call, widest, s, lambda kind, t: t.to("meta"), device="meta")
        ),
        "1": lambda s: has_derivative(call, s, torch.autograd.gradcheck),
        "2": lambda s: has_derivative(call, s, torch.autograd.gradgradcheck),
        "i": lambda s: has_derivative(call, s, torch.autograd.gradcheck, suffix="_"),
    }
    return [
        "".join(LETTERS[run(call, t, SHAPES[0])[0].dtype] if t in taken else "-" for t in LETTERS),
        "".join(letter if holds(check) else "-" for letter, check in checks.items()),
        *(
            checksum(call, t) if t in taken else "-"
            for t in (torch.bool, torch.int64, torch.float64)
        ),
    ]


def main():
    warnings.simplefilter("ignore")
    lines = TABLE.read_text(encoding="utf-8").splitlines()
    failed = False
    for index, line in enumerate(lines):
        if line.endswith(")") and not line.startswith("#"):
            try:
                lines[index] = " ".join([line.ljust(55), *facts(line)])
            except (*REFUSALS, SyntaxError, NameError) as error:
                print(f"{TABLE}:{index + 1}: {line}: {error}", file=sys.stderr)
                failed = True
    TABLE.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
