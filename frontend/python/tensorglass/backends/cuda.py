"""The switches of CUDA's products and attention. Only that for TF32 changes anything."""

import contextlib
import types
from collections.abc import Callable, Iterator
from typing import Any

from tensorglass import _C, _precision


class _Matmul(types.SimpleNamespace):
    allow_tf32 = _precision.tf32_property("matmul")
    fp32_precision = _precision.precision_property("matmul")


matmul = _Matmul(
    allow_bf16_reduced_precision_reduction=True, allow_fp16_reduced_precision_reduction=True
)


def is_built() -> bool:
    """Whether this build has CUDA kernels."""
    return _C._has_cuda()


def _switch() -> tuple[Callable[[bool], None], Callable[[], bool]]:
    state = {"enabled": True}
    return lambda enabled: state.update(enabled=enabled), lambda: state["enabled"]


enable_cudnn_sdp, cudnn_sdp_enabled = _switch()
enable_flash_sdp, flash_sdp_enabled = _switch()
enable_math_sdp, math_sdp_enabled = _switch()
enable_mem_efficient_sdp, mem_efficient_sdp_enabled = _switch()


@contextlib.contextmanager
def sdp_kernel(*switches: Any, **named_switches: Any) -> Iterator[None]:
    """Runs the block as it is."""
    yield
