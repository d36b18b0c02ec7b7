"""`torch.special`: special functions, under the names that SciPy gives them."""

from typing import Any

from tensorglass import _C, _missing

globals().update(
    {
        name.removeprefix("special_"): value
        for name, value in vars(_C._special).items()
        if name.startswith("special_")
    }
)


def __getattr__(name: str) -> Any:
    return _missing.submodule_or_error(__name__, name)
