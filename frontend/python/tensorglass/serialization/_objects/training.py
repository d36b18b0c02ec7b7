"""PyTorch's attributes for modules, optimizers, schedulers, the gradient scaler and loaders."""

import collections
import copy
import functools
from typing import Any

from tensorglass.nn import functional as F
from tensorglass.nn import modules
from tensorglass.nn.modules.module import _without_module
from tensorglass.serialization._objects.tables import (
    Method,
    StandIn,
    State,
    drop,
    rename,
    when_loaded,
    when_saved,
)
from tensorglass.utils.hooks import RemovableHandle


class _WrappedHook(StandIn, home="torch.nn.modules.module"):
    """A hook that runs before a `state_dict` is loaded, and may want to be given its module."""

    hook: Any
    with_module: bool


class SpectralNormStateDictHook(StandIn, home="torch.nn.utils.spectral_norm"):
    """This and the next only keep track of a version, from before PyTorch 1.0."""


class SpectralNormLoadStateDictPreHook(StandIn, home="torch.nn.utils.spectral_norm"):
    pass


class _InfiniteConstantSampler(StandIn, home="torch.utils.data.dataloader"):
    """What PyTorch's loader has for the sampler of an `IterableDataset`."""


class _refresh_per_optimizer_state(StandIn, home="torch.amp.grad_scaler"):
    """The factory of a `defaultdict` that is empty between iterations."""


def _wrapped(hook: Any, module: Any) -> _WrappedHook:
    if isinstance(hook, functools.partial) and hook.func is _without_module:
        return _WrappedHook(hook=hook.args[0], with_module=False)
    return _WrappedHook(hook=hook, with_module=True, module=module)


@when_saved("Module")
def _save_loading_hooks(module: Any) -> State:
    own = module._load_state_dict_pre_hooks
    hooks = collections.OrderedDict({id: _wrapped(hook, module) for id, hook in own.items()})
    state: State = {}
    if isinstance(module, modules.lazy.LazyModuleMixin) and "_initialize_hook" in vars(module):
        # PyTorch gives lazy parameters their sizes by a hook, where we do so while loading.
        state["_load_hook"] = handle = RemovableHandle(hooks)
        hooks[handle.id] = _WrappedHook(hook=Method(module, "_lazy_load_hook"), with_module=False)
    return {**state, "_load_state_dict_pre_hooks": hooks} if hooks else {}


@when_loaded("Module")
def _load_hooks(module: Any, state: State) -> None:
    hooks = state.get("_load_state_dict_pre_hooks", {})
    for id, wrapped in list(hooks.items()):
        if not isinstance(wrapped, _WrappedHook):
            continue
        if isinstance(wrapped.hook, (Method, SpectralNormLoadStateDictPreHook)):
            del hooks[id]
        elif wrapped.with_module:
            hooks[id] = wrapped.hook
        else:
            hooks[id] = functools.partial(_without_module, wrapped.hook)
    hooks = state.get("_state_dict_hooks", {})
    for id in [id for id, hook in hooks.items() if isinstance(hook, SpectralNormStateDictHook)]:
        del hooks[id]


@when_saved("TransformerEncoderLayer")
def _save_encoder_layer(layer: Any) -> State:
    known = [(F.relu, modules.ReLU), (F.gelu, modules.GELU)]
    fits = [layer.activation is f or isinstance(layer.activation, cls) for f, cls in known]
    return {"activation_relu_or_gelu": fits.index(True) + 1 if any(fits) else 0}


@when_saved("TransformerEncoder")
def _save_encoder(encoder: Any) -> State:
    return {"use_nested_tensor": False}  # That would change the results at padded places.


@when_saved("Upsample")
def _save_upsample(layer: Any) -> State:
    return {"name": vars(layer).get("name", type(layer).__name__)}


@when_saved("LBFGS")
def _save_lbfgs(optimizer: Any) -> State:
    return {"_params": optimizer.param_groups[0]["params"], "_numel_cache": None}


@when_loaded("LBFGS")
def _load_lbfgs(optimizer: Any, state: State) -> None:
    drop(state, "_params _numel_cache")


@when_saved("CyclicLR")
def _save_cyclic(schedule: Any) -> State:
    if schedule._scale_fn_custom is not None:
        return {}
    height: Any = Method(type(schedule), f"_{schedule.mode}_scale_fn")
    is_decaying = schedule.mode == "exp_range"
    return {"_scale_fn_ref": functools.partial(height, schedule.gamma) if is_decaying else height}


@when_loaded("CyclicLR")
def _load_cyclic(schedule: Any, state: State) -> None:
    drop(state, "_scale_fn_ref")


@when_saved("SWALR")
def _save_swalr(schedule: Any) -> State:
    curve = "cosine" if schedule._anneal_strategy == "cos" else "linear"
    return {"anneal_func": Method(type(schedule), f"_{curve}_anneal")}


@when_loaded("SWALR")
def _load_swalr(schedule: Any, state: State) -> None:
    if isinstance(curve := state.get("anneal_func"), Method):
        state.setdefault("_anneal_strategy", "cos" if "cosine" in curve.name else "linear")
        del state["anneal_func"]


@when_saved("GradScaler")
def _save_scaler(scaler: Any) -> State:
    # The tensors are made again on the device of the next loss.
    return {
        "_init_scale": float(scaler._init_scale if scaler._scale is None else scaler._scale),
        "_init_growth_tracker": scaler._get_growth_tracker(),
        "_scale": None,
        "_growth_tracker": None,
        "_per_optimizer_states": collections.defaultdict(_refresh_per_optimizer_state),
    }


@when_loaded("GradScaler")
def _load_scaler(scaler: Any, state: State) -> None:
    state["_per_optimizer_states"] = {}


@when_saved("StackDataset")
def _save_stack(dataset: Any) -> State:
    return {"_length": len(dataset)}


@when_saved("DataLoader")
def _save_loader(loader: Any) -> State:
    is_stream = loader.sampler is None
    state: State = {
        "_DataLoader__multiprocessing_context": loader.multiprocessing_context,
        "_dataset_kind": int(is_stream),
        "_IterableDataset_len_called": None,
        "_iterator": None,  # Workers that persist are started again.
    }
    if is_stream:
        state["sampler"] = _InfiniteConstantSampler()
        if loader.batch_sampler is not None:
            state["batch_sampler"] = copy.copy(loader.batch_sampler)
            state["batch_sampler"].sampler = state["sampler"]
    return state


@when_loaded("DataLoader")
def _load_loader(loader: Any, state: State) -> None:
    rename(state, "_DataLoader__multiprocessing_context", "multiprocessing_context")
    if isinstance(state.get("sampler"), _InfiniteConstantSampler):
        state["sampler"] = None
        if state["batch_sampler"] is not None:
            state["batch_sampler"].sampler = ()
