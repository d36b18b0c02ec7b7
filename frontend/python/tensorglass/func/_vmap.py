"""Maps a function over one dimension of its arguments."""

from collections.abc import Callable
from typing import Any

from tensorglass import _C, random
from tensorglass._tensor import Tensor
from tensorglass.utils._pytree import TreeSpec, tree_flatten, tree_unflatten


def _dim_of_each_leaf(dims: Any, tree: TreeSpec) -> list[int | None]:
    """`dims` is nested as the tree is, but one number or None may stand for a whole branch."""
    if dims is None or isinstance(dims, int):
        return [dims] * tree.num_leaves
    if tree.type is None and len(dims) == 1:
        return list(dims)
    if len(dims) != len(tree.children_specs):
        raise ValueError(f"vmap: the dims {dims} do not fit {len(tree.children_specs)} values")
    ordered = [dims[key] for key in tree.context] if isinstance(dims, dict) else dims
    branches = zip(ordered, tree.children_specs, strict=True)
    return [dim for each, branch in branches for dim in _dim_of_each_leaf(each, branch)]


def _slices(args: tuple[Any, ...], in_dims: Any) -> list[Any]:
    """The arguments of each call."""
    leaves, tree = tree_flatten(args)
    mapped = {}
    for place, (leaf, dim) in enumerate(zip(leaves, _dim_of_each_leaf(in_dims, tree), strict=True)):
        if dim is None:
            continue
        if not isinstance(leaf, Tensor) or not -leaf.dim() <= dim < leaf.dim():
            raise ValueError(f"vmap: {leaf!r} has no dimension {dim}; give it None in in_dims")
        mapped[place] = leaf.unbind(dim)
    lengths = sorted({len(parts) for parts in mapped.values()})
    if len(lengths) != 1 or lengths == [0]:
        raise ValueError(f"vmap: the mapped dimensions need one length above 0, not {lengths}")
    return [
        tree_unflatten(
            (mapped[k][i] if k in mapped else leaf for k, leaf in enumerate(leaves)), tree
        )
        for i in range(lengths[0])
    ]


def _joined(parts: tuple[Any, ...], dim: int | None) -> Any:
    if not isinstance(parts[0], Tensor) and dim is not None:
        raise ValueError(f"vmap: the function should return tensors, not {parts[0]!r}")
    if dim is not None:
        return _C._functions.stack(parts, dim)
    if isinstance(parts[0], Tensor) and not all(parts[0].equal(part) for part in parts[1:]):
        raise ValueError("vmap: a result whose out_dim is None differs along the batch")
    return parts[0]


def vmap(
    func: Callable[..., Any],
    in_dims: Any = 0,
    out_dims: Any = 0,
    randomness: str = "error",
    *,
    chunk_size: int | None = None,
) -> Callable[..., Any]:
    """A function that calls `func` on each slice along `in_dims`, and stacks along `out_dims`.

    The calls may draw "different" random numbers or the "same" ones; by default, none.
    """
    if randomness not in ("error", "different", "same"):
        raise RuntimeError(
            f"vmap: randomness is 'error', 'different' or 'same', not {randomness!r}"
        )

    def mapped(*args: Any, **kwargs: Any) -> Any:
        start, rows = random.get_rng_state(), []
        for arguments in _slices(args, in_dims):
            if randomness == "same":
                random.set_rng_state(start)
            leaves, tree = tree_flatten(func(*arguments, **kwargs))
            rows.append(leaves)
        if randomness == "error" and not start.equal(random.get_rng_state()):
            raise RuntimeError("vmap: the function draws random numbers; say which `randomness`")
        columns = zip(*rows, strict=True)
        return tree_unflatten(map(_joined, columns, _dim_of_each_leaf(out_dims, tree)), tree)

    return mapped
