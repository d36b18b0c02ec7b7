"""cuDNN's switches. Only `allow_tf32` and `deterministic` change anything."""

import contextlib
import sys
import types
from collections.abc import Iterator
from typing import Any

from tensorglass import _C

enabled = True
benchmark = False
benchmark_limit = None
deterministic = False
allow_tf32 = True
fp32_precision = "none"
conv = types.SimpleNamespace(fp32_precision="tf32")
rnn = types.SimpleNamespace(fp32_precision="tf32")


def _apply() -> None:
    _C._set_convolution_switches(bool(allow_tf32), bool(deterministic))


class _Switches(types.ModuleType):
    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        _apply()


sys.modules[__name__].__class__ = _Switches


def is_available() -> bool:
    """Whether this build has cuDNN."""
    return _C._has_cuda()


def version() -> int | None:
    """The version of cuDNN, or None if there is none."""
    return _C._cudnn_version() if is_available() else None


@contextlib.contextmanager
def flags(
    enabled: bool = False, benchmark: bool = False, *others: Any, **switches: Any
) -> Iterator[None]:
    """Sets switches for the length of a block."""
    switches.update(zip(("benchmark_limit", "deterministic", "allow_tf32"), others, strict=False))
    switches.update(enabled=enabled, benchmark=benchmark)
    before = {name: globals().get(name) for name in switches}
    globals().update(switches)
    _apply()
    try:
        yield
    finally:
        globals().update(before)
        _apply()
