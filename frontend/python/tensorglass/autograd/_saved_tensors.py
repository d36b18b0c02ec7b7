"""Control over the tensors that nodes save. `torch.autograd.graph` has these names."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from typing import Any

from tensorglass import _C
from tensorglass._tensor import Tensor


class _ThreadState(threading.local):
    def __init__(self) -> None:
        self.refusal: str | None = None  # Why hooks may not be set now.
        self.entered: list[saved_tensors_hooks] = []


_state = _ThreadState()


class saved_tensors_hooks:
    """Inside this, a node keeps `pack_hook(tensor)` in place of each tensor that it would save.

    Backward gets the tensor from `unpack_hook(packed)`. `pack_hook` should not return its argument
    itself but `tensor.detach()`, since a result that its own node holds is never freed.
    """

    def __init__(
        self, pack_hook: Callable[[Tensor], Any], unpack_hook: Callable[[Any], Tensor]
    ) -> None:
        self.pack_hook = pack_hook
        self.unpack_hook = unpack_hook

    def __enter__(self) -> None:
        if _state.refusal is not None:
            raise RuntimeError(_state.refusal)
        _C._push_saved_tensors_hooks(self.pack_hook, self.unpack_hook)
        _state.entered.append(self)

    def __exit__(self, *exception: object) -> None:
        _C._pop_saved_tensors_hooks()
        _state.entered.pop()


def current_hooks() -> saved_tensors_hooks | None:
    """The hooks that a tensor saved now would go through."""
    return _state.entered[-1] if _state.entered else None


class save_on_cpu(saved_tensors_hooks):
    """Inside this, saved tensors wait on the CPU, and go back to their device for backward."""

    def __init__(self, pin_memory: bool = False, device_type: str = "cuda") -> None:
        def pack(tensor: Tensor) -> tuple[Any, Tensor]:
            kept = tensor.detach().cpu()
            is_moved = kept.device != tensor.device
            return tensor.device, kept.pin_memory() if pin_memory and is_moved else kept

        super().__init__(pack, lambda packed: packed[1].to(packed[0], non_blocking=pin_memory))


@contextlib.contextmanager
def disable_saved_tensors_hooks(error_message: str) -> Iterator[None]:
    """For code that cannot work with hooks: having or setting any raises this message."""
    if _C._has_saved_tensors_hooks():
        raise RuntimeError(error_message)
    previous, _state.refusal = _state.refusal, error_message
    try:
        yield
    finally:
        _state.refusal = previous


class SavedTensor:
    """One place in a node where a tensor is kept, as `grad_fn._raw_saved_self` gives it."""

    def __init__(self, node: _C.NodeBase, place: int) -> None:
        self._node = node
        self._place = place

    def unpack(self) -> Tensor | None:
        """The tensor, as backward would get it."""
        return self._node._unpack(self._place)

    def register_hooks(
        self, pack_hook: Callable[[Tensor], Any], unpack_hook: Callable[[Any], Tensor]
    ) -> None:
        """Like `saved_tensors_hooks`, for this tensor alone. `pack_hook` runs at once."""
        self._node._pack(self._place, pack_hook, unpack_hook)


def saved_names(node: _C.NodeBase) -> list[str]:
    """The `_saved_*` and `_raw_saved_*` attributes of a node."""
    tensors, facts = node._contents
    names = [f"_saved_{name}" for name in (*tensors, *facts)]
    return list(dict.fromkeys(names + [f"_raw_saved_{name}" for name in tensors]))


def saved_attribute(node: _C.NodeBase, attribute: str) -> Any:
    """The value of one of `saved_names(node)`."""
    tensors, facts = node._contents
    prefix, _, name = attribute.partition("_saved_")
    if name in facts:
        return facts[name]
    slots = [SavedTensor(node, place) for place, found in enumerate(tensors) if found == name]
    values = tuple(slot if prefix == "_raw" else slot.unpack() for slot in slots)
    is_list = name == "tensors" or type(node).__name__.startswith("Index") and name == "indices"
    return values if is_list else values[0]
