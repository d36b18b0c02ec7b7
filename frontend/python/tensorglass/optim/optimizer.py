"""What all optimizers share: groups of parameters with their settings, and state for each."""

import copy
import functools
import warnings
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from tensorglass import _C
from tensorglass._tensor import Tensor
from tensorglass.optim import _traced
from tensorglass.utils.hooks import RemovableHandle, Table, _add_hook

ParamsT = Iterable[Tensor] | Iterable[dict[str, Any]] | Iterable[tuple[str, Tensor]]
StateDict = dict[str, Any]
_Hook = Callable[..., Any]


class _Required:
    def __repr__(self) -> str:
        return "<required parameter>"


#: The default of a setting that each group must give for itself.
required = _Required()


_global_optimizer_pre_hooks: Table = OrderedDict()
_global_optimizer_post_hooks: Table = OrderedDict()
# Programs and wrappers of optimizers reach into these tables, so they have PyTorch's names.
_HOOK_TABLES = [
    f"_optimizer_{moment}_{side}_hooks"
    for moment in ("step", "state_dict", "load_state_dict")
    for side in ("pre", "post")
]


def register_optimizer_step_pre_hook(hook: _Hook) -> RemovableHandle:
    """Calls `hook(optimizer, args, kwargs)` before the step of every optimizer."""
    return _add_hook(_global_optimizer_pre_hooks, hook)


def register_optimizer_step_post_hook(hook: _Hook) -> RemovableHandle:
    """Calls `hook(optimizer, args, kwargs)` after the step of every optimizer."""
    return _add_hook(_global_optimizer_post_hooks, hook)


def _copy_beside(parameter: Tensor, value: Any, name: Any = None) -> Any:
    """A copy of saved state, with its tensors in the dtype and on the device of `parameter`."""
    if isinstance(value, Tensor):
        if name == "step":  # The host reads it, unless the optimizer moves it to a device.
            return value.detach().to("cpu", copy=True)
        dtype = parameter.dtype if value.is_floating_point() else value.dtype
        return value.detach().to(parameter.device, dtype, copy=True)
    if isinstance(value, dict):
        return {key: _copy_beside(parameter, item, key) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_copy_beside(parameter, item) for item in value)
    return copy.deepcopy(value)


