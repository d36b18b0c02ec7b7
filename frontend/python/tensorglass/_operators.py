"""The operators that the extension binds from their schemas. Their type stubs are generated."""

from tensorglass import _C
from tensorglass._C import TensorBase as TensorBase

__all__ = [name for name in _C._functions.__all__ if not name.startswith("__")]
globals().update({name: getattr(_C._functions, name) for name in __all__})
