"""What each rank starts as: `python -m tensorglass`, which also leaves its traceback in a file."""

import faulthandler
import os
import sys
import traceback
from types import TracebackType

from tensorglass import __main__ as runner
from tensorglass.distributed._errors import DistError
from tensorglass.distributed._launcher.workers import ERROR_FILE, FOLLOWED


def _is_from_a_group(error: BaseException | None) -> bool:
    """Whether a group's or a store's error led to this one, and so perhaps another rank's."""
    for _ in range(100):
        if error is None or isinstance(error, DistError):
            break
        error = error.__cause__ or error.__context__
    return isinstance(error, DistError)


def main() -> int:
    """Runs the script, and returns the exit status."""
    path, process, show = os.environ.pop(ERROR_FILE), os.getpid(), sys.excepthook
    file = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    faulthandler.enable(file, all_threads=False)

    def report(
        kind: type[BaseException], error: BaseException, frames: TracebackType | None
    ) -> None:
        if os.getpid() == process:
            text = "".join(traceback.format_exception(kind, error, frames))
            os.write(file, (FOLLOWED * _is_from_a_group(error) + text).encode(errors="replace"))
        show(kind, error, frames)

    sys.excepthook = report
    return runner.main()


if __name__ == "__main__":
    sys.exit(main())
