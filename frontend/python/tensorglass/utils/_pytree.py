"""Walks nested tuples, lists and dictionaries, such as the arguments that a dispatch mode gets."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

IsLeaf = Callable[[Any], bool] | None


@dataclass(frozen=True)
class TreeSpec:
    """The containers of a tree, without its leaves. A leaf has no `type`."""

    type: Any = None
    context: tuple[Any, ...] = ()  # The keys of a dictionary.
    children_specs: tuple["TreeSpec", ...] = ()

    @property
    def num_leaves(self) -> int:
        """How many leaves it has room for."""
        return 1 if self.type is None else sum(child.num_leaves for child in self.children_specs)

    def _build(self, leaves: Iterator[Any]) -> Any:
        if self.type is None:
            return next(leaves)
        children = [child._build(leaves) for child in self.children_specs]
        if issubclass(self.type, dict):
            return self.type(zip(self.context, children, strict=True))
        return self.type(*children) if hasattr(self.type, "_make") else self.type(children)


def _is_container(tree: Any) -> bool:
    kind = type(tree)
    is_named_tuple = isinstance(tree, tuple) and kind.__name__ != "Size"
    return kind in (list, dict) or kind.__name__ == "OrderedDict" or is_named_tuple


def tree_flatten(tree: Any, is_leaf: IsLeaf = None) -> tuple[list[Any], TreeSpec]:
    """The leaves in order, and what `tree_unflatten` needs to put them back."""
    leaves: list[Any] = []

    def walk(node: Any) -> TreeSpec:
        if not _is_container(node) or (is_leaf is not None and is_leaf(node)):
            leaves.append(node)
            return TreeSpec()
        if isinstance(node, dict):
            return TreeSpec(type(node), tuple(node), tuple(map(walk, node.values())))
        return TreeSpec(type(node), (), tuple(map(walk, node)))

    return leaves, walk(tree)


def tree_unflatten(leaves: Iterable[Any], treespec: TreeSpec) -> Any:
    """The tree of that shape with these leaves."""
    leaves = list(leaves)
    if len(leaves) != treespec.num_leaves:
        raise ValueError(f"the tree has {treespec.num_leaves} leaves, but {len(leaves)} were given")
    return treespec._build(iter(leaves))


def tree_leaves(tree: Any, is_leaf: IsLeaf = None) -> list[Any]:
    """The leaves in order."""
    return tree_flatten(tree, is_leaf)[0]


def tree_map(func: Callable[..., Any], tree: Any, *rests: Any, is_leaf: IsLeaf = None) -> Any:
    """`tree` with `func(leaf)` for each leaf. Further trees of its shape give further arguments."""
    leaves, spec = tree_flatten(tree, is_leaf)
    others = [tree_flatten(rest, is_leaf) for rest in rests]
    if any(other != spec for _, other in others):
        raise ValueError("tree_map: the trees differ in shape")
    return tree_unflatten(map(func, leaves, *(more for more, _ in others)), spec)


def tree_map_only(kind: Any, func: Callable[[Any], Any], tree: Any, is_leaf: IsLeaf = None) -> Any:
    """Like `tree_map`, for the leaves that are of a class, or that pass a test."""

    def is_wanted(leaf: Any) -> bool:
        return isinstance(leaf, kind) if isinstance(kind, type | tuple) else kind(leaf)

    return tree_map(lambda leaf: func(leaf) if is_wanted(leaf) else leaf, tree, is_leaf=is_leaf)
