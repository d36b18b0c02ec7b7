"""The wrappers that spread a batch over devices. `DataParallel` runs a model on the first."""

from typing import Any

from tensorglass import _C
from tensorglass._tensor import Tensor
from tensorglass._types import device
from tensorglass.nn.modules.module import Module
from tensorglass.nn.parallel.distributed import DistributedDataParallel
from tensorglass.utils._pytree import tree_map_only

__all__ = ["DataParallel", "DistributedDataParallel", "data_parallel"]


def _devices(ids: Any) -> list[device]:
    """Those of `ids` that there are drivers for. As in PyTorch, None means every GPU."""
    has_gpu = _C._gpu_count() > 0
    named = range(_C._gpu_count()) if ids is None else ids
    places = [device("cuda", each) if isinstance(each, int) else device(each) for each in named]
    return [place for place in places if has_gpu or place.type != "cuda"]


def _moved(values: Any, place: device) -> Any:
    return tree_map_only(Tensor, lambda tensor: tensor.to(place), values)


class DataParallel(Module):
    """Calls `module` on the first of `device_ids`. Its keys have the prefix "module."."""

    def __init__(
        self, module: Module, device_ids: Any = None, output_device: Any = None, dim: int = 0
    ) -> None:
        super().__init__()
        self.module = module
        self.device_ids: list[Any] = []
        if places := _devices(device_ids):
            self.device_ids = [place.index if place.type == "cuda" else place for place in places]
            self.output_device = self.device_ids[0] if output_device is None else output_device
            if len(places) == 1:
                module.to(places[0])

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        output_device = self.output_device if self.device_ids else None
        return data_parallel(self.module, inputs, self.device_ids, output_device, 0, kwargs)


def data_parallel(
    module: Module,
    inputs: Any,
    device_ids: Any = None,
    output_device: Any = None,
    dim: int = 0,
    module_kwargs: dict[str, Any] | None = None,
) -> Any:
    """Calls `module` on the first of `device_ids`, and moves its results to `output_device`."""
    args, kwargs = inputs if isinstance(inputs, tuple) else (inputs,), module_kwargs or {}
    if not (places := _devices(device_ids)):
        return module(*args, **kwargs)
    results = module(*_moved(args, places[0]), **_moved(kwargs, places[0]))
    if output_device is None:
        return results
    return _moved(results, device("cpu") if output_device == -1 else _devices([output_device])[0])
