"""NOT torchvision: TensorGlass's small stand-in for it.

The real one links libtorch, so it cannot work with our tensors. Under `python -m tensorglass`, and
only there, `import torchvision` gives this. It has what PyTorch's introductory examples use.
"""

from typing import Any

from tensorglass import _missing
from tensorglass._vision import datasets, transforms, utils

__all__ = ["datasets", "transforms", "utils"]
__version__ = "0.29.0+tensorglass.stand.in"


def __getattr__(name: str) -> Any:
    return _missing.submodule_or_error(__name__, name)
