"""Tables of hooks, and the handles that take a hook out again.

A table is an `OrderedDict` from a handle's `id` to its hook, which programs read and edit directly.
"""

import weakref
from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

Hook: TypeAlias = Callable[..., Any]
Table: TypeAlias = "OrderedDict[int, Any]"


class RemovableHandle:
    """Removes its `id` from some tables, by `remove()` or at the end of a `with` block.

    It does not keep them alive. Copied or pickled along with them, it acts on the copies.
    """

    next_id = 0

    def __init__(self, hooks_dict: Any, *, extra_dict: Any = None) -> None:
        extras = [extra_dict] if isinstance(extra_dict, dict) else extra_dict or ()
        free = RemovableHandle.next_id
        while free in hooks_dict:  # An unpickled table has ids of its own.
            free += 1
        self.__setstate__((hooks_dict, free, extras))

    def remove(self) -> None:
        """Stops the hook from being called."""
        for reference in (self.hooks_dict_ref, *self.extra_dict_ref):
            if (table := reference()) is not None:
                table.pop(self.id, None)

    def __getstate__(self) -> tuple[Any, ...]:
        return self.hooks_dict_ref(), self.id, tuple(extra() for extra in self.extra_dict_ref)

    def __setstate__(self, state: Sequence[Any]) -> None:
        tables = (state[0], *(state[2] if len(state) > 2 else ()))
        references: list[Any] = [weakref.ref(OrderedDict() if t is None else t) for t in tables]
        self.hooks_dict_ref, self.extra_dict_ref = references[0], tuple(references[1:])
        self.id: int = state[1]
        RemovableHandle.next_id = max(RemovableHandle.next_id, self.id + 1)

    def __enter__(self) -> "RemovableHandle":
        return self

    def __exit__(self, *exception: object) -> None:
        self.remove()


def _add_hook(
    table: Table, hook: Hook, prepend: bool = False, options: Sequence[tuple[Table, bool]] = ()
) -> RemovableHandle:
    """Puts a hook last in a table, or first. Each option that is on is noted in its own table."""
    if not callable(hook):
        raise TypeError(f"a hook must be callable, and a {type(hook).__name__} is not")
    handle = RemovableHandle(table, extra_dict=[noted for noted, _ in options])
    table[handle.id] = hook
    if prepend:
        table.move_to_end(handle.id, last=False)
    for noted, is_on in options:
        if is_on:
            noted[handle.id] = True
    return handle


class _HookList:
    """Hooks that run in order. Each may return a replacement for its first argument."""

    def __init__(self) -> None:
        self.by_handle: Table = OrderedDict()

    def add(self, hook: Hook) -> RemovableHandle:
        """Adds a hook at the end."""
        return _add_hook(self.by_handle, hook)

    def __call__(self, value: Any, *others: Any) -> Any:
        for hook in list(self.by_handle.values()):
            replacement = hook(value, *others)
            value = value if replacement is None else replacement
        return value
