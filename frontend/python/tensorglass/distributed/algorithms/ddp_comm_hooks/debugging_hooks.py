"""A hook that measures what communication costs, by leaving it out."""

from typing import Any

from tensorglass.futures import Future
from tensorglass.nn.parallel._reducer import GradBucket

__all__ = ["noop_hook"]


def noop_hook(_: Any, bucket: GradBucket) -> Any:
    """Leaves each rank its own gradients, so that the ranks' models drift apart."""
    future: Any = Future()
    future.set_result(bucket.buffer())
    return future
