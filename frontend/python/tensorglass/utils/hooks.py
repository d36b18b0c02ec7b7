"""Lists of hooks, and the handles that take a hook out again."""

import weakref
from collections.abc import Callable
from typing import Any


class RemovableHandle:
    """Removes a hook, by `remove()` or at the end of a `with` block."""

    def __init__(self, hooks: "_HookList") -> None:
        self._hooks = weakref.ref(hooks)

    def remove(self) -> None:
        """Stops the hook from being called."""
        if (hooks := self._hooks()) is not None:
            hooks.by_handle.pop(self, None)

    def __enter__(self) -> "RemovableHandle":
        return self

    def __exit__(self, *exception: object) -> None:
        self.remove()


class _HookList:
    """Hooks that run in order. Each may return a replacement for its first argument."""

    def __init__(self) -> None:
        self.by_handle: dict[RemovableHandle, Callable[..., Any]] = {}

    def add(self, hook: Callable[..., Any]) -> RemovableHandle:
        """Adds a hook at the end."""
        if not callable(hook):
            raise TypeError(f"a hook must be callable, and a {type(hook).__name__} is not")
        handle = RemovableHandle(self)
        self.by_handle[handle] = hook
        return handle

    def __call__(self, value: Any, *others: Any) -> Any:
        for hook in list(self.by_handle.values()):
            replacement = hook(value, *others)
            value = value if replacement is None else replacement
        return value
