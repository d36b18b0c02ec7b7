"""`torch.utils`, as far as TensorGlass has it."""

import os as _os
import sys as _sys
from typing import Any

from tensorglass import _missing


def _cmake_prefix_path() -> str:
    """The prefix under which the C++ library is installed, or else this environment's."""
    import glob

    for prefix in (_sys.prefix, _os.path.expanduser("~/.local"), "/usr/local", "/usr"):
        for folder in ("lib*", "lib/*"):
            if glob.glob(f"{folder}/cmake/TensorGlass", root_dir=prefix):
                return prefix
    return _sys.prefix


def __getattr__(name: str) -> Any:
    if name == "cmake_prefix_path":
        return _cmake_prefix_path()
    return _missing.submodule_or_error(__name__, name)
