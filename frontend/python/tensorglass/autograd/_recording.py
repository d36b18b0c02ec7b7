"""Switches recording on for code that takes the derivative of a function."""

from typing import Any

from tensorglass import _C
from tensorglass.autograd.grad_mode import enable_grad, inference_mode


class recording:
    """Whoever asks for a function's derivative wants it recorded, even in inference mode."""

    __slots__ = ("_copied", "_mode")

    def __enter__(self) -> None:
        # Leaving inference mode switches grad mode on too.
        self._mode = inference_mode(False) if _C.is_inference_mode_enabled() else enable_grad()
        self._mode.__enter__()
        self._copied = _C._set_copies_inference_tensors(True)

    def __exit__(self, *exception: Any) -> None:
        _C._set_copies_inference_tensors(self._copied)
        self._mode.__exit__(*exception)
