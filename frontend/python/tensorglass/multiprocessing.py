"""Python's `multiprocessing`, and `spawn`.

A tensor that another process is sent is the same memory there if `share_memory_` has been called,
and otherwise a copy.
"""

# ruff: noqa: F403
import multiprocessing as _standard
import sys as _sys
import time as _time
import traceback as _traceback
from collections.abc import Callable as _Callable
from multiprocessing import *
from multiprocessing.connection import wait as _wait
from typing import Any as _Any

from tensorglass import _missing


class ProcessException(Exception):
    """A process that `spawn` started has failed. `error_index` is its number."""

    def __init__(self, msg: str, error_index: int, error_pid: int) -> None:
        super().__init__(msg, error_index, error_pid)
        self.msg, self.error_index, self.error_pid = msg, error_index, error_pid

    def __str__(self) -> str:
        return self.msg


class ProcessRaisedException(ProcessException):
    """It raised an exception. The message holds its traceback."""


class ProcessExitedException(ProcessException):
    """It was killed, or exited with a status other than 0, which is `exit_code`."""

    exit_code: int


def _run(report: _Any, function: _Callable[..., _Any], *args: _Any) -> None:
    try:
        function(*args)
    except Exception:
        report.send(_traceback.format_exc())
        _sys.exit(1)


class ProcessContext:
    """The processes that `spawn` started."""

    def __init__(self) -> None:
        self.processes: list[_Any] = []
        self._reports: dict[int, _Any] = {}  # A pipe from each that has not been seen to end.

    def pids(self) -> list[int]:
        """Their ids."""
        return [process.pid for process in self.processes]

    def join(self, timeout: float | None = None, grace_period: float | None = None) -> bool:
        """Waits until one has ended, and says whether all have.

        If one has failed, the others are killed after `grace_period` seconds, and this raises.
        """
        running = {number: self.processes[number] for number in self._reports}
        if running:
            _wait([*self._reports.values(), *(one.sentinel for one in running.values())], timeout)
        try:
            texts = {number: self._traceback_of(number) for number in running}
            for number in sorted(running, key=lambda number: _blame(texts[number])):
                self._check(number, texts[number])
        except ProcessException:
            self._stop(grace_period or 0)
            raise
        return not self._reports

    def _traceback_of(self, number: int) -> str:
        try:
            return str(self._reports[number].recv()) if self._reports[number].poll() else ""
        except EOFError:
            self.processes[number].join()
            return ""

    def _check(self, number: int, text: str) -> None:
        process = self.processes[number]
        status = process.exitcode
        if status is not None and not text:
            text = self._traceback_of(number)  # It may have ended since the last look.
        if text:
            raise ProcessRaisedException(f"process {number} failed:\n{text}", number, process.pid)
        if status:
            error = ProcessExitedException(
                f"process {number} ended with {status}", number, process.pid
            )
            error.exit_code = status
            raise error
        if status == 0:
            del self._reports[number]

    def _stop(self, seconds: float) -> None:
        deadline = _time.monotonic() + seconds
        for process in self.processes:
            process.join(max(0, deadline - _time.monotonic()))
            process.kill()
        for process in self.processes:
            process.join()
        self._reports.clear()


def _blame(text: str) -> int:
    """Orders tracebacks: none, then the program's own, then those that a process group raised."""
    return bool(text) + ("DistBackendError" in text)


def spawn(
    fn: _Callable[..., _Any],
    args: tuple[_Any, ...] = (),
    nprocs: int = 1,
    join: bool = True,
    daemon: bool = False,
    start_method: str = "spawn",
) -> ProcessContext | None:
    """Runs `fn(number, *args)` in `nprocs` processes. If one fails, the others are stopped.

    With `join=False` it returns at once, and the result's `join` does that.
    """
    context: _Any = _standard.get_context(start_method)
    started = ProcessContext()
    try:
        for number in range(nprocs):
            ours, theirs = context.Pipe(duplex=False)
            with theirs:
                process = context.Process(
                    target=_run, args=(theirs, fn, number, *args), daemon=daemon
                )
                process.start()
            started.processes.append(process)
            started._reports[number] = ours
        while join and not started.join():
            pass
    except BaseException:
        started._stop(0)
        raise
    return None if join else started


start_processes = spawn


def __getattr__(name: str) -> _Any:
    return _missing.submodule_or_error(__name__, name)
