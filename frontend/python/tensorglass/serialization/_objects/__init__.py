"""Translates the attributes of whole objects, where those in a file are not the ones that we keep.

A file has what PyTorch's class expects, or what TensorGlass 0.1 kept. `reduced` adds PyTorch's
attributes as an object is saved, and `settle` turns either kind into ours once it has been loaded.
"""

from tensorglass.serialization._objects import distributions, training, version01  # noqa: F401
from tensorglass.serialization._objects.tables import attribute, reduced, settle

__all__ = ["attribute", "reduced", "settle"]
