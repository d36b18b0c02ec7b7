"""The operators that the extension binds from their schemas. Their type stubs are generated."""

from tensorglass import _C
from tensorglass._C import TensorBase as TensorBase

_bound = {name: value for name, value in vars(_C._functions).items() if not name.startswith("__")}
globals().update(_bound)
__all__ = list(_bound)
