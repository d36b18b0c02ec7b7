"""What happens when a script reaches for a part of PyTorch that TensorGlass does not have.

Scripts import and probe more than they use. So the modules that are out of scope can be imported,
answer the usual questions with "no", and fail only when something in them is called.
"""

import functools
import importlib
import importlib.machinery
import sys
import warnings
from collections.abc import Callable
from types import ModuleType
from typing import Any, NoReturn

OUT_OF_SCOPE = ("ao", "distributed", "export", "fx", "jit", "onnx", "quantization")

# The questions that scripts ask in order to decide whether to use those modules.
_ANSWERED_NO = {
    "torch.distributed.is_available",
    "torch.distributed.is_initialized",
    "torch.jit.is_scripting",
    "torch.jit.is_tracing",
    "torch.onnx.is_in_onnx_export",
}


_OUR_PACKAGES = {"torch": "tensorglass", "torchvision": "tensorglass._vision"}


def torch_name(name: str) -> str:
    """What PyTorch calls our module or attribute `name`."""
    return name.replace("tensorglass._vision", "torchvision").replace("tensorglass", "torch", 1)


def own_name(name: str) -> str | None:
    """What we call PyTorch's or torchvision's module `name`; None if it is someone else's."""
    top, dot, rest = name.partition(".")
    return _OUR_PACKAGES[top] + dot + rest if top in _OUR_PACKAGES else None


class Unavailable:
    """Stands for a function or a class of a module that is out of scope."""

    def __init__(self, name: str) -> None:
        self._name = name

    def _fail(self, *args: Any, **kwargs: Any) -> NoReturn:
        module = ".".join(self._name.split(".")[:2])
        raise NotImplementedError(f"TensorGlass lacks {self._name}: {module} is out of its scope")

    __call__ = __mro_entries__ = __enter__ = __exit__ = _fail

    def __getattr__(self, name: str) -> Any:
        return _member(vars(self).get("_name", ""), name)

    def __repr__(self) -> str:
        return f"<{self._name}, which TensorGlass lacks>"


def _member(parent: str, name: str) -> Any:
    if name.startswith("__"):
        raise AttributeError(name)
    full_name = f"{parent}.{name}"
    return (lambda: False) if full_name in _ANSWERED_NO else Unavailable(full_name)


class _OutOfScopeImporter:
    def find_spec(
        self, name: str, path: Any = None, target: Any = None
    ) -> importlib.machinery.ModuleSpec | None:
        package, _, rest = name.partition(".")
        if package != "tensorglass" or rest.partition(".")[0] not in OUT_OF_SCOPE:
            return None
        loader: Any = self
        return importlib.machinery.ModuleSpec(name, loader, is_package=True)

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = functools.partial(_member, torch_name(module.__name__))


sys.meta_path.append(_OutOfScopeImporter())


def submodule_or_error(module: str, name: str) -> ModuleType:
    """The `__getattr__` of our modules: imports a submodule on demand, or says what is lacking."""
    if (
        not name.startswith("__")
        and name.isidentifier()
        and "__path__" in vars(sys.modules[module])
    ):
        try:
            return importlib.import_module(f"{module}.{name}")
        except ModuleNotFoundError as error:
            if error.name != f"{module}.{name}":
                raise
    raise AttributeError(f"TensorGlass lacks {torch_name(module)}.{name}")


@functools.cache
def _say_not_compiling() -> None:
    warnings.warn(
        "torch.compile: TensorGlass does not compile; the code runs as it is", stacklevel=3
    )


def compile(model: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Returns `model` as it is, and says once that nothing is compiled."""
    _say_not_compiling()
    return (lambda function: function) if model is None else model
