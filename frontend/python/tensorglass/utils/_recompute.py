"""Runs a region of a forward pass again, to get back the tensors that its nodes did not keep.

A pack hook gives each node an empty slot in place of the tensor that it would save. The first slot
that backward reads makes the function run again, under a hook that fills all the slots, in order.
"""

import contextlib
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import Any

from tensorglass import _C, _types, random
from tensorglass._tensor import Tensor
from tensorglass.amp.autocast_mode import autocast
from tensorglass.autograd._saved_tensors import saved_tensors_hooks
from tensorglass.autograd.grad_mode import inference_mode
from tensorglass.utils._python_dispatch import _disable_current_modes
from tensorglass.utils._pytree import tree_leaves

Context = AbstractContextManager[Any]


class CheckpointError(RuntimeError):
    """The second run of a function did not do what the first did."""


def generator_states() -> random._States:
    """Taking them is bookkeeping, which no dispatch mode should see."""
    with _disable_current_modes():
        return random._States()


def restore_generators(states: random._States) -> None:
    with _disable_current_modes():
        states.restore()


class Surroundings:
    """The state outside a function that decides what it computes."""

    def __init__(self, keeps_draws: bool) -> None:
        self._generators = generator_states() if keeps_draws else None
        self._default_device = _C._default_device()
        caches = _C.is_autocast_cache_enabled()
        self._autocasts = [
            (kind, _C.get_autocast_dtype(kind), _C._is_autocast_enabled(kind), caches)
            for kind in ("cpu", "cuda", "sim")
        ]

    @contextlib.contextmanager
    def again(self) -> Iterator[None]:
        """Brings that state back for a while, with recording on."""
        with contextlib.ExitStack() as stack:
            stack.enter_context(inference_mode(False))  # This switches grad mode on too.
            if self._generators is not None:
                stack.callback(restore_generators, generator_states())
                restore_generators(self._generators)
            if self._default_device != _C._default_device():
                stack.enter_context(self._default_device or _types.device("cpu"))
            for settings in self._autocasts:
                stack.enter_context(autocast(*settings))
            yield


class _AllFilled(BaseException):
    """Ends a second run early. It is no `Exception`, so that the function does not catch it."""


def _describe(tensor: Tensor) -> tuple[list[int], _types.dtype, _types.device]:
    return list(tensor.shape), tensor.dtype, tensor.device


class _Slot:
    """What a node holds in place of a tensor. It is filled from the second run until it is read."""

    __slots__ = ("__weakref__", "filling", "place")

    def __init__(self, place: int) -> None:
        self.place = place
        self.filling: tuple[Tensor, int] | None = None  # With its version when it was saved.


def _is_kept_by_autograd(value: Any) -> bool:
    return isinstance(value, Tensor) and not value.is_inference()


class Region:
    """One call of a function, with what is needed to make it again. Its nodes keep it alive."""

    def __init__(
        self,
        function: Callable[..., Any],
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        *,
        keeps_draws: bool,
        second_context: Context,
        compares_tensors: bool,
        stops_early: bool,
        explain: Callable[[], str],
    ) -> None:
        self._function, self._kwargs = function, kwargs
        self._surroundings = Surroundings(keeps_draws)
        self._second_context = second_context
        self._compares_tensors, self._stops_early = compares_tensors, stops_early
        self._explain = explain
        # Tensors are saved as a node saves them: through any outer hooks, and with their versions.
        self._places = [place for place, arg in enumerate(args) if _is_kept_by_autograd(arg)]
        self._keeper = _C._keep_for_backward("checkpoint", [args[k] for k in self._places])
        self._args = [None if _is_kept_by_autograd(arg) else arg for arg in args]
        self._slots: list[weakref.ref[_Slot]] = []
        self._descriptions: list[Any] = []
        # The other tensors that both runs read, as far as we can know them, by `id`.
        self._read: dict[int, weakref.ref[Tensor]] = {}
        self._versions: dict[int, int] = {}
        self._is_first_run_over = False
        self._lock = threading.RLock()  # Several threads may run backward through one graph.

    def run_first(self, args: tuple[Any, ...], context: Context) -> Any:
        for leaf in tree_leaves((self._args, self._kwargs)):
            if _is_kept_by_autograd(leaf):
                self._read[id(leaf)] = weakref.ref(leaf)
        with saved_tensors_hooks(self._pack, self._unpack), context:
            result = self._function(*args, **self._kwargs)
        self._is_first_run_over = True
        self._versions = self._versions_now()
        return result

    def _versions_now(self) -> dict[int, int]:
        tensors = ((key, reference()) for key, reference in self._read.items())
        return {key: tensor._version for key, tensor in tensors if tensor is not None}

    def _pack(self, tensor: Tensor) -> _Slot:
        base = tensor if tensor._base is None else tensor._base
        if base.requires_grad and base.is_leaf:  # A parameter, which a step may change meanwhile.
            self._read[id(base)] = weakref.ref(base)
        slot = _Slot(len(self._slots))
        self._slots.append(weakref.ref(slot))
        self._descriptions.append(_describe(tensor))
        return slot

    def _unpack(self, slot: _Slot) -> Tensor:
        with self._lock:
            if slot.filling is None:
                self._run_again()
            assert slot.filling is not None
            (tensor, version), slot.filling = slot.filling, None
        if tensor._version != version:
            raise RuntimeError(
                f"checkpoint: the function saved a tensor with sizes {list(tensor.shape)} for "
                "backward, and then changed it in place; use the form that returns a new tensor"
            )
        return tensor

    def _run_again(self) -> None:
        if any(self._versions.get(k, now) != now for k, now in self._versions_now().items()):
            raise RuntimeError(
                "checkpoint: a parameter or an argument of the function has been changed in place "
                "since the forward pass, so running it again would give wrong gradients"
            )
        args = list(self._args)
        for number, place in enumerate(self._places):
            args[place] = self._keeper._unpack(number)
        # `autograd.grad` inside the function comes here before the first run has made every slot.
        wanted = len(self._slots)
        found: list[tuple[Tensor, int]] = []

        def keep(tensor: Tensor) -> Tensor:
            # The second run's graph is thrown away, and a result must not hold that.
            kept = tensor.detach() if tensor.requires_grad else tensor
            found.append((kept, tensor._version))
            if len(found) == wanted and self._stops_early:
                raise _AllFilled
            return kept

        try:
            with (
                contextlib.suppress(_AllFilled),
                self._surroundings.again(),
                saved_tensors_hooks(keep, lambda kept: kept),
                self._second_context,
            ):
                self._function(*args, **self._kwargs)
            self._fill(found if self._is_first_run_over else found[:wanted])
        finally:
            found.clear()  # A tensor that the function has stored somewhere would keep them all.
        if self._is_first_run_over:
            self._versions = self._versions_now()  # The function's own writes are no surprise.

    def _fill(self, found: list[tuple[Tensor, int]]) -> None:
        if len(found) != len(self._slots):
            raise CheckpointError(
                f"checkpoint: the function saved {len(self._slots)} tensors, and then {len(found)}"
                + self._explain()
            )
        filled = [slot for reference in self._slots if (slot := reference()) is not None]
        for slot in filled if self._compares_tensors else ():
            first, second = self._descriptions[slot.place], _describe(found[slot.place][0])
            if first != second:
                raise CheckpointError(
                    f"checkpoint: saved tensor {slot.place} had the sizes, dtype and device "
                    f"{first}, and then {second}" + self._explain()
                )
        for slot in filled:
            slot.filling = found[slot.place]
