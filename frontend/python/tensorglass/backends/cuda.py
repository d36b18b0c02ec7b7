"""The switches of CUDA's products and attention. Those for TF32 and attention are obeyed."""

import contextlib
import types
import warnings
from collections.abc import Callable, Iterator

from tensorglass import _C, _precision
from tensorglass.nn.attention import SDPBackend, sdpa_kernel


class _Matmul(types.SimpleNamespace):
    allow_tf32 = _precision.tf32_property("matmul")
    fp32_precision = _precision.precision_property("matmul")


matmul = _Matmul(
    allow_bf16_reduced_precision_reduction=True, allow_fp16_reduced_precision_reduction=True
)


def is_built() -> bool:
    """Whether this build has CUDA kernels."""
    return _C._has_cuda()


def _switch(backend: SDPBackend) -> tuple[Callable[[bool], None], Callable[[], bool]]:
    """Sets and reads whether attention may use a backend."""
    return (
        lambda enabled: _C._enable_sdp_backend(backend.value, enabled),
        lambda: _C._is_sdp_backend_enabled(backend.value),
    )


enable_cudnn_sdp, cudnn_sdp_enabled = _switch(SDPBackend.CUDNN_ATTENTION)
enable_flash_sdp, flash_sdp_enabled = _switch(SDPBackend.FLASH_ATTENTION)
enable_math_sdp, math_sdp_enabled = _switch(SDPBackend.MATH)
enable_mem_efficient_sdp, mem_efficient_sdp_enabled = _switch(SDPBackend.EFFICIENT_ATTENTION)


@contextlib.contextmanager
def sdp_kernel(
    enable_flash: bool = True,
    enable_math: bool = True,
    enable_mem_efficient: bool = True,
    enable_cudnn: bool = True,
) -> Iterator[None]:
    """The older form of `nn.attention.sdpa_kernel`."""
    warnings.warn("sdp_kernel: use nn.attention.sdpa_kernel instead", FutureWarning, stacklevel=3)
    wanted = {
        SDPBackend.FLASH_ATTENTION: enable_flash,
        SDPBackend.MATH: enable_math,
        SDPBackend.EFFICIENT_ATTENTION: enable_mem_efficient,
        SDPBackend.CUDNN_ATTENTION: enable_cudnn,
    }
    with sdpa_kernel([backend for backend, enabled in wanted.items() if enabled]):
        yield
