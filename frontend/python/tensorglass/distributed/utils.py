"""What libraries import in order to copy a model between ranks, with no wrapper."""

from collections.abc import Container
from typing import Any

from tensorglass.nn import Module
from tensorglass.nn.parallel import _replicas


def _sync_module_states(
    module: Module,
    process_group: Any,
    broadcast_bucket_size: int,
    src: int,
    params_and_buffers_to_ignore: Container[str],
    broadcast_buffers: bool = True,
) -> None:
    named = [*module.named_parameters(), *(module.named_buffers() if broadcast_buffers else ())]
    tensors = [tensor for name, tensor in named if name not in params_and_buffers_to_ignore]
    _replicas.broadcast(tensors, src, process_group, "weights", broadcast_bucket_size)
