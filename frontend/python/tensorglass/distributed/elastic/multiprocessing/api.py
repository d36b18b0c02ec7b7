"""How `torchrun` says that it was told to stop."""

import signal


class SignalException(Exception):
    """The launcher had the signal `sigval`, and has stopped its ranks."""

    def __init__(self, msg: str, sigval: signal.Signals) -> None:
        super().__init__(msg)
        self.sigval = sigval
