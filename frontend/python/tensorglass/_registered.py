"""What the ground floor calls in the floors above it, which it may not import.

The package has four floors: tensor and operators, autograd, nn and optim, and the rest. A module
imports only from its own floor and those below, and never in a circle. `tools/check_imports.py`
lists the floors and checks that. Each name here is set by the module that defines the function,
which `import tensorglass` always loads.
"""

from collections.abc import Callable
from typing import Any

from tensorglass import _C

#: `autograd.backward`, for `Tensor.backward`.
backward: Callable[..., None]
#: `_utils.reduce_tensor`, which says how a tensor is pickled.
reduce_tensor: Callable[[Any], tuple[Any, ...]]
#: Fills the Python column of the dispatcher, for a subclass that has a `__torch_dispatch__`.
load_python_dispatch: Callable[[], object]
#: Imports `torch.distributed`, or a module in it, for the layers of `nn` that communicate.
distributed: Callable[..., Any]
#: `serialization.load`, for a storage that was pickled as a checkpoint of its own.
load: Callable[..., Any]
#: Makes a tensor of Python's data. Capture, which must see that, replaces it when it loads.
tensor_from_data = _C._tensor_from_data
#: The threads that are inside `torch.export.export`.
exporting_threads: list[int] = []
#: Applies a custom Function while a transform such as vmap runs.
apply_under_transforms: Callable[..., Any]
#: The `torch.profiler.profile`s that have started and not stopped.
profilers: list[Any] = []
