"""Collation: a list of items that are built alike becomes one item, with a batch at each leaf."""

import copy
from collections.abc import Callable, Mapping, MutableMapping, MutableSequence, Sequence
from typing import Any

import tensorglass as torch
from tensorglass import _creation, _numpy
from tensorglass._tensor import Tensor

_Rules = dict[Any, Callable[..., Any]]


def _like(model: Any, parts: Any) -> Any:
    """A container of `model`'s type, with `parts`: a dict for a mapping, and otherwise a list.

    A plain tuple gives a list, as in PyTorch, and so does a type that cannot be made from one.
    """
    if isinstance(model, tuple):
        return type(model)(*parts) if hasattr(model, "_fields") else parts
    if type(model) is type(parts):
        return parts
    try:
        if not isinstance(model, (MutableMapping, MutableSequence)):
            return type(model)(parts)
        # A copy keeps whatever else the container carries, such as a defaultdict's factory.
        result: Any = copy.copy(model)
        for key, part in parts.items() if isinstance(parts, dict) else enumerate(parts):
            result[key] = part
        return result
    except TypeError:
        return parts


def _map_leaves(change: Callable[[Any], Any], value: Any) -> Any:
    """Applies `change` to each thing that `value` holds directly, if it is a container."""
    if isinstance(value, Mapping):
        return _like(value, {key: change(value[key]) for key in value})
    if isinstance(value, Sequence) and not isinstance(value, (str, bytes)):
        return _like(value, [change(part) for part in value])
    return value


def collate_tensor_fn(batch: Sequence[Tensor], *, collate_fn_map: _Rules | None = None) -> Tensor:
    """Stacks tensors along a new first dimension."""
    stacked: Tensor = torch.stack(batch)
    return stacked


def collate_float_fn(batch: Sequence[float], *, collate_fn_map: _Rules | None = None) -> Tensor:
    """Python's floats are doubles, and stay so."""
    return _creation.tensor(batch, dtype=torch.float64)


def collate_int_fn(batch: Sequence[int], *, collate_fn_map: _Rules | None = None) -> Tensor:
    """Integers give int64, and booleans bool."""
    return _creation.tensor(batch)


def collate_str_fn(batch: Sequence[str], *, collate_fn_map: _Rules | None = None) -> Any:
    """Text is left as it is."""
    return batch


#: How each type of leaf is collated. Add to it to teach `default_collate` a type of your own.
default_collate_fn_map: _Rules = {
    Tensor: collate_tensor_fn,
    float: collate_float_fn,
    int: collate_int_fn,
    str: collate_str_fn,
    bytes: collate_str_fn,
}


# [collate]
def collate(batch: Sequence[Any], *, collate_fn_map: _Rules | None = None) -> Any:
    """Collates by `collate_fn_map`, from a leaf's type to a function. The first item leads."""
    first, rules = batch[0], collate_fn_map or {}
    rule = rules.get(type(first)) or next((rules[t] for t in rules if isinstance(first, t)), None)
    if rule is not None:
        return rule(batch, collate_fn_map=rules)

    def join(column: Sequence[Any]) -> Any:
        return collate(column, collate_fn_map=rules)

    # NumPy is not in the table, since naming its types would mean importing it.
    if _numpy.is_array(first):
        return join([_creation.as_tensor(array) for array in batch])
    if _numpy.is_number(first):
        return _creation.as_tensor(batch)
    if isinstance(first, Mapping):
        return _like(first, {key: join([item[key] for item in batch]) for key in first})
    if isinstance(first, Sequence) and not isinstance(first, str):
        if len(lengths := set(map(len, batch))) > 1:
            raise RuntimeError(f"collate: the items differ in length: {sorted(lengths)}")
        return _like(first, [join(column) for column in zip(*batch, strict=True)])
    raise TypeError(
        f"collate: cannot make a batch of {type(first).__name__}. Have the data set give tensors, "
        "arrays, numbers, strings or containers of them, or give the loader a collate_fn"
    )


# [collate]


def default_collate(batch: Sequence[Any]) -> Any:
    """Stacks tensors, arrays and numbers, through any nest of mappings and sequences."""
    return collate(batch, collate_fn_map=default_collate_fn_map)


def default_convert(data: Any) -> Any:
    """Turns NumPy's arrays and numbers into tensors. A loader with no batch size applies it."""
    if (_numpy.is_array(data) and data.dtype.kind not in "OSU") or _numpy.is_number(data):
        return _creation.as_tensor(data)
    return _map_leaves(default_convert, data)


def _pinned(batch: Any) -> Any:
    """`batch`, with `pin_memory()` called on whatever in it has that method."""
    return batch.pin_memory() if hasattr(batch, "pin_memory") else _map_leaves(_pinned, batch)
