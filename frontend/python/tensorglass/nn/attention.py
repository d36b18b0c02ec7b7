"""The choice of an attention kernel. TensorGlass makes it by the inputs, whatever is asked here."""

import contextlib
import enum
from collections.abc import Iterator
from typing import Any

from tensorglass import _missing

__all__ = ["SDPBackend", "sdpa_kernel"]


class SDPBackend(enum.Enum):
    """The kernels that PyTorch has for `scaled_dot_product_attention`."""

    ERROR = -1
    MATH = 0
    FLASH_ATTENTION = 1
    EFFICIENT_ATTENTION = 2
    CUDNN_ATTENTION = 3
    OVERRIDEABLE = 4


@contextlib.contextmanager
def sdpa_kernel(backends: Any, set_priority: bool = False) -> Iterator[None]:
    """Runs the block as it is."""
    yield


def __getattr__(name: str) -> Any:
    return _missing.submodule_or_error(__name__, name)
