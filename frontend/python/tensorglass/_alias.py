"""Makes `import torch`, and imports of its submodules, give this package.

Under the runner, `torchvision` gives our stand-in where the real one is not installed.
"""

import importlib
import importlib.machinery
import os
import sys
from types import ModuleType
from typing import Any

from tensorglass import _missing

#: The file by which an installed alias is told from PyTorch.
MARK = "alias-of-tensorglass"


class _AliasImporter:
    def __init__(self) -> None:
        self.packages = {"torch"}

    def find_spec(
        self, name: str, path: Any = None, target: Any = None
    ) -> importlib.machinery.ModuleSpec | None:
        own_name = _missing.own_name(name)
        if own_name is None or name.partition(".")[0] not in self.packages:
            return None
        try:
            module = importlib.import_module(own_name)
        except ModuleNotFoundError as error:
            if error.name != own_name:
                raise
            return None
        loader: Any = self
        return importlib.machinery.ModuleSpec(name, loader, loader_state=module)

    def get_code(self, name: str) -> Any:
        """For `python -m torch.distributed.run`."""
        module = importlib.import_module(_missing.own_name(name) or name)
        loader: Any = module.__spec__ and module.__spec__.loader
        return loader.get_code(module.__name__) if hasattr(loader, "get_code") else None

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        # An import gives what is in sys.modules afterwards, so ours keeps its own name and spec.
        if module.__spec__ is not None:
            sys.modules[module.__name__] = module.__spec__.loader_state
        # Libraries look in sys.modules for the modules that this one brought in.
        for name in [name for name in sys.modules if name.startswith("tensorglass.")]:
            if (theirs := _missing.torch_name(name)).partition(".")[0] in self.packages:
                sys.modules.setdefault(theirs, sys.modules[name])


_importer = _AliasImporter()
_FOLDER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "_aliases")


def _answer_for(package: str) -> None:
    _importer.packages.add(package)
    if _importer not in sys.meta_path:
        sys.meta_path.insert(0, _importer)


def _wants_stand_in() -> bool:
    """With the alias installed, libraries must be able to tell that torchvision is missing."""
    others = [folder for folder in sys.path if not folder.startswith(_FOLDER)]
    find = importlib.machinery.PathFinder.find_spec
    torch = find("torch", others)
    has_alias = torch and os.path.exists(os.path.join(os.path.dirname(torch.origin or ""), MARK))
    return not has_alias and find("torchvision", others) is None


def install() -> None:
    """From now on, `torch` is this package, here and in the processes that multiprocessing starts.

    A spawned process or a fork server runs the top of the main script again before any code of
    ours. It is given `sys.path` first, though, so a folder on that holds a `torch` that calls this.
    """
    for name in ("torch", "torchvision") if _wants_stand_in() else ("torch",):
        _answer_for(name)
        # After the script's folder, and before an installed PyTorch.
        if (folder := os.path.join(_FOLDER, name)) not in sys.path:
            sys.path.insert(1, folder)
    if (home := os.path.dirname(os.path.dirname(_FOLDER))) not in sys.path:
        sys.path.append(home)
    importlib.import_module("torch")


def stand_in_for(name: str) -> None:
    """Makes the import of `name` that is under way give our module."""
    del sys.modules[name]
    _answer_for(name)
    importlib.import_module(name)
