"""Of `torch.profiler`, the marker that scripts leave in their code. A trace shows its region."""

from typing import Any

from tensorglass import _missing
from tensorglass._tracing import region as record_function

__all__ = ["record_function"]


def __getattr__(name: str) -> Any:
    return _missing.submodule_or_error(__name__, name)
