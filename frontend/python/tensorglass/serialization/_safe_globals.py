"""The classes and functions that the caller adds to the allow-list."""

import contextlib
import pickle
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

from tensorglass.serialization import _paths

#: A class or a function, alone or with the dotted name that files use for it.
Global: TypeAlias = Callable[..., Any] | tuple[Callable[..., Any], str]

_added: list[Global] = []


def _named(entry: Global) -> dict[str, Callable[..., Any]]:
    if isinstance(entry, tuple) and len(entry) == 2 and isinstance(entry[1], str):
        return {entry[1]: entry[0]}
    if isinstance(entry, tuple) or not hasattr(entry, "__qualname__"):
        raise TypeError(f"expected a class, a function, or one of those and a name, not {entry!r}")
    return dict.fromkeys(_paths.names_in_files(str(entry.__module__), entry.__qualname__), entry)


def by_name() -> dict[str, Callable[..., Any]]:
    """What has been added, under the names that files use."""
    if not _added:
        return {}
    from tensorglass.serialization import _objects  # It imports nn, which start-up does not.

    named = {name: value for entry in _added for name, value in _named(entry).items()}
    for name, value in list(named.items()):
        if name.startswith(("builtins.", "copyreg.", "functools.")):
            # Protocol 2 has Python 2's names, such as `__builtin__.long` for `int`.
            lines = pickle.dumps(value, 2).split(b"\n")
            if len(lines) == 3:
                named.setdefault(f"{lines[0][3:].decode()}.{lines[1].decode()}", value)
    # These only hold attributes, for the classes that were added, and nobody can name them.
    named |= {".".join(at): cls for at, cls in _paths.STAND_INS.items() if isinstance(cls, type)}
    return {
        name: _objects.attribute if value is getattr else value for name, value in named.items()
    }


def add_safe_globals(safe_globals: Iterable[Global]) -> None:
    """Lets `load` make instances of these classes and call these functions, with any arguments."""
    for entry in safe_globals:
        _named(entry)
        if entry not in _added:
            _added.append(entry)


def get_safe_globals() -> list[Global]:
    """What has been added."""
    return list(_added)


def clear_safe_globals() -> None:
    """Takes back all that has been added."""
    _added.clear()


@contextlib.contextmanager
def safe_globals(safe_globals: Iterable[Global]) -> Iterator[None]:
    """Like `add_safe_globals`, until the end of a `with` block."""
    new = [entry for entry in safe_globals if entry not in _added]
    try:
        add_safe_globals(new)
        yield
    finally:
        _added[:] = [entry for entry in _added if entry not in new]
