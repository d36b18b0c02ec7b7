"""The GPUs as a backend, which `torch.cuda` and `torch.cuda.random` share."""

from tensorglass import _C, _streams
from tensorglass._backend import Backend, Where

NO_BACKEND = "this build of TensorGlass has no CUDA backend; torch.sim simulates an accelerator"


def _kind() -> str:
    if not _C._has_cuda():
        raise AssertionError(NO_BACKEND)
    return "cuda"


class Stream(_streams.Stream):
    """A stream from one of a GPU's two pools. A `priority` below 0 chooses the urgent one."""

    __module__ = "tensorglass.cuda"

    def __init__(self, device: Where = None, priority: int = 0) -> None:
        if not _C._has_cuda():
            raise RuntimeError(NO_BACKEND)
        super().__init__(backend.resolve(device), priority=priority)

    @property
    def cuda_stream(self) -> int:
        """Its `cudaStream_t`, for other libraries."""
        return _C._native_stream(self)


backend = Backend(_kind, Stream)
