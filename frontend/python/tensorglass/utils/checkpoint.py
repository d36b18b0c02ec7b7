"""Trades time for memory: forward drops what it would save, and backward computes that again."""

import contextlib
import functools
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import tensorglass
from tensorglass import _C, random
from tensorglass._tensor import Tensor
from tensorglass.autograd._saved_tensors import saved_tensors_hooks
from tensorglass.autograd.grad_mode import enable_grad

__all__ = ["CheckpointError", "checkpoint", "checkpoint_sequential"]


class CheckpointError(RuntimeError):
    """The second run of a function did not do what the first did."""


class _Slot:
    """What a backward node holds in place of a tensor. It is filled only just before it is read."""

    def __init__(self, tensor: Tensor) -> None:
        self.description = tensor.shape, tensor.dtype
        self.tensor: Tensor | None = None


class _Region:
    """One call, with what is needed to make it again: its arguments, and the state around it."""

    def __init__(self, run: Callable[[], Any], inputs: list[Tensor], keeps_draws: bool) -> None:
        self._run = run
        self._versions = [(x, x._version) for x in inputs if not x.is_inference()]
        self._generator = random.get_rng_state() if keeps_draws else None
        self._autocasts = {
            kind: (tensorglass.get_autocast_dtype(kind), tensorglass.is_autocast_enabled(kind))
            for kind in {"cpu", *(x.device.type for x in inputs)} - {"meta"}
        }
        self._slots: list[weakref.ref[_Slot]] = []

    def pack(self, tensor: Tensor) -> _Slot:
        slot = _Slot(tensor)
        self._slots.append(weakref.ref(slot))
        return slot

    def unpack(self, slot: _Slot) -> Any:
        if slot.tensor is None:
            self._refill()
        return slot.tensor

    @contextlib.contextmanager
    def _as_it_was(self) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            if self._generator is not None:
                stack.callback(random.set_rng_state, random.get_rng_state())
                random.set_rng_state(self._generator)
            for kind, settings in self._autocasts.items():
                stack.enter_context(tensorglass.autocast(kind, *settings))
            stack.enter_context(enable_grad())
            yield

    def _refill(self) -> None:
        if any(tensor._version != version for tensor, version in self._versions):
            raise RuntimeError("checkpoint: an argument was written in place after it was passed")
        saved: list[Tensor] = []

        def keep(tensor: Tensor) -> Tensor:
            saved.append(tensor.detach())
            return saved[-1]

        with self._as_it_was(), saved_tensors_hooks(keep, lambda tensor: tensor):
            self._run()
        if len(saved) != len(self._slots):
            raise CheckpointError(
                f"checkpoint: the function saved {len(self._slots)} tensors, and then {len(saved)}"
            )
        for reference, tensor in zip(self._slots, saved, strict=True):
            if (slot := reference()) is not None:
                if slot.description != (tensor.shape, tensor.dtype):
                    raise CheckpointError(
                        f"checkpoint: the function saved a tensor of {slot.description}, "
                        f"and then one of {(tensor.shape, tensor.dtype)}"
                    )
                slot.tensor = tensor


def checkpoint(
    function: Callable[..., Any],
    *args: Any,
    use_reentrant: bool | None = None,
    preserve_rng_state: bool = True,
    **kwargs: Any,
) -> Any:
    """Returns `function(*args, **kwargs)`, and keeps only the arguments for backward.

    The second run sees the same random numbers and autocast settings. Whatever `use_reentrant` is,
    it behaves as PyTorch's does when that is False.
    """
    run = functools.partial(function, *args, **kwargs)
    if not _C.is_grad_enabled():
        return run()
    inputs = [value for value in (*args, *kwargs.values()) if isinstance(value, Tensor)]
    region = _Region(run, inputs, preserve_rng_state)
    with saved_tensors_hooks(region.pack, region.unpack):
        return run()


def checkpoint_sequential(
    functions: Sequence[Callable[..., Any]], segments: int, input: Any, **options: Any
) -> Any:
    """Calls `functions` in a row, as `segments` checkpoints. The last segment runs plainly."""
    functions = list(functions)
    length = len(functions) // segments

    def run(part: Sequence[Callable[..., Any]], value: Any) -> Any:
        return functools.reduce(lambda value, function: function(value), part, value)

    for segment in range(segments - 1):
        input = checkpoint(run, functions[segment * length :][:length], input, **options)
    return run(functions[(segments - 1) * length :], input)
