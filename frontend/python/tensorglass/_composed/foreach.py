"""`torch._foreach_add_` and its kin, which scripts use for moving averages and optimizers."""

from collections.abc import Callable, Sequence
from typing import Any

from tensorglass._tensor import Tensor


def over_lists(name: str) -> Callable[..., Any]:
    """A loop that calls the method `name` of each tensor. A list holds an argument for each."""

    def loop(tensors: Sequence[Tensor], *args: Any, **kwargs: Any) -> Any:
        columns = [arg if isinstance(arg, list | tuple) else [arg] * len(tensors) for arg in args]
        if any(len(column) != len(tensors) for column in columns):
            raise RuntimeError(f"_foreach_{name}: the lists differ in length")
        results = []
        for tensor, *row in zip(tensors, *columns, strict=True):
            factor = {"value": row.pop()} if name.startswith("addc") and len(row) == 3 else {}
            results.append(getattr(tensor, name)(*row, **factor, **kwargs))
        return tensors if name.endswith("_") else tuple(results)

    return loop
