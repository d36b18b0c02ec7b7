"""Makes `import torch`, and imports of its submodules, give this package.

`torchvision` gives our stand-in for it.
"""

import importlib
import importlib.machinery
import os
import sys
from types import ModuleType
from typing import Any

from tensorglass import _missing


class _AliasImporter:
    def find_spec(
        self, name: str, path: Any = None, target: Any = None
    ) -> importlib.machinery.ModuleSpec | None:
        own_name = _missing.own_name(name)
        if own_name is None:
            return None
        try:
            module = importlib.import_module(own_name)
        except ModuleNotFoundError as error:
            if error.name != own_name:
                raise
            raise ModuleNotFoundError(f"TensorGlass lacks the module {name}", name=name) from None
        loader: Any = self
        return importlib.machinery.ModuleSpec(name, loader, loader_state=module)

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        # An import gives what is in sys.modules afterwards, so ours keeps its own name and spec.
        if module.__spec__ is not None:
            sys.modules[module.__name__] = module.__spec__.loader_state


def install() -> None:
    """From now on, `torch` is this package, here and in the processes that multiprocessing starts.

    A spawned process or a fork server runs the top of the main script again before any code of
    ours. It is given `sys.path` first, though, so a folder on that holds a `torch` that calls this.
    """
    if not any(isinstance(finder, _AliasImporter) for finder in sys.meta_path):
        sys.meta_path.insert(0, _AliasImporter())
    package = os.path.dirname(os.path.abspath(__file__))
    if (aliases := os.path.join(package, "_aliases")) not in sys.path:
        sys.path.insert(1, aliases)  # After the script's folder, and before an installed PyTorch.
    if (home := os.path.dirname(package)) not in sys.path:
        sys.path.append(home)
    importlib.import_module("torch")


def stand_in_for(name: str) -> None:
    """Makes the import of `name` that is under way give our module."""
    del sys.modules[name]
    install()
    importlib.import_module(name)
