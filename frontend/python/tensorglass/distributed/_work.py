"""What a collective with `async_op=True` returns. See distributed/Work.h."""

from datetime import timedelta

from tensorglass import _C
from tensorglass._tensor import Tensor
from tensorglass.distributed._stores import milliseconds
from tensorglass.futures import Future


class Work:
    """A collective that has been started. Leave its tensors alone until `wait` has returned."""

    def __init__(self, handle: object) -> None:
        self._handle = handle

    def wait(self, timeout: timedelta | None = None) -> bool:
        """Makes the results safe to use on the current stream, or raises the collective's error.

        Running out of `timeout` raises too, and leaves the collective running.
        """
        _C._c10d_wait(self._handle, 0 if timeout is None else milliseconds(timeout))
        return True

    def synchronize(self) -> None:
        """The same as `wait`."""
        self.wait()

    def is_completed(self) -> bool:
        """Whether it has finished or failed."""
        return _C._c10d_is_completed(self._handle)

    def is_success(self) -> bool:
        """Whether it has not failed."""
        return _C._c10d_is_success(self._handle)

    def exception(self) -> RuntimeError | None:
        """Its error, if it has failed."""
        try:
            if not self.is_success():
                self.wait()
        except RuntimeError as error:
            return error
        return None

    def result(self) -> list[Tensor]:
        """Its outputs, or if it has none, its inputs."""
        return list(_C._c10d_result(self._handle))

    def source_rank(self) -> int:
        """The rank, in the group, that a finished receive heard from."""
        return _C._c10d_source_rank(self._handle)

    _source_rank = source_rank

    def get_future(self) -> Future[list[Tensor]]:
        """A future of `result`. Its callbacks may run on a thread of the group's."""
        future: Future[list[Tensor]] = Future()

        def complete() -> None:
            error = self.exception()
            future.set_result(self.result()) if error is None else future.set_exception(error)

        _C._c10d_add_callback(self._handle, complete)
        return future
