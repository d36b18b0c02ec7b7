"""`torch.utils`, as far as TensorGlass has it."""

from typing import Any

from tensorglass import _missing


def __getattr__(name: str) -> Any:
    return _missing.submodule_or_error(__name__, name)
