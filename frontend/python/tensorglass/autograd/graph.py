"""The nodes of the backward graph, as `grad_fn` shows them."""

import functools
from collections.abc import Callable
from typing import Any

from tensorglass import _C
from tensorglass._tensor import Tensor
from tensorglass.autograd._multi_grad_hook import register_multi_grad_hook  # noqa: F401
from tensorglass.autograd._saved_tensors import (  # noqa: F401
    disable_saved_tensors_hooks,
    save_on_cpu,
    saved_attribute,
    saved_names,
    saved_tensors_hooks,
)
from tensorglass.utils.hooks import RemovableHandle, _HookList


class Node(_C.NodeBase):
    """The derivative of one recorded call. `next_functions` leads to those of its arguments."""

    __slots__ = ()

    def register_prehook(self, hook: Callable[..., Any]) -> RemovableHandle:
        """Calls `hook(grad_outputs)` before the node runs. A result replaces them."""
        return _hooks_of(self, "before", self._run_before).add(hook)

    def register_hook(self, hook: Callable[..., Any]) -> RemovableHandle:
        """Calls `hook(grad_inputs, grad_outputs)` after it. A result replaces the first."""
        return _hooks_of(self, "after", self._run_after).add(hook)

    @property
    def metadata(self) -> dict[Any, Any]:
        """A dict for the user's own notes, which lasts as long as the node."""
        notes: dict[Any, Any] = self._notes.setdefault("metadata", {})
        return notes

    def __call__(self, *gradients: Tensor | None) -> Any:
        results = self._apply(gradients)
        return results[0] if len(results) == 1 else results

    def __getattr__(self, name: str) -> Any:
        if name == "variable" and self._leaf is not None:
            return self._leaf
        if "_saved_" in name and name in saved_names(self):
            return saved_attribute(self, name)
        if self._context is not None:
            return getattr(self._context, name)
        raise AttributeError(f"TensorGlass lacks the attribute '{name}' of {type(self).__name__}")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *saved_names(self)]

    def __repr__(self) -> str:
        return f"<{type(self).__name__} object at {id(self):#x}>"


def _hooks_of(node: Node, name: str, attach: Callable[[_HookList], None]) -> _HookList:
    """The node runs one list for all its hooks of a kind, so a removed one leaves nothing."""
    notes = node._notes
    if name not in notes:
        notes[name] = _HookList()
        attach(notes[name])
    hooks: _HookList = notes[name]
    return hooks


@functools.cache
def _node_class(name: str) -> type[Node]:
    """The class of the nodes called `name`, which is named after them."""
    return type(name.rpartition("::")[2], (Node,), {"__slots__": (), "__module__": "builtins"})
