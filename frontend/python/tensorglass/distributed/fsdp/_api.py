"""`fully_shard`, and the methods that it gives a module."""

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import tensorglass as torch
from tensorglass import _C
from tensorglass._tensor import Tensor
from tensorglass.distributed.device_mesh import DeviceMesh, _default_mesh
from tensorglass.distributed.fsdp._group import ParameterGroup
from tensorglass.distributed.fsdp._parameter import ShardedParameter, shard
from tensorglass.distributed.fsdp._policies import MixedPrecisionPolicy, OffloadPolicy
from tensorglass.distributed.fsdp._state import State
from tensorglass.distributed.tensor._spec import Spec, only_placement
from tensorglass.distributed.tensor.placement_types import Shard
from tensorglass.nn.modules.module import Module
from tensorglass.nn.parameter import is_lazy


class UnshardHandle:
    """An all-gather that `FSDPModule.unshard` has started."""

    def __init__(self, group: ParameterGroup) -> None:
        self.__group = group

    def wait(self) -> None:
        """Gives the module its whole parameters."""
        self.__group.unshard()


def _states(module: Any, recurse: bool) -> list[State]:
    modules = module.modules() if recurse else [module]
    return list(dict.fromkeys(m._fsdp_state for m in modules if isinstance(m, FSDPModule)))


class FSDPModule:
    """A base that `fully_shard` adds to the class of a module."""

    _fsdp_state: State
    _is_fsdp_managed_module = True  # Libraries ask.

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        # A container makes its slices by its own class, and those are not sharded themselves.
        return cls.__mro__[2](*args, **kwargs)

    def reshard(self) -> None:
        """Frees this module's whole parameters, and not those of sharded modules inside it."""
        self._fsdp_state.group.reshard()

    def unshard(self, async_op: bool = False) -> UnshardHandle | None:
        """Gathers them."""
        group = self._fsdp_state.group
        group.drop_if_stale()
        group.start_gathering()
        if async_op:
            return UnshardHandle(group)
        group.unshard()
        return None

    def set_requires_gradient_sync(
        self, requires_gradient_sync: bool, *, recurse: bool = True
    ) -> None:
        """With False, backward only accumulates whole gradients. A later pass reduces the sums."""
        for state in _states(self, recurse):
            state.reduces = requires_gradient_sync

    def set_reshard_after_forward(self, reshard_after_forward: bool, recurse: bool = True) -> None:
        """With False, the whole parameters stay until backward, which then gathers nothing."""
        for state in _states(self, recurse):
            state.reshard_after_forward = reshard_after_forward

    def set_reshard_after_backward(
        self, reshard_after_backward: bool, *, recurse: bool = True
    ) -> None:
        """With False, they stay for the next forward call too."""
        for state in _states(self, recurse):
            state.reshard_after_backward = reshard_after_backward

    def set_unshard_in_backward(self, unshard_in_backward: bool) -> None:
        """False serves a module whose backward reads no parameter, such as an embedding."""
        self._fsdp_state.unshards_in_backward = unshard_in_backward

    def set_is_last_backward(self, is_last_backward: bool) -> None:
        """Has nothing to set: every backward pass finishes its own collectives."""

    def set_modules_to_forward_prefetch(self, modules: Sequence["FSDPModule"]) -> None:
        """Which modules to start gathering as this one runs. By default, the one that ran next."""
        self._fsdp_state.forward_prefetch = [module._fsdp_state for module in modules]

    def set_modules_to_backward_prefetch(self, modules: Sequence["FSDPModule"]) -> None:
        """The same in backward. By default, the one whose forward call ended before this one's."""
        self._fsdp_state.backward_prefetch = [module._fsdp_state for module in modules]

    def set_gradient_divide_factor(self, factor: float) -> None:
        """What the sum of the ranks' gradients is divided by, in place of their number."""
        self._fsdp_state.group.divisor = factor

    set_reduce_scatter_divide_factor = set_gradient_divide_factor

    def _apply(self, *args: Any, **kwargs: Any) -> Any:
        self.reshard()
        return super()._apply(*args, **kwargs)  # type: ignore[misc]

    def __reduce_ex__(self, protocol: Any) -> Any:
        raise RuntimeError("a sharded module cannot be copied or pickled; use its state_dict()")


@functools.cache
def _sharded_class(cls: type) -> type:
    return type(f"FSDP{cls.__name__}", (FSDPModule, cls), {})


def _owners(module: Module, path: str, inner: dict[State, str]) -> Iterator[tuple[str, Module]]:
    """The modules that no earlier call has taken. The states of those calls go into `inner`."""
    if isinstance(module, FSDPModule):
        for name, each in module.named_modules(prefix=path):
            if isinstance(each, FSDPModule):
                inner.setdefault(each._fsdp_state, name)
        return
    yield path, module
    for name, child in module.named_children():
        yield from _owners(child, f"{path}.{name}" if path else name, inner)


def _check_module(module: Any) -> None:
    name = type(module).__name__
    if not isinstance(module, Module):
        raise ValueError(f"fully_shard: expected a module or a list of them, not a {name}")
    if isinstance(module, FSDPModule):
        raise AssertionError(f"fully_shard: this {name} has been sharded already")
    if vars(module).get("_is_in_sharded"):
        raise AssertionError(
            f"fully_shard: this {name} is inside a sharded module; shard from the inside out"
        )
    if isinstance(module, torch.nn.ModuleList | torch.nn.ModuleDict) and (
        type(module).forward is Module.forward
    ):
        raise ValueError(f"fully_shard: a {name} is never called; shard each module in it")


