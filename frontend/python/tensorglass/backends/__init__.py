"""The switches and probes that scripts aim at PyTorch's vendor libraries.

TensorGlass has none of those libraries. Each probe says so, and each switch keeps the value that it
is given and changes nothing.
"""

from typing import Any

from tensorglass import _missing


def __getattr__(name: str) -> Any:
    return _missing.submodule_or_error(__name__, name)
