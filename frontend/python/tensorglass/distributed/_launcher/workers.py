"""The processes of one machine's ranks: starting them, their output, and stopping them."""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

#: Names the file in which a rank leaves its traceback.
ERROR_FILE = "TENSORGLASS_ERROR_FILE"
#: Starts that file if the error came from a group, so that it probably follows another rank's.
FOLLOWED = "\0"
_PR_SET_PDEATHSIG = 1


@dataclass
class Program:
    """What every rank runs. `redirects` and `tee` have a bit for stdout and one for stderr."""

    command: list[str]
    arguments: list[str]
    passes_local_rank: bool
    role: str
    log_dir: str | None
    redirects: list[int]
    tee: list[int]


@dataclass(order=True)
class Failure:
    """How a rank ended. The least of several is the likeliest cause of the rest."""

    is_consequence: bool
    time: float
    text: str


def streams_of(text: str, count: int) -> list[int]:
    """Each local rank's bits, from "3" or from "0:1,1:3"."""
    pairs = [part.rpartition(":")[::2] for part in text.split(",")]
    if not all(
        bits in "0123" and len(bits) == 1 and (rank or "0").isdigit() for rank, bits in pairs
    ):
        raise ValueError(f"expected 0, 1, 2, 3, or a list such as 0:1,1:3, and not {text!r}")
    chosen = dict(pairs)
    return [int(chosen.get(str(rank), chosen.get("", "0"))) for rank in range(count)]


def _copy_lines(source: IO[bytes], path: Path, console: Any, prefix: bytes) -> None:
    with source, path.open("wb", buffering=0) as log:
        for line in source:
            log.write(line)
            with contextlib.suppress(OSError):
                os.write(console.fileno(), prefix + line)


class Worker:
    """One rank. It has a session of its own, so that what it starts is stopped with it."""

    def __init__(
        self, program: Program, settings: dict[str, str], error_file: Path, logs: Path | None
    ) -> None:
        self.rank, local_rank = int(settings["RANK"]), int(settings["LOCAL_RANK"])
        self._error_file = error_file
        flag = [f"--local-rank={local_rank}"] if program.passes_local_rank else []
        prctl, launcher = ctypes.CDLL(None).prctl, os.getpid()

        def die_with_launcher() -> None:
            prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))
            if os.getppid() != launcher:
                os._exit(1)

        teed: dict[str, Path] = {}
        with contextlib.ExitStack() as files:
            outputs: dict[str, Any] = {}
            for bit, name in ((1, "stdout"), (2, "stderr")):
                if (
                    logs is not None
                    and (program.tee[local_rank] | program.redirects[local_rank]) & bit
                ):
                    path = logs / str(local_rank) / f"{name}.log"
                    path.parent.mkdir(parents=True, exist_ok=True)
                    if program.tee[local_rank] & bit:
                        outputs[name], teed[name] = subprocess.PIPE, path
                    else:
                        outputs[name] = files.enter_context(path.open("wb"))
            self._process = subprocess.Popen(
                [*program.command, *flag, *program.arguments],
                env={**os.environ, **settings, ERROR_FILE: str(error_file)},
                start_new_session=True,
                preexec_fn=die_with_launcher,
                **outputs,
            )
        prefix = f"[{program.role}{local_rank}]:".encode()
        self._copiers = [
            threading.Thread(
                target=_copy_lines,
                args=(getattr(self._process, name), path, getattr(sys, name), prefix),
                daemon=True,
            )
            for name, path in teed.items()
        ]
        for copier in self._copiers:
            copier.start()

    def status(self) -> int | None:
        """Its exit status, or minus its signal, or None while it runs."""
        # It is not reaped yet, so that no other process can take its number.
        ended = os.waitid(os.P_PID, self._process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        if ended is None:
            return None
        return ended.si_status if ended.si_code == os.CLD_EXITED else -ended.si_status

    def failure(self) -> Failure | None:
        """How it failed, if it has ended so, or has had an uncaught exception and is ending."""
        status, text, when = self.status(), "", time.time()
        with contextlib.suppress(OSError):
            if text := self._error_file.read_text(errors="replace"):
                when = self._error_file.stat().st_mtime
        if status == 0 or (status is None and not text):
            return None
        how = "raised an exception" if text else f"exited with status {status}"
        if status is not None and status < 0:
            how = f"was killed by signal {-status} ({signal.strsignal(-status)})"
        heading = f"rank {self.rank} (process {self._process.pid} on {os.uname().nodename}) {how}"
        shown = f"{heading}:\n\n{text.lstrip(FOLLOWED).rstrip()}" if text else heading
        return Failure(text.startswith(FOLLOWED), when, shown)

    def send(self, number: int) -> None:
        """Signals it and whatever it has started."""
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, number)

    def reap(self) -> None:
        """Waits for it, and for the rest of its output."""
        self._process.wait()
        for copier in self._copiers:
            copier.join(1)


def stop(workers: list[Worker], number: int, patience: float) -> None:
    """Sends a signal, and after `patience` seconds kills whatever is left."""
    deadline = time.monotonic() + patience
    for worker in workers:
        if not (worker.status() is None and worker.failure()):  # That one is ending by itself.
            worker.send(number)
        worker.send(signal.SIGCONT)
    while time.monotonic() < deadline and any(worker.status() is None for worker in workers):
        time.sleep(0.01)
    for worker in workers:
        worker.send(signal.SIGKILL)
