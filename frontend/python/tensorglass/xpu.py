"""What scripts ask about Intel's GPUs before they settle for the CPU."""

from typing import Any

from tensorglass import _missing


def is_available() -> bool:
    """Whether tensors can be put on one."""
    return False


def device_count() -> int:
    """How many can be used."""
    return 0


def manual_seed(seed: int) -> None:
    """Does nothing, as there is no generator to seed."""


def __getattr__(name: str) -> Any:
    return _missing.submodule_or_error(__name__, name)
