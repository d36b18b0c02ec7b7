"""The switches of CUDA's products and attention. Only that for TF32 changes anything."""

import contextlib
import types
from collections.abc import Callable, Iterator
from typing import Any

from tensorglass import _C


class _Matmul(types.SimpleNamespace):
    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name in ("allow_tf32", "fp32_precision"):
            _C._set_products_allow_tf32(bool(value) if name == "allow_tf32" else value == "tf32")


matmul = _Matmul(
    allow_tf32=False,
    allow_bf16_reduced_precision_reduction=True,
    allow_fp16_reduced_precision_reduction=True,
    fp32_precision="none",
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
