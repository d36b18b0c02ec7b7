"""Converts between a checkpoint's folder and one file of `torch.save`, in one process."""

import os
from typing import Any

import tensorglass as torch
from tensorglass.distributed.checkpoint.filesystem import FileSystemReader
from tensorglass.distributed.checkpoint.state_dict_loader import _read_entry
from tensorglass.distributed.checkpoint.state_dict_saver import save

__all__ = ["dcp_to_torch_save", "torch_save_to_dcp"]

_Path = str | os.PathLike[str]


def _with_lists(tree: Any) -> Any:
    """In a path, only a list's keys are numbers. One that is missing was an empty dict."""
    if not isinstance(tree, _Branch):
        return tree
    items = {key: _with_lists(value) for key, value in tree.items()}
    if items and all(type(key) is int and 0 <= key < 1 << 20 for key in items):
        return [items.get(place, {}) for place in range(max(items) + 1)]
    return items


class _Branch(dict[Any, Any]):
    """A level of the nesting, as opposed to a saved value that is a dict."""


def dcp_to_torch_save(dcp_checkpoint_dir: _Path, torch_save_path: _Path) -> None:
    """Writes all of a checkpoint, with whole tensors, as `torch.save` does."""
    reader, root = FileSystemReader(dcp_checkpoint_dir), _Branch()
    metadata = reader.read_metadata()
    for name in metadata.state_dict_metadata:
        *path, last = (metadata.planner_data or {}).get(name, (name,))
        branch = root
        for key in path:
            branch = branch.setdefault(key, _Branch())
        branch[last] = _read_entry(reader, metadata, name, None)
    torch.save(_with_lists(root), torch_save_path)


def torch_save_to_dcp(torch_save_path: _Path, dcp_checkpoint_dir: _Path) -> None:
    """The other way round."""
    save(torch.load(torch_save_path, "cpu"), checkpoint_id=dcp_checkpoint_dir, no_dist=True)
