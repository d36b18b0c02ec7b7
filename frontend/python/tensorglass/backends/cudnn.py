"""cuDNN's switches, which keep their values and change nothing."""

import contextlib
import types
from collections.abc import Iterator
from typing import Any

enabled = True
benchmark = False
benchmark_limit = None
deterministic = False
allow_tf32 = True
fp32_precision = "none"
conv = types.SimpleNamespace(fp32_precision="tf32")
rnn = types.SimpleNamespace(fp32_precision="tf32")


def is_available() -> bool:
    """Whether this build has cuDNN."""
    return False


def version() -> int | None:
    """The version of cuDNN, or None if there is none."""
    return None


@contextlib.contextmanager
def flags(
    enabled: bool = False, benchmark: bool = False, *others: Any, **switches: Any
) -> Iterator[None]:
    """Sets switches for the length of a block."""
    switches.update(zip(("benchmark_limit", "deterministic", "allow_tf32"), others, strict=False))
    switches.update(enabled=enabled, benchmark=benchmark)
    before = {name: globals().get(name) for name in switches}
    globals().update(switches)
    try:
        yield
    finally:
        globals().update(before)
