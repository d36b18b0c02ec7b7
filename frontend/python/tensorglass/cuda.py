"""What scripts ask of `torch.cuda` before they settle for the CPU. There is no CUDA backend."""

from typing import Any

from tensorglass import _missing


def is_available() -> bool:
    """Whether tensors can be put on a GPU."""
    return device_count() > 0


def device_count() -> int:
    """How many GPUs this build can use."""
    return 0


def manual_seed(seed: int) -> None:
    """Seeds the current GPU's generator. As in PyTorch, it does nothing where there is none."""


def manual_seed_all(seed: int) -> None:
    """Seeds every GPU's generator. As in PyTorch, it does nothing where there is none."""


def __getattr__(name: str) -> Any:
    return _missing.submodule_or_error(__name__, name)