class Optimizer:
    """The base of every optimizer. A subclass passes on its `defaults`, and defines `step`.

    `params` holds tensors, (name, tensor) pairs, or dicts with "params" and settings of their own.
    """

    _optimizer_step_pre_hooks: Table
    _optimizer_step_post_hooks: Table
    _optimizer_state_dict_pre_hooks: Table
    _optimizer_state_dict_post_hooks: Table
    _optimizer_load_state_dict_pre_hooks: Table
    _optimizer_load_state_dict_post_hooks: Table

    def __init__(self, params: ParamsT, defaults: dict[str, Any]) -> None:
        if isinstance(params, Tensor):
            raise TypeError("an optimizer takes several tensors, or dicts; put this one in a list")
        self.defaults = defaults
        self.__prepare_hooks()
        self.state: defaultdict[Tensor, Any] = defaultdict(dict)
        self.param_groups: list[dict[str, Any]] = []
        given: list[Any] = list(params)
        if not given:
            raise ValueError("the optimizer was given no parameters")
        for group in given if isinstance(given[0], dict) else [{"params": given}]:
            self.add_param_group(group)

    def __prepare_hooks(self) -> None:
        for name in _HOOK_TABLES:
            vars(self).setdefault(name, OrderedDict())
        self._patch_step_function()

    def _patch_step_function(self) -> None:
        # Only when a class is first used is it known which `step` it has, a mixin's or its own.
        cls: Any = type(self)
        if not getattr(cls.step, "hooked", False):
            cls.step = self.profile_hook_step(cls.step)
            cls.step.hooked = True

    @staticmethod
    def profile_hook_step(func: Callable[..., Any]) -> Callable[..., Any]:
        """The method `func`, with the step hooks of its optimizer around it."""

        @functools.wraps(func)
        def hooked(*args: Any, **kwargs: Any) -> Any:
            self = args[0]
            self._opt_called = True
            before = *_global_optimizer_pre_hooks.values(), *self._optimizer_step_pre_hooks.values()
            for hook in before:
                args, kwargs = hook(self, args, kwargs) or (args, kwargs)
            if _C._trace_follows_steps():
                loss = _traced.step(self, functools.partial(func, *args, **kwargs))
            else:
                loss = func(*args, **kwargs)
            after = (
                *self._optimizer_step_post_hooks.values(),
                *_global_optimizer_post_hooks.values(),
            )
            for hook in after:
                hook(self, args, kwargs)
            return loss

        return hooked

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Moves each parameter that has a gradient. Calls `closure` first, and returns its loss."""
        raise NotImplementedError(f"{type(self).__name__} must define step()")

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Forgets the gradients, or sets them to zero."""
        _traced.report_tensors(self)
        for group in self.param_groups:
            for parameter in group["params"]:
                if set_to_none:
                    parameter.grad = None
                elif (grad := parameter.grad) is not None:
                    (grad.requires_grad_(False) if grad.is_leaf else grad.detach_()).zero_()

    def add_param_group(self, param_group: dict[str, Any]) -> None:
        """Adds parameters, which must be leaves that no other group has."""
        if not isinstance(param_group, dict):
            raise TypeError(f"a parameter group is a dict, not a {type(param_group).__name__}")
        given = param_group["params"]
        if isinstance(given, set):
            raise TypeError("saved state follows the order of the parameters, and a set has none")
        items = [given] if isinstance(given, Tensor) else list(given)
        names = [item[0] for item in items if isinstance(item, tuple)]
        parameters = [item[1] if isinstance(item, tuple) else item for item in items]
        self.__check_new(parameters)
        others_named = {"param_names" in group for group in self.param_groups}
        is_named = bool(names) or "param_names" in param_group
        if len(names) not in (0, len(items)) or (items and others_named - {is_named}):
            raise ValueError("either all of an optimizer's parameters have names, or none has")
        inherited = {key: value for key, value in self.defaults.items() if key not in param_group}
        if lacking := [key for key, value in inherited.items() if value is required]:
            raise ValueError(f"this parameter group must give its own {', '.join(lacking)}")

        param_group["params"] = parameters
        param_group.update({"param_names": names} if names else {}, **inherited)
        self.param_groups.append(param_group)

    def __check_new(self, parameters: list[Any]) -> None:
        taken = {id(parameter) for group in self.param_groups for parameter in group["params"]}
        for parameter in parameters:
            if not isinstance(parameter, Tensor):
                raise TypeError(f"only tensors can be optimized, not a {type(parameter).__name__}")
            what = f"the tensor of shape {tuple(parameter.shape)}"
            if not (parameter.is_leaf or parameter.retains_grad):
                raise ValueError(
                    f"only leaves can be optimized, and {what} is an operator's result"
                )
            if id(parameter) in taken:
                raise ValueError(f"{what} is in another parameter group already")
        if len({id(parameter) for parameter in parameters}) < len(parameters):
            warnings.warn("a parameter is listed twice, so each step moves it twice", stacklevel=4)

    # [state_dict]
    def state_dict(self) -> StateDict:
        """The settings and the state, with parameters named by number. It shares the tensors."""
        for hook in list(self._optimizer_state_dict_pre_hooks.values()):
            hook(self)
        numbers: dict[int, int] = {}
        groups, count = [], 0
        for group in self.param_groups:
            own = [numbers.setdefault(id(p), count + i) for i, p in enumerate(group["params"])]
            groups.append({k: v for k, v in group.items() if k != "params"} | {"params": own})
            count += len(own)
        state = {numbers.get(id(key), key): value for key, value in self.state.items()}
        saved = {"state": state, "param_groups": groups}
        # [state_dict]
        for hook in list(self._optimizer_state_dict_post_hooks.values()):
            saved = hook(self, saved) or saved
        return saved

    def load_state_dict(self, state_dict: StateDict) -> None:
        """Copies in what `state_dict()` gave. If the groups do not fit, nothing changes."""
        saved = dict(state_dict)
        for hook in list(self._optimizer_load_state_dict_pre_hooks.values()):
            saved = hook(self, saved) or saved
        groups = copy.deepcopy(saved["param_groups"])
        theirs = [len(group["params"]) for group in groups]
        ours = [len(group["params"]) for group in self.param_groups]
        if theirs != ours:
            raise ValueError(
                f"the saved groups have {theirs} parameters, but the optimizer's have {ours}"
            )
        by_number: dict[Any, Tensor] = {}
        for group, own in zip(groups, self.param_groups, strict=True):
            by_number.update(zip(group["params"], own["params"], strict=True))
            group["params"] = own["params"]
            if "param_names" in own:
                group.setdefault("param_names", own["param_names"])
        state: defaultdict[Any, Any] = defaultdict(dict)
        for key, value in saved["state"].items():
            parameter = by_number.get(key)
            if parameter is None:
                state[key] = value
            else:
                state[parameter] = _copy_beside(parameter, value)
        self.__setstate__({"state": state, "param_groups": groups})
        for hook in list(self._optimizer_load_state_dict_post_hooks.values()):
            hook(self)

    def register_step_pre_hook(self, hook: _Hook) -> RemovableHandle:
        """Calls `hook(optimizer, args, kwargs)` before a step. It may return `(args, kwargs)`."""
        return _add_hook(self._optimizer_step_pre_hooks, hook)

    def register_step_post_hook(self, hook: _Hook) -> RemovableHandle:
        """Calls `hook(optimizer, args, kwargs)` after a step."""
        return _add_hook(self._optimizer_step_post_hooks, hook)

    def register_state_dict_pre_hook(self, hook: _Hook, prepend: bool = False) -> RemovableHandle:
        """Calls `hook(optimizer)` before saving."""
        return _add_hook(self._optimizer_state_dict_pre_hooks, hook, prepend)

    def register_state_dict_post_hook(self, hook: _Hook, prepend: bool = False) -> RemovableHandle:
        """Calls `hook(optimizer, state_dict)` after saving. It may return another dict."""
        return _add_hook(self._optimizer_state_dict_post_hooks, hook, prepend)

    def register_load_state_dict_pre_hook(
        self, hook: _Hook, prepend: bool = False
    ) -> RemovableHandle:
        """Calls `hook(optimizer, state_dict)` before loading. It may return another dict."""
        return _add_hook(self._optimizer_load_state_dict_pre_hooks, hook, prepend)

    def register_load_state_dict_post_hook(
        self, hook: _Hook, prepend: bool = False
    ) -> RemovableHandle:
        """Calls `hook(optimizer)` after loading."""
        return _add_hook(self._optimizer_load_state_dict_post_hooks, hook, prepend)

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("defaults", "state", "param_groups")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.__prepare_hooks()

    def __repr__(self) -> str:
        blocks = [
            f"Parameter Group {index}\n"
            + "".join(f"    {name}: {group[name]}\n" for name in sorted(group) if name != "params")
            for index, group in enumerate(self.param_groups)
        ]
        return f"{type(self).__name__} (\n" + "\n".join(blocks) + ")"
