"""What else `torch.use_deterministic_algorithms(True)` does.

While `fill_uninitialized_memory` is True, as it is at first, `empty` and `resize_` fill new memory
with NaN or the largest integer. A program that never reads such memory can save that time.
"""

import sys
import types

from tensorglass import _C


class _Switches(types.ModuleType):
    @property
    def fill_uninitialized_memory(self) -> bool:
        return _C._get_deterministic_fill_uninitialized_memory()

    @fill_uninitialized_memory.setter
    def fill_uninitialized_memory(self, mode: bool) -> None:
        _C._set_deterministic_fill_uninitialized_memory(mode)


sys.modules[__name__].__class__ = _Switches
