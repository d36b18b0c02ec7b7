"""Training across processes and machines. docs/distributed.md is the manual.

`distributed_c10d` has the groups and collectives, and `run` is `torchrun`. The library
`tensorglass_distributed` and Gloo are loaded when the first store is made.
"""

# ruff: noqa: F403
from typing import Any as _Any

from tensorglass import _missing
from tensorglass.distributed.distributed_c10d import *


def __getattr__(name: str) -> _Any:
    if name in ("DeviceMesh", "init_device_mesh"):
        return getattr(_missing.submodule_or_error(__name__, "device_mesh"), name)
    if name == "GradBucket":
        from tensorglass.nn.parallel._reducer import GradBucket

        return GradBucket
    return _missing.submodule_or_error(__name__, name)
