"""What runs in a worker process: it answers each request with one reply, in order."""

import contextlib
import dataclasses
import enum
import pickle
import random
import signal
import sys
import time
import traceback
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from tensorglass import _C
from tensorglass.random import manual_seed
from tensorglass.utils.data._utils.fetch import Fetcher

if TYPE_CHECKING:
    from tensorglass.utils.data._utils.channel import Channel


@dataclasses.dataclass(frozen=True)
class WorkerInfo:
    """Which worker this is. `dataset` is its own copy."""

    id: int
    num_workers: int
    seed: int
    dataset: Any


_worker_info: WorkerInfo | None = None


def get_worker_info() -> WorkerInfo | None:
    """In a DataLoader's worker, which one it is; elsewhere None."""
    return _worker_info


class WorkerTraceback(Exception):
    """The `__cause__` of an exception that was raised in a worker. It says where."""


class Failure:
    """An exception on its way to the caller. Pickle drops tracebacks, so that goes as text."""

    def __init__(self, error: Exception, worker: int) -> None:
        lines = "".join(traceback.format_exception(error)).rstrip()
        self._where = f"in DataLoader worker {worker}:\n{lines}"
        self._summary = f"{type(error).__name__} in DataLoader worker {worker}: {error}"
        # Many exceptions do not survive pickling. Their class may, or else one of its bases.
        self._forms: list[bytes] = []
        with contextlib.suppress(Exception):
            if str(pickle.loads(pickled := pickle.dumps(error))) == str(error):
                self._forms.append(pickled)
        for kind in type(error).__mro__:
            if issubclass(kind, Exception) and kind is not Exception:
                with contextlib.suppress(Exception):
                    self._forms.append(pickle.dumps(kind(self._summary)))

    def exception(self) -> Exception:
        """The exception itself, or the nearest thing to it that can be made here."""
        error: Exception = RuntimeError(self._summary)
        for form in self._forms:
            with contextlib.suppress(Exception):
                error = pickle.loads(form)
                break
        error.__cause__ = WorkerTraceback(self._where)
        return error


class Outcome(enum.Enum):
    """What a reply holds."""

    BATCH = enum.auto()
    FAILURE = enum.auto()
    END_OF_STREAM = enum.auto()


def _seed_everything(info: WorkerInfo) -> None:
    """Forked workers start with equal generators, and would all draw the same numbers."""
    random.seed(info.seed)
    manual_seed(info.seed)
    if (numpy := sys.modules.get("numpy")) is not None:
        high, low = divmod(info.seed - info.id, 1 << 32)
        numpy.random.seed(numpy.random.SeedSequence([info.id, low, high, 0]).generate_state(4))


def run(
    channel: "Channel",
    fetcher: Fetcher,
    info: WorkerInfo,
    worker_init_fn: Callable[[int], None] | None,
) -> None:
    """The life of a worker. It ends when the loader closes the channel, or dies."""
    from tensorglass.utils.data._utils.channel import Closed

    global _worker_info
    _worker_info = info
    # Ctrl-C goes to the whole process group. The caller decides what it means.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    _C.set_num_threads(1)
    _seed_everything(info)

    # [serve]
    current_epoch = None
    with contextlib.suppress(Closed):
        while True:
            epoch, request = channel.receive()
            started = time.monotonic_ns()
            try:
                if epoch != current_epoch:
                    if current_epoch is None and worker_init_fn is not None:
                        worker_init_fn(info.id)
                    fetcher.start_epoch()
                    current_epoch = epoch
                batch = fetcher.fetch(request)
                channel.send((Outcome.BATCH, batch, (started, time.monotonic_ns())))
            except Exception as error:
                if fetcher.is_stream and isinstance(error, StopIteration):
                    channel.send((Outcome.END_OF_STREAM, None, None))
                else:
                    channel.send((Outcome.FAILURE, Failure(error, info.id), None))
    # [serve]
