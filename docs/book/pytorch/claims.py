"""A claim is a passage of a chapter, and a function that fails unless PyTorch behaves so."""

# mypy: ignore-errors
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from torch.utils._python_dispatch import TorchDispatchMode


@dataclass(frozen=True)
class Claim:
    chapter: str
    passage: str
    check: Callable[[], None]


CLAIMS: list[Claim] = []
PACKAGE = Path(torch.__file__).parent


def claim(chapter: str, passage: str):
    return lambda check: CLAIMS.append(Claim(chapter, passage, check))


def error_of(function, *args, **kwargs) -> str:
    """The class and the text of what the call raises. It must raise."""
    try:
        function(*args, **kwargs)
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    raise AssertionError("it raised nothing")


def operators_of(function, *args) -> list[str]:
    """What a dispatch mode sees."""
    names = []

    class Log(TorchDispatchMode):
        def __torch_dispatch__(self, func, types, args=(), kwargs=None):
            names.append(func.overloadpacket.__name__)
            return func(*args, **kwargs or {})

    with Log():
        function(*args)
    return names


def inner_operators_of(function, *args) -> list[str]:
    """What the profiler sees, which includes the calls that kernels make."""
    with torch.profiler.profile() as profile:
        function(*args)
    return [event.name.removeprefix("aten::") for event in profile.events()]


def kernel_of(operator: str, key: str) -> str:
    """Where a cell of the dispatch table was registered; empty if it has no kernel."""
    lines = torch._C._dispatch_dump_table(operator).splitlines()
    return next((line for line in lines if line.startswith(f"{key}:")), "")


def header(name: str) -> str:
    places = (PACKAGE / "include" / name, PACKAGE.parents[3] / "include" / name)
    return next(path for path in places if path.exists()).read_text()


def leaf(*sizes: int) -> torch.Tensor:
    return torch.ones(sizes, requires_grad=True)
