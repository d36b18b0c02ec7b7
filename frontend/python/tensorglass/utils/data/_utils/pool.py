"""Starts worker processes, watches them, and stops them."""

import contextlib
import multiprocessing
import multiprocessing.connection
import os
import signal
import time
import weakref
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NoReturn

from tensorglass.utils.data._utils import channel, worker
from tensorglass.utils.data._utils.fetch import Fetcher

# How long workers get to finish the batch in hand when asked to stop, and to die when told to.
_GRACE_SECONDS = 1.0
# A death wakes the caller at once, unless the worker's own children keep its descriptors open.
_POLL_SECONDS = 1.0


def _stop(owner: int, channels: Sequence[channel.Channel], processes: Sequence[Any]) -> None:
    if os.getpid() != owner:
        return  # A forked copy of a pool does not own the workers.
    for end in channels:
        end.close()
    try:
        for insist in ("terminate", "kill"):
            deadline = time.monotonic() + _GRACE_SECONDS
            for process in processes:
                process.join(max(0, deadline - time.monotonic()))
                getattr(process, insist)()  # This does nothing to one that has ended.
    finally:  # Even if the wait is interrupted.
        for process in processes:
            process.kill()
            process.join()


class Pool:
    """Workers, each with its own channel. They stop when the pool is stopped or collected."""

    def __init__(
        self,
        count: int,
        fetcher: Fetcher,
        base_seed: int,
        worker_init_fn: Callable[[int], None] | None,
        context: Any,
    ) -> None:
        self._channels: list[channel.Channel] = []
        self._processes: list[Any] = []
        self.stop = weakref.finalize(self, _stop, os.getpid(), self._channels, self._processes)
        try:
            for number in range(count):
                ours, theirs = channel.connect()
                self._channels.append(ours)
                info = worker.WorkerInfo(number, count, base_seed + number, fetcher.dataset)
                with contextlib.closing(theirs):
                    process = (context or multiprocessing).Process(
                        target=worker.run,
                        args=(theirs, fetcher, info, worker_init_fn),
                        name=f"DataLoader worker {number}",
                        daemon=True,
                    )
                    process.start()
                self._processes.append(process)
        except BaseException:
            self.abort()
            raise

    def abort(self) -> None:
        """Stops the workers without waiting for the batches in hand."""
        for process in self._processes:
            process.terminate()
        self.stop()

    def send(self, number: int, message: Any) -> None:
        """Sends to a worker. If that has died, the wait for its reply will say so."""
        with contextlib.suppress(channel.Closed):
            self._channels[number].send(message)

    # [wait]
    def wait(self, numbers: Iterable[int], timeout: float) -> int:
        """Waits until one of these workers has replied, and says which. 0 means no time limit."""
        wanted: dict[Any, int] = {self._channels[number]: number for number in numbers}
        deaths = [process.sentinel for process in self._processes]
        deadline = time.monotonic() + (timeout or float("inf"))
        while (left := deadline - time.monotonic()) > 0:
            ready = multiprocessing.connection.wait([*wanted, *deaths], min(left, _POLL_SECONDS))
            for end, number in wanted.items():
                if end in ready:
                    return number
            for number, process in enumerate(self._processes):
                if not process.is_alive():
                    self._report_death(number)
        self.abort()
        raise RuntimeError(f"DataLoader: timed out after {timeout} seconds with no batch")

    # [wait]

    def receive(self, number: int) -> Any:
        """The next reply of a worker that `wait` has named."""
        with contextlib.suppress(channel.Closed):
            return self._channels[number].receive()
        self._report_death(number)

    def _report_death(self, number: int) -> NoReturn:
        process = self._processes[number]
        process.join(_GRACE_SECONDS)
        status = process.exitcode
        self.abort()
        if status is None:
            fate = "closed its connection"
        elif status >= 0:
            fate = f"exited unexpectedly with status {status}"
        else:
            fate = f"was killed by signal {-status} ({signal.strsignal(-status)})"
            if -status == signal.SIGKILL:
                fate += ", which often means that memory ran out"
        raise RuntimeError(f"DataLoader worker {number} (pid {process.pid}) {fate}")
