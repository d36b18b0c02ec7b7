"""One machine's launcher: it watches its ranks, and the store for failures on other machines."""

import contextlib
import dataclasses
import json
import os
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

import tensorglass
from tensorglass.distributed._errors import DistError
from tensorglass.distributed._launcher.meeting import Place
from tensorglass.distributed._launcher.workers import Failure, Program, Worker, stop
from tensorglass.distributed._rendezvous import LAUNCHER_PORT
from tensorglass.distributed._stores import PrefixStore
from tensorglass.distributed.elastic.multiprocessing.api import SignalException
from tensorglass.distributed.elastic.multiprocessing.errors import ChildFailedError

# A launcher that has not been heard from for this many seconds is gone. A job that has failed
# loses little by believing that sooner.
_SILENCE, _SILENCE_AFTER_FAILURE = 30, 3


def _settings(
    place: Place, program: Program, attempt: int, most_restarts: int
) -> Iterator[dict[str, str]]:
    """The environment of each of this machine's ranks."""
    count, size = place.counts[place.node], sum(place.counts)
    # Each rank would otherwise start a thread for every core.
    threads = os.environ.get("OMP_NUM_THREADS") or max(1, tensorglass.get_num_threads() // count)
    for local_rank in range(count):
        rank = sum(place.counts[: place.node]) + local_rank
        values = {
            "RANK": rank,
            "WORLD_SIZE": size,
            "LOCAL_RANK": local_rank,
            "LOCAL_WORLD_SIZE": count,
            "GROUP_RANK": place.node,
            "GROUP_WORLD_SIZE": len(place.counts),
            "ROLE_NAME": program.role,
            "ROLE_RANK": rank,
            "ROLE_WORLD_SIZE": size,
            "MASTER_ADDR": place.store.host,
            "MASTER_PORT": place.store.port,
            LAUNCHER_PORT: place.store.port,
            "TORCHELASTIC_RUN_ID": place.job,
            "TORCHELASTIC_RESTART_COUNT": attempt,
            "TORCHELASTIC_MAX_RESTARTS": most_restarts,
            "OMP_NUM_THREADS": threads,
        }
        yield {name: str(value) for name, value in values.items()}


class _Others:
    """The other launchers, in one attempt. If the store is lost, each goes by its own ranks."""

    def __init__(self, place: Place, attempt: int) -> None:
        self._store = PrefixStore(f"launchers {attempt}", place.store)
        self._store.set_timeout(timedelta(seconds=5))
        self._node, self._nodes = place.node, len(place.counts)
        self._beats, self._beat_at, self._heard_at = 0, 0.0, time.monotonic()

    def failures(self) -> list[Failure]:
        """What any machine has reported."""
        with contextlib.suppress(DistError):
            if self._nodes > 1 and self._store.check(["failures"]):
                lines = self._store.get("failures").splitlines()
                return [Failure(*json.loads(line)) for line in lines]
        return []

    def beat(self) -> None:
        """Says, now and then, that this machine's ranks are still running."""
        if self._nodes > 1 and time.monotonic() > self._beat_at + 1:
            with contextlib.suppress(DistError):
                self._store.add("beats", 1)
            self._beat_at = time.monotonic()

    def report(self, failure: Failure | None) -> None:
        """Says how this machine's ranks have ended."""
        with contextlib.suppress(DistError):
            if failure is not None:
                self._store.append("failures", json.dumps(dataclasses.astuple(failure)) + "\n")
            self._store.add("ended", 1)
        self._heard_at = time.monotonic()

    def have_ended(self, silence: float) -> bool:
        """Whether all have reported, or those that have not are gone."""
        with contextlib.suppress(DistError):
            if (beats := self._store.add("beats", 0)) != self._beats:
                self._beats, self._heard_at = beats, time.monotonic()
            is_silent = time.monotonic() > self._heard_at + silence
            return self._store.add("ended", 0) >= self._nodes or is_silent
        return True

    def part(self) -> None:
        """Keeps the store's server here until the others have read the reports."""
        deadline = time.monotonic() + 3
        with contextlib.suppress(DistError):
            parted = self._store.add("parted", 1)
            while self._node == 0 and parted < self._nodes and time.monotonic() < deadline:
                time.sleep(0.02)
                parted = self._store.add("parted", 0)


@contextlib.contextmanager
def _noting_signals(noted: list[signal.Signals]) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    wanted = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGQUIT)
    # One that is ignored, as under nohup, stays so.
    before = {
        number: signal.signal(number, lambda had, frame: noted.append(signal.Signals(had)))
        for number in wanted
        if signal.getsignal(number) not in (signal.SIG_IGN, None)
    }
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _watch(
    workers: list[Worker], others: _Others, signals: list[signal.Signals], interval: float
) -> None:
    """Returns when this machine's ranks have all ended, or when there is a reason to stop them."""
    while not signals and not others.failures():
        statuses = {worker.status() for worker in workers}
        if statuses - {0, None} or statuses == {0}:
            return
        others.beat()
        time.sleep(interval)


def supervise(
    place: Place, program: Program, most_restarts: int, interval: float, patience: float
) -> None:
    """Runs this machine's ranks until the job has succeeded, or has failed too often."""
    logs = None
    if any(program.redirects + program.tee):
        if program.log_dir:
            os.makedirs(program.log_dir, exist_ok=True)
        logs = Path(tempfile.mkdtemp(prefix="torchrun_", dir=program.log_dir))
        print(f"torchrun: the ranks' output is in {logs}", file=sys.stderr)

    signals: list[signal.Signals] = []
    for attempt in range(most_restarts + 1):
        others, workers = _Others(place, attempt), []
        with _noting_signals(signals), tempfile.TemporaryDirectory(prefix="torchrun_") as errors:
            failure: Failure | None = Failure(
                False, time.time(), f"the launcher of machine {place.node} failed"
            )
            try:
                for settings in _settings(place, program, attempt, most_restarts):
                    file, folder = (
                        Path(errors, settings["RANK"]),
                        logs and logs / f"attempt_{attempt}",
                    )
                    workers.append(Worker(program, settings, file, folder))
                _watch(workers, others, signals, interval)
                failure = min(filter(None, (worker.failure() for worker in workers)), default=None)
                if signals:
                    text = f"the launcher of machine {place.node} was stopped by {signals[0].name}"
                    failure = Failure(False, 0, text)
            finally:
                others.report(failure)
                if any(worker.status() != 0 for worker in workers):
                    stop(workers, signals[0] if signals else signal.SIGTERM, patience)
                for worker in workers:
                    worker.reap()
            silence = _SILENCE if failure is None else _SILENCE_AFTER_FAILURE + interval
            while not signals and not others.have_ended(silence):
                time.sleep(interval)
            failure = min(filter(None, [failure, *others.failures()]), default=None)
            others.part()

        if signals:
            raise SignalException(f"stopped the ranks on {signals[0].name}", signals[0])
        if failure is None:
            return
        # No rank caused a failure at time 0, and its launcher will not be back.
        if attempt == most_restarts or failure.time == 0:
            raise ChildFailedError(f"the job was stopped, because {failure.text}")
        print(f"torchrun: starting again, because {failure.text}\n", file=sys.stderr)
