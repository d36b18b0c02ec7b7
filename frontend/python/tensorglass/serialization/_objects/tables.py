"""The tables of translations, and how they are applied.

They are keyed by the name of one of our classes, so that none need be imported before it is met. A
translation applies to subclasses too.
"""

import collections
import functools
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias, TypeVar

from tensorglass.serialization._paths import STAND_INS

State: TypeAlias = dict[str, Any]
_Function = TypeVar("_Function", bound=Callable[..., Any])

_SAVED: dict[str, list[Callable[[Any], State]]] = collections.defaultdict(list)
_LOADED: dict[str, list[Callable[[Any, State], None]]] = collections.defaultdict(list)
#: The methods that PyTorch's objects hold on to and ours lack, each with its class.
_METHODS = {
    "_lazy_load_hook": "LazyModuleMixin",
    "_triangular_scale_fn": "CyclicLR",
    "_triangular2_scale_fn": "CyclicLR",
    "_exp_range_scale_fn": "CyclicLR",
    "_cosine_anneal": "SWALR",
    "_linear_anneal": "SWALR",
}


def _adding_to(table: dict[str, list[Any]], classes: str) -> Callable[[_Function], _Function]:
    def add(function: _Function) -> _Function:
        for name in classes.split():
            table[name].append(function)
        return function

    return add


def when_saved(classes: str) -> Callable[[_Function], _Function]:
    """Registers a function from an object to the further attributes that PyTorch expects."""
    return _adding_to(_SAVED, classes)


def when_loaded(classes: str) -> Callable[[_Function], _Function]:
    """Registers a function of an object and its `__dict__`. It must leave one of ours as it is."""
    return _adding_to(_LOADED, classes)


class StandIn:
    """An object that only holds attributes. `home` is the module that a file names for it."""

    def __init_subclass__(cls, home: str) -> None:
        STAND_INS[home, cls.__name__] = cls

    def __init__(self, /, **attributes: Any) -> None:
        vars(self).update(attributes)


class Method:
    """One of `_METHODS`, of an object or of its class. A pickle has it as a call of `getattr`."""

    def __init__(self, owner: Any, name: str) -> None:
        self.owner, self.name = owner, name

    def __call__(self, *args: Any) -> None:
        raise NotImplementedError(f"TensorGlass lacks {_METHODS[self.name]}.{self.name}")

    def __reduce__(self) -> tuple[Any, ...]:
        return getattr, (self.owner, self.name)


def attribute(owner: Any, name: str, *default: Any) -> Any:
    """What a pickle gets for `getattr`."""
    cls = owner if isinstance(owner, type) else type(owner)
    if _METHODS.get(name) in _our_classes(cls) and not hasattr(cls, name):
        return Method(owner, name)
    return getattr(owner, name, *default)


def _is_ours(cls: type) -> bool:
    return str(cls.__module__).partition(".")[0] == "tensorglass"


@functools.lru_cache(maxsize=1024)
def _our_classes(cls: Any) -> tuple[str, ...]:
    ours = (base for base in reversed(cls.__mro__) if _is_ours(base))
    return tuple(base.__name__ for base in ours)


def reduced(value: Any, protocol: int) -> Any:
    """How `value` is pickled, or NotImplemented if that is as it says itself."""
    cls: Any = type(value)
    additions = [add for name in _our_classes(cls) for add in _SAVED.get(name, ())]
    if not additions:
        return NotImplemented
    parts = value.__reduce_ex__(protocol)
    # A subclass may pickle itself in a way of its own, which it then has for PyTorch too.
    if isinstance(parts, str) or len(parts) < 3 or not isinstance(parts[2], dict):
        return parts
    state = dict(parts[2])
    for add in additions:
        try:
            state.update(add(value))
        except (AttributeError, KeyError):
            continue  # A subclass left out its base's constructor, and so has none of that state.
    return (*parts[:2], state, *parts[3:])


def settle(loaded: Iterable[Any]) -> None:
    """Gives each of the objects that a pickle has made the attributes that we expect."""
    for value in loaded:
        cls: Any = type(value)
        for name in _our_classes(cls):
            for translate in _LOADED.get(name, ()):
                translate(value, vars(value))


def drop(state: State, names: str) -> None:
    """Removes those of `names` that `state` has."""
    for name in names.split():
        state.pop(name, None)


def rename(state: State, old: str, new: str) -> None:
    """Moves an attribute, if it has only its old name."""
    if old in state and new not in state:
        state[new] = state.pop(old)
