"""The state of a model and its optimizers, by the names that the parameters have unwrapped.

An optimizer's own `state_dict` numbers its parameters, and a wrapper's has a prefix. With plain
names, one checkpoint serves a model whether it is plain, replicated or sharded.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import tensorglass as torch
from tensorglass import distributed as dist
from tensorglass._tensor import Tensor
from tensorglass.distributed.tensor import DTensor, distribute_tensor
from tensorglass.nn import Module
from tensorglass.nn.parallel import DistributedDataParallel
from tensorglass.optim import Optimizer
from tensorglass.utils._pytree import tree_map_only

__all__ = [
    "StateDictOptions",
    "get_model_state_dict",
    "get_optimizer_state_dict",
    "get_state_dict",
    "set_model_state_dict",
    "set_optimizer_state_dict",
    "set_state_dict",
]

_Optimizers = Optimizer | Iterable[Optimizer]
_State = dict[str, Any]


@dataclass
class StateDictOptions:
    """The form of the state that is got or set."""

    #: Whole tensors, and no DTensors.
    full_state_dict: bool = False
    #: On the CPU. With `full_state_dict`, only rank 0 gets them.
    cpu_offload: bool = False
    ignore_frozen_params: bool = False
    #: Whether setting refuses names that are missing or unexpected.
    strict: bool = True
    #: Whether only rank 0 has the whole state that is set. It is sent one tensor at a time.
    broadcast_from_rank0: bool = False
    #: Whether an optimizer's state is one dict, with keys such as "state.0.bias.step".
    flatten_optimizer_state_dict: bool = False


def _plain_name(model: Module, key: str) -> str:
    kept = []
    module: Any = model
    for part in key.split("."):
        is_ddp = isinstance(module, DistributedDataParallel)
        if part != "_orig_mod" and not (is_ddp and part == "module"):
            kept.append(part)
        module = getattr(module, "_modules", {}).get(part)
    return ".".join(kept)


def _parameter_names(model: Module) -> dict[Tensor, str]:
    for module in model.modules():
        if hasattr(type(module), "reshard"):  # The optimizer has the shards.
            module.reshard()
    return {each: _plain_name(model, key) for key, each in model.named_parameters()}


def _in_form(state: _State, options: StateDictOptions) -> _State:
    is_kept = not (options.full_state_dict and options.cpu_offload and dist.is_initialized())
    is_kept = is_kept or dist.get_rank() == 0

    def converted(tensor: Tensor) -> Tensor | None:
        if options.full_state_dict and isinstance(tensor, DTensor):
            tensor = tensor.full_tensor()
        return (tensor.cpu() if options.cpu_offload else tensor) if is_kept else None

    state = tree_map_only(Tensor, converted, state)
    return state if is_kept else {}


def _placed_like(model: Any, value: Any) -> Any:
    is_whole = isinstance(value, Tensor) and not isinstance(value, DTensor)
    if not (is_whole and isinstance(model, DTensor) and value.shape == model.shape):
        return value
    return distribute_tensor(
        value.detach(), model.device_mesh, model.placements, src_data_rank=None
    )


def _received(
    state: Mapping[Any, Any], model_of: Callable[[Any], Any], options: StateDictOptions
) -> dict[Any, Any]:
    """A flat state with each whole tensor cut as its model is, after any broadcast."""
    if not (options.broadcast_from_rank0 and dist.is_initialized()):
        return {key: _placed_like(model_of(key), value) for key, value in state.items()}
    if not options.full_state_dict:
        raise ValueError("broadcast_from_rank0 sends whole tensors, so it needs full_state_dict")
    outline = [
        {
            key: (value.shape, value.dtype) if isinstance(value, Tensor) else (None, value)
            for key, value in state.items()
        }
    ]
    dist.broadcast_object_list(outline, 0)
    device, received = "cuda" if dist.get_backend() == "nccl" else "cpu", {}
    for key, (shape, value) in outline[0].items():
        if shape is not None:
            value = torch.empty(shape, dtype=value, device=device)
            dist.broadcast(value.copy_(state[key].detach()) if dist.get_rank() == 0 else value, 0)
        received[key] = _placed_like(model_of(key), value)
    return received


def get_model_state_dict(model: Module, *, options: StateDictOptions | None = None) -> _State:
    """The model's `state_dict`, by plain names."""
    options, own = options or StateDictOptions(), model.state_dict()
    if options.ignore_frozen_params:
        for key, parameter in model.named_parameters(remove_duplicate=False):
            if not parameter.requires_grad:
                own.pop(key, None)
    return _in_form({_plain_name(model, key): value for key, value in own.items()}, options)


def set_model_state_dict(
    model: Module, model_state_dict: Mapping[str, Any], *, options: StateDictOptions | None = None
) -> Any:
    """Loads that, whole or sharded, and returns the keys that had no match."""
    options, own = options or StateDictOptions(), model.state_dict()
    keys = {_plain_name(model, key): key for key in own}
    given = _received(model_state_dict, lambda name: own.get(keys.get(name, name)), options)
    state = {keys.get(name, name): value for name, value in given.items()}
    if options.ignore_frozen_params:
        named = model.named_parameters(remove_duplicate=False)
        state = {key: own[key] for key, each in named if not each.requires_grad} | state
    is_meta = any(isinstance(value, Tensor) and value.is_meta for value in own.values())
    return model.load_state_dict(state, options.strict, assign=is_meta)


