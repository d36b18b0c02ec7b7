"""Makes `import torch`, and imports of its submodules, give this package.

`torchvision` gives our stand-in for it.
"""

import importlib
import importlib.machinery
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


def is_installed() -> bool:
    """Whether `install` has been called."""
    return any(isinstance(finder, _AliasImporter) for finder in sys.meta_path)


def install() -> None:
    """From now on, `torch` is this package in this process."""
    sys.meta_path.insert(0, _AliasImporter())
    importlib.import_module("torch")


class AliasingText(str):
    """A string that, when it is unpickled, makes `import torch` mean us.

    A spawned process runs the top of the main script again. Before that, multiprocessing unpickles
    only a few strings, such as the process's name.
    """

    def __reduce__(self) -> tuple[Any, ...]:
        return _install_and_give, (str(self),)


def _install_and_give(text: str) -> str:
    if not is_installed():
        install()
    return text
