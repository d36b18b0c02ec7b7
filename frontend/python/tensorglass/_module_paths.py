"""Tells a trace which module is running, and which tensors are its own.

A module does not know its name, nor its parent: only the parent knows the child. So the first call
in each step looks among the living modules for the top of its tree, and names all below that.

In PyTorch: torch/utils/module_tracker.py.
"""

import itertools
import threading
import weakref
from collections.abc import Iterator
from typing import Any

from tensorglass import _C

# By `id`, since a subclass may define equality.
_living: "weakref.WeakValueDictionary[int, Any]" = weakref.WeakValueDictionary()
# `torch.compile` keeps the real module under this name, in a wrapper that has no path of its own.
_WRAPPED = "_orig_mod"


class _Names:
    """Texts for modules, which keep none alive, and are forgotten when `period` changes."""

    def __init__(self) -> None:
        self.period = 0
        self.known: dict[int, tuple[weakref.ref[Any], str]] = {}

    def renew(self, period: int) -> None:
        if period != self.period:
            self.period, self.known = period, {}

    def get(self, module: Any) -> str | None:
        entry = self.known.get(id(module))
        return entry[1] if entry is not None and entry[0]() is module else None

    def set(self, module: Any, name: str) -> str:
        self.known[id(module)] = (weakref.ref(module), name)
        return name


class _Thread(threading.local):
    #: The path of the innermost module that is running.
    path: str | None = None


_thread = _Thread()
_paths = _Names()  # For one step.
_roots = _Names()  # For as long as any trace runs.


def note(module: Any) -> None:
    """Hears of a new module."""
    _living[id(module)] = module


def live() -> list[Any]:
    """Every module that is alive, the oldest first."""
    return [module for ref in _living.valuerefs() if (module := ref()) is not None]


def _members(module: Any, table: str) -> list[tuple[str, Any]]:
    # Another thread may be changing the table, or may not yet have made it.
    members = vars(module).get(table) or {}
    return [(name, member) for name, member in list(members.items()) if member is not None]


def _unwrapped(module: Any) -> Any:
    return (vars(module).get("_modules") or {}).get(_WRAPPED, module)


def _top_of(module: Any) -> Any:
    parents: dict[int, Any] = {}
    for parent in live():
        for _, child in _members(parent, "_modules"):
            parents.setdefault(id(child), parent)
    while (parent := parents.pop(id(module), None)) is not None:
        module = parent
    return _unwrapped(module)


def _name_of_root(root: Any) -> str:
    """Its class, with a number if another living tree has that name."""
    if (name := _roots.get(root)) is not None:
        return name
    _roots.known = {
        key: entry for key, entry in _roots.known.copy().items() if entry[0]() is not None
    }
    taken = {name for _, name in _roots.known.values()}
    kind = type(root).__name__
    names = (kind if number == 1 else f"{kind}#{number}" for number in itertools.count(1))
    return _roots.set(root, next(name for name in names if name not in taken))


def _unnamed(root: Any, root_path: str) -> Iterator[tuple[Any, str]]:
    pending = [(root, root_path)]
    while pending:
        module, path = pending.pop()
        if _paths.get(module := _unwrapped(module)) is None:
            yield module, path
            children = reversed(_members(module, "_modules"))
            pending += [(child, f"{path}.{name}") for name, child in children]


def _name_tree(root: Any, root_path: str) -> None:
    for module, path in _unnamed(root, root_path):
        _paths.set(module, path)
        _C._trace_members(path, _members(module, "_parameters"), _members(module, "_buffers"))


# [path_of]
def path_of(module: Any) -> str:
    """Its path. The first of a tree to ask in a step reports the roles of all its tensors."""
    _paths.renew(_C._trace_round())
    if (path := _paths.get(module)) is not None:
        return path
    _roots.renew(_C._trace_session())
    top, caller = _top_of(module), _thread.path
    if top is not module or caller is None:
        _name_tree(top, _name_of_root(top))
    if (path := _paths.get(module)) is None:
        # It is in no tree, or has joined one since that was named.
        path = f"{caller}.{type(module).__name__}" if caller else type(module).__name__
        _name_tree(module, path)
    return path


# [path_of]
def enter(module: Any) -> tuple[object, str | None] | None:
    """Reports that a call begins. Returns what `leave` needs, or None if it is not reported."""
    if _unwrapped(module) is not module:
        return None
    path = path_of(module)
    span = _C._trace_open(("module", "module", path, {"type": type(module).__name__}))
    caller, _thread.path = _thread.path, path
    return span, caller


def leave(call: tuple[object, str | None], failed: bool) -> None:
    """Reports that the call is over."""
    span, _thread.path = call
    _C._trace_close(span, failed)


def report_tree(module: Any) -> None:
    """Reports the roles in its tree, if a trace wants them. Gradients are about to be dropped."""
    if _C._trace_wants_modules():
        path_of(_unwrapped(module))