@torch.no_grad()
def _make_state(optimizer: Optimizer) -> None:
    """Gives every trained parameter the state that it starts with, so that it can be loaded into.

    An optimizer makes that in its first step. So this takes one with gradients of zero, and undoes
    what that changed.
    """
    groups = optimizer.param_groups
    grads = {each: each.grad for group in groups for each in group["params"]}
    new = {p: p.clone() for p in grads if p.requires_grad and not optimizer.state.get(p)}
    if not new:
        return
    decays = [group.get("weight_decay") for group in groups]
    is_sparse = isinstance(optimizer, torch.optim.SparseAdam)
    try:
        for parameter in grads:
            zeros = torch.zeros_like(parameter) if parameter in new else None
            parameter.grad = zeros.to_sparse(1) if is_sparse and zeros is not None else zeros
        for group, decay in zip(groups, decays, strict=True):
            group.update({"weight_decay": 0} if decay else {})
        optimizer.step()
    finally:
        for group, decay in zip(groups, decays, strict=True):
            group.update({"weight_decay": decay} if decay else {})
        for parameter, grad in grads.items():
            parameter.grad = grad
    for parameter, before in new.items():
        parameter.data.copy_(before)
        state = optimizer.state.get(parameter, {})
        for name, start in (("step", 0), ("mu_product", 1)):
            if name in state:
                state[name] = state[name] * 0 + start


def _listed(optimizers: _Optimizers) -> list[Optimizer]:
    return [optimizers] if isinstance(optimizers, Optimizer) else list(optimizers)


def _names_in(group: _State, names: dict[Tensor, str]) -> list[str]:
    if any(parameter not in names for parameter in group["params"]):
        raise RuntimeError(
            "the optimizer has a parameter that the model has not; make it after fully_shard"
        )
    return [names[parameter] for parameter in group["params"]]


def get_optimizer_state_dict(
    model: Module, optimizers: _Optimizers, *, options: StateDictOptions | None = None
) -> _State:
    """The optimizers' state and groups, with the parameters' names in place of their numbers."""
    options, names = options or StateDictOptions(), _parameter_names(model)
    states: _State = {}
    groups: list[_State] = []
    for optimizer in _listed(optimizers):
        named = [_names_in(group, names) for group in optimizer.param_groups]
        _make_state(optimizer)
        own = optimizer.state_dict()
        for group, members in zip(own["param_groups"], named, strict=True):
            pairs = zip(members, group["params"], strict=True)
            states |= {name: dict(own["state"][n]) for name, n in pairs if own["state"].get(n)}
            groups.append(group | {"params": members})
    if not options.flatten_optimizer_state_dict:
        return _in_form({"state": states, "param_groups": groups}, options)
    flat = {f"state.{name}.{k}": v for name, state in states.items() for k, v in state.items()}
    for group in groups:
        settings = [(key, value) for key, value in group.items() if key != "params"]
        flat |= {f"param_groups.{name}.{k}": v for name in group["params"] for k, v in settings}
    return _in_form(flat, options)


def _by_parameter(state: Mapping[str, Any]) -> dict[tuple[str, str, str], Any]:
    """Either form as one dict, by "state" or "param_groups", a parameter's name, and a key."""
    if "param_groups" not in state:
        parts = ((key.partition("."), value) for key, value in state.items())
        return {(kind, *rest.rpartition(".")[::2]): value for (kind, _, rest), value in parts}
    own = state.get("state", {})
    flat = {("state", name, key): value for name in own for key, value in own[name].items()}
    for group in state["param_groups"]:
        settings = [(key, value) for key, value in group.items() if key != "params"]
        flat |= {("param_groups", name, k): v for name in group["params"] for k, v in settings}
    return flat


def set_optimizer_state_dict(
    model: Module,
    optimizers: _Optimizers,
    optim_state_dict: Mapping[str, Any],
    *,
    options: StateDictOptions | None = None,
) -> None:
    """Loads that, whole or sharded."""
    options, names = options or StateDictOptions(), _parameter_names(model)
    flat = _by_parameter(optim_state_dict)
    parameters = {name: parameter for parameter, name in names.items()}
    flat = _received(
        flat, lambda key: parameters.get(key[1]) if key[0] == "state" else None, options
    )
    saved: dict[tuple[str, str], _State] = {}
    for (kind, name, key), value in flat.items():
        saved.setdefault((kind, name), {})[key] = value
    loads = []
    for optimizer in _listed(optimizers):
        states: _State = {}
        groups = []
        for group in optimizer.param_groups:
            members = _names_in(group, names)
            known = [name for name in members if ("param_groups", name) in saved]
            if options.strict and known != members:
                lacking = sorted(set(members) - set(known))
                raise RuntimeError(f"the optimizer's state has nothing for {', '.join(lacking)}")
            settings = saved["param_groups", known[0]] if known else {}
            groups.append(group | settings | {"params": members})
            states |= {name: saved["state", name] for name in members if ("state", name) in saved}
        loads.append((optimizer, {"state": states, "param_groups": groups}))
    for optimizer, state in loads:
        optimizer.load_state_dict(state)


def get_state_dict(
    model: Module, optimizers: _Optimizers, *, options: StateDictOptions | None = None
) -> tuple[_State, _State]:
    """The state of the model, and that of the optimizers."""
    optimizer_state = get_optimizer_state_dict(model, optimizers, options=options)
    return get_model_state_dict(model, options=options), optimizer_state


def set_state_dict(
    model: Module,
    optimizers: _Optimizers,
    *,
    model_state_dict: Mapping[str, Any],
    optim_state_dict: Mapping[str, Any],
    options: StateDictOptions | None = None,
) -> Any:
    """Loads both, and returns the model's keys that had no match."""
    keys = set_model_state_dict(model, model_state_dict, options=options)
    set_optimizer_state_dict(model, optimizers, optim_state_dict, options=options)
    return keys
