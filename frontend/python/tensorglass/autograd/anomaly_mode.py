"""Makes a failing backward pass say which line of the forward pass it was undoing."""

from tensorglass import _C


def is_anomaly_enabled() -> bool:
    """Whether anomaly mode is on."""
    return _C._anomaly_mode()[0]


def is_anomaly_check_nan_enabled() -> bool:
    """Whether the mode, when it is on, takes a gradient that holds NaN for a failure."""
    return _C._anomaly_mode()[1]


class detect_anomaly:
    """Switches anomaly mode on, for every thread, inside a `with` block. It is slow."""

    def __init__(self, check_nan: bool = True) -> None:
        self._check_nan = check_nan
        self._previous = _C._anomaly_mode()

    def __enter__(self) -> None:
        self._previous = _C._anomaly_mode()
        _C._set_anomaly_mode(True, self._check_nan)

    def __exit__(self, *exception: object) -> None:
        _C._set_anomaly_mode(*self._previous)


class set_detect_anomaly(detect_anomaly):
    """Switches anomaly mode at once. Used in a `with`, it switches back at the end."""

    def __init__(self, mode: bool, check_nan: bool = True) -> None:
        super().__init__(check_nan)
        _C._set_anomaly_mode(mode, check_nan)

    def __enter__(self) -> None:
        pass
