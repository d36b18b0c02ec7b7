"""The plain all-reduce as a hook, and the same in 16 bits, which halves the bytes that are sent.

The state of each is a process group, or None for the default one.
"""

from collections.abc import Callable
from typing import Any

import tensorglass as torch
from tensorglass import distributed as dist
from tensorglass.nn.parallel._reducer import GradBucket

__all__ = [
    "allreduce_hook",
    "bf16_compress_hook",
    "bf16_compress_wrapper",
    "fp16_compress_hook",
    "fp16_compress_wrapper",
]

_Hook = Callable[[Any, GradBucket], Any]


def allreduce_hook(process_group: Any, bucket: GradBucket) -> Any:
    """Averages the bucket, as a model with no hook does."""
    share = bucket.buffer().div_(dist.get_world_size(process_group))
    with dist.record_comm(f"bucket {bucket.index()}"):
        work: Any = dist.all_reduce(share, group=process_group, async_op=True)
    return work.get_future().then(lambda done: done.value()[0])


def _in_dtype(dtype: torch.dtype, hook: _Hook) -> _Hook:
    def compressing(state: Any, bucket: GradBucket) -> Any:
        wide = bucket.buffer()
        if wide.is_complex():
            raise TypeError(f"a bucket of {wide.dtype} cannot be sent as {dtype}")
        bucket.set_buffer(wide.to(dtype))
        return hook(state, bucket).then(lambda done: wide.copy_(done.value()))

    return compressing


def fp16_compress_wrapper(hook: _Hook) -> _Hook:
    """A hook that shows `hook` the bucket in float16."""
    return _in_dtype(torch.float16, hook)


def bf16_compress_wrapper(hook: _Hook) -> _Hook:
    """A hook that shows `hook` the bucket in bfloat16."""
    return _in_dtype(torch.bfloat16, hook)


def fp16_compress_hook(process_group: Any, bucket: GradBucket) -> Any:
    """Averages the bucket in float16."""
    return fp16_compress_wrapper(allreduce_hook)(process_group, bucket)


def bf16_compress_hook(process_group: Any, bucket: GradBucket) -> Any:
    """Averages the bucket in bfloat16."""
    return bf16_compress_wrapper(allreduce_hook)(process_group, bucket)