def _check_parameter(name: str, parameter: Tensor, mesh: DeviceMesh) -> None:
    if is_lazy(parameter) or parameter.dim() == 0:
        problem = "has no sizes yet" if is_lazy(parameter) else "has no dimension to shard"
        raise ValueError(f"fully_shard: {name} {problem}")
    spec = getattr(vars(parameter).get("_sharded_as", parameter), "_spec", None)
    if spec is not None and (spec.mesh._ranks != mesh._ranks or not spec.placement.is_shard()):
        raise NotImplementedError(f"fully_shard: {name} is already placed in another way")


def _frees_after_forward(setting: bool | int | None, mesh: DeviceMesh) -> bool | None:
    if setting is None or isinstance(setting, bool):
        return setting
    if setting not in (1, mesh.size()):
        raise NotImplementedError("fully_shard: reshard_after_forward takes no smaller mesh")
    return setting != 1


def _reshard_hook(group: ParameterGroup, *args: Any) -> None:
    group.reshard()


def fully_shard(
    module: Any,
    *,
    mesh: DeviceMesh | None = None,
    reshard_after_forward: bool | int | None = None,
    shard_placement_fn: Callable[[Tensor], Shard | None] | None = None,
    mp_policy: MixedPrecisionPolicy = MixedPrecisionPolicy(),  # noqa: B008
    offload_policy: OffloadPolicy = OffloadPolicy(),  # noqa: B008
    ignored_params: Iterable[Tensor] | None = None,
) -> Any:
    """Shards the parameters of a module, or of a list of them, in place, and returns it.

    Call it on each block and then on the whole model, and make the optimizer afterwards. A call
    takes the parameters that no earlier one has, and those are then gathered together. Each rank
    keeps a part of its own copy, so the ranks should start from one seed, or load a checkpoint.
    """
    roots: list[Any] = list(module) if isinstance(module, list) else [module]
    for root in roots or [module]:
        _check_module(root)
    inner: dict[State, str] = {}
    owners = {each: path for root in roots for path, each in _owners(root, "", inner)}
    ignored = set(ignored_params or ())
    places: dict[Tensor, list[tuple[Module, str]]] = {}
    for owner in owners:
        for attribute, parameter in owner._parameters.items():
            if parameter is not None and parameter not in ignored:
                places.setdefault(parameter, []).append((owner, attribute))
    if mesh is None:
        kinds = [each.device.type for each in roots[0].parameters() if not each.is_meta]
        has_gpu = torch.cuda.is_available()
        mesh = _default_mesh("sim" if "sim" in kinds else "cuda" if has_gpu else "cpu")

    # Everything is checked before anything is changed.
    frees, plans = _frees_after_forward(reshard_after_forward, mesh), []
    only_placement(mesh, None, 0)
    for parameter, found in places.items():
        name = ".".join(filter(None, (owners[found[0][0]], found[0][1])))
        _check_parameter(name, parameter, mesh)
        asked = (shard_placement_fn and shard_placement_fn(parameter)) or Shard(0)
        placement = only_placement(mesh, [asked], parameter.dim())
        if not placement.is_shard():
            raise ValueError(f"fully_shard: shard_placement_fn gave {placement!r} for {name}")
        plans.append((name, parameter, Spec(mesh, placement, tuple(parameter.shape))))

    device = torch.device("cpu")
    if mesh.device_type != "cpu":
        device = _C._resolve_device(mesh.device_type)
    members = [
        ShardedParameter(name, shard(each, spec, device, offload_policy), places[each], mp_policy)
        for name, each, spec in plans
    ]
    group = ParameterGroup(type(roots[0]).__name__, members, mesh, device)
    state = State(group, mp_policy, list(inner))
    state.reshard_after_forward = frees
    for each, path in inner.items():
        each.group.name = path
    for owner in owners:
        _prepare_owner(owner, group, device)
    for root in roots:
        root.__class__, root._fsdp_state = _sharded_class(root.__class__), state
        root.register_forward_pre_hook(state.before_forward, prepend=True, with_kwargs=True)
        root.register_forward_hook(state.after_forward, always_call=True)
    return module


def _prepare_owner(owner: Module, group: ParameterGroup, device: torch.device) -> None:
    for name, buffer in owner._buffers.items():
        if buffer is not None and not buffer.is_meta:
            owner._buffers[name] = buffer.to(device)
    if any(hasattr(each, "_spec") for each in owner._parameters.values()):
        vars(owner)["_is_in_sharded"] = True
        owner.register_state_dict_pre_hook(functools.partial(_reshard_hook, group))
        owner.register_load_state_dict_pre_hook(functools.partial(_reshard_hook, group))


def register_fsdp_forward_method(module: Module, method_name: str) -> None:
    """Makes another method of a sharded module, such as `generate`, gather as `forward` does."""
    if not isinstance(module, FSDPModule):
        return
    if not hasattr(module, method_name):
        raise ValueError(f"a {type(module).__name__} has no method {method_name!r}")
    method, state = getattr(module, method_name), module._fsdp_state

    @functools.wraps(method)
    def gathering(*args: Any, **kwargs: Any) -> Any:
        output = None
        try:
            args, kwargs = state.before_forward(module, args, kwargs)
            output = method(*args, **kwargs)
        finally:
            output = state.after_forward(module, args, output)
        return output

    setattr(module, method_name, gathering)
