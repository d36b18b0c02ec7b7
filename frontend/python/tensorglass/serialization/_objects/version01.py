"""The attributes and the helper classes that TensorGlass 0.1 wrote into files.

Its private paths are in `_paths.py`. tests/formats/fixtures/glass01_objects.tar.xz has a sample of
all of them.
"""

import functools
from typing import Any

from tensorglass.nn.modules.conv import _ConvTransposeNd
from tensorglass.serialization._objects.tables import StandIn, State, drop, rename, when_loaded
from tensorglass.serialization._paths import STAND_INS
from tensorglass.utils.hooks import RemovableHandle


class _Handle(StandIn, home="torch.nn.modules._hooks"):
    """The handle of a module's hook."""


class _WithOptions(StandIn, home="torch.nn.modules._hooks"):
    """A forward hook, with the options that now have tables of their own."""

    hook: Any
    with_kwargs: bool
    always_call: bool


class _on_first_call(StandIn, home="torch.nn.modules.lazy"):
    """The hook of a lazy module."""


def _hook_last_node(hook: Any, module: Any, args: Any, output: Any) -> None:
    """The forward hook that put the old kind of backward hook on the node of the first output."""
    while isinstance(output, (tuple, list, dict)) and output:
        output = next(iter(output.values() if isinstance(output, dict) else output))
    if getattr(output, "grad_fn", None) is not None:
        output.grad_fn.register_hook(functools.partial(hook, module))


STAND_INS["torch.nn.modules.module", "_hook_last_node"] = _hook_last_node


@when_loaded("_Handle")
def _load_handle(handle: Any, state: State) -> None:
    table = state.pop("_table")
    handle.__class__ = RemovableHandle
    handle.__setstate__((table, state["id"]))


@when_loaded("Module")
def _load_hooks(module: Any, state: State) -> None:
    for table in ("_forward_pre_hooks", "_forward_hooks"):
        for id, old in list(state.get(table, {}).items()):
            if not isinstance(old, _WithOptions):
                continue
            state[table][id] = module._infer_parameters if old.hook is _on_first_call else old.hook
            if old.with_kwargs:
                state[f"{table}_with_kwargs"][id] = True
            if old.always_call:
                state[f"{table}_always_called"][id] = True
    if state.get("_backward_hooks") and state.get("_is_full_backward_hook") is None:
        state["_is_full_backward_hook"] = True  # That table held no other kind.


@when_loaded("LazyModuleMixin")
def _load_lazy(module: Any, state: State) -> None:
    rename(state, "_first_call", "_initialize_hook")


@when_loaded("_ConvNd")
def _load_convolution(layer: Any, state: State) -> None:
    state.setdefault("transposed", isinstance(layer, _ConvTransposeNd))


@when_loaded("GradScaler")
def _load_scaler(scaler: Any, state: State) -> None:
    if "_has_scaled" in state and "_init_scale" not in state:
        scale, good_steps = state["_scale"], state["_growth_tracker"]
        state.update(_init_scale=float(scale), _init_growth_tracker=int(good_steps))
        state.update(_device=scale.device.type, _scale=None, _growth_tracker=None)
        drop(state, "_has_scaled _found_inf _stepped")


@when_loaded("DataLoader")
def _load_loader(loader: Any, state: State) -> None:
    state.setdefault("_DataLoader__initialized", True)


@when_loaded("MultivariateNormal")
def _load_multivariate_normal(made: Any, state: State) -> None:
    rename(state, "_factor", "_unbroadcasted_scale_tril")


@when_loaded("Transform")
def _load_cache(transform: Any, state: State) -> None:
    if state.get("_cache_size") and "_cached_x_y" not in state:
        state["_cached_x_y"] = state.pop("_last", (None, None))


@when_loaded("_InverseTransform")
def _load_inverse(transform: Any, state: State) -> None:
    rename(state, "original", "_inv")


@when_loaded("AffineTransform")
def _load_affine(transform: Any, state: State) -> None:
    if "_domain" in state and "_event_dim" not in state:
        state["_event_dim"] = state.pop("_domain").event_dim


@when_loaded("IndependentTransform")
def _load_independent(transform: Any, state: State) -> None:
    if state.get("parts") == [state.get("base_transform")]:
        del state["parts"]
