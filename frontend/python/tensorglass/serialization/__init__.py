"""Saving and loading: `.pt` as PyTorch has it, and also `.safetensors` and `.npy`.

The formats are written in C++, in frontend/torch/serialize/impl. This package connects them with
Python's objects and files.
"""

from tensorglass import _registered
from tensorglass.serialization._arrays import (
    load_npy,
    load_safetensors,
    load_safetensors_metadata,
    save_npy,
    save_safetensors,
)
from tensorglass.serialization._loading import (
    default_restore_location,
    get_unsafe_globals_in_checkpoint,
    load,
)
from tensorglass.serialization._recipes import _get_layout  # noqa: F401
from tensorglass.serialization._safe_globals import (
    add_safe_globals,
    clear_safe_globals,
    get_safe_globals,
    safe_globals,
)
from tensorglass.serialization._saving import DEFAULT_PROTOCOL, location_tag, save

__all__ = [
    "DEFAULT_PROTOCOL",
    "add_safe_globals",
    "clear_safe_globals",
    "default_restore_location",
    "get_safe_globals",
    "get_unsafe_globals_in_checkpoint",
    "load",
    "load_npy",
    "load_safetensors",
    "load_safetensors_metadata",
    "location_tag",
    "safe_globals",
    "save",
    "save_npy",
    "save_safetensors",
]

_registered.load = load
