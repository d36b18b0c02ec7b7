"""`Module`, the base of every layer and model."""

import collections
import functools
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from tensorglass import _C, _compiled, _constants, _module_paths, _types
from tensorglass._tensor import Tensor
from tensorglass.autograd.grad_mode import inference_mode, no_grad
from tensorglass.nn.modules import _hooks, _state
from tensorglass.nn.modules._hooks import (
    _global_backward_hooks,
    _global_backward_pre_hooks,
    _global_forward_hooks,
    _global_forward_hooks_always_called,
    _global_forward_hooks_with_kwargs,
    _global_forward_pre_hooks,
)
from tensorglass.nn.modules._state import _IncompatibleKeys
from tensorglass.nn.modules._tree import Tree, printed
from tensorglass.nn.parameter import is_lazy
from tensorglass.utils.hooks import Hook, RemovableHandle, _add_hook

__all__ = [
    "Module",
    "register_module_forward_hook",
    "register_module_forward_pre_hook",
    "register_module_full_backward_hook",
    "register_module_full_backward_pre_hook",
]

_Self = TypeVar("_Self", bound="Module")
_is_traced = _C._trace_wants_modules

# Programs reach into these, and pickles of whole models hold them, so they have PyTorch's names.
_HOOK_TABLES = (
    "_backward_hooks",
    "_backward_pre_hooks",
    "_forward_hooks",
    "_forward_hooks_always_called",
    "_forward_hooks_with_kwargs",
    "_forward_pre_hooks",
    "_forward_pre_hooks_with_kwargs",
    "_load_state_dict_post_hooks",
    "_load_state_dict_pre_hooks",
    "_state_dict_hooks",
    "_state_dict_pre_hooks",
)

_EXTRA_STATE_KEY_SUFFIX = _state.EXTRA_STATE


def _empty_module() -> dict[str, Any]:
    members: dict[str, Any] = {"_parameters": {}, "_buffers": {}, "_modules": {}}
    hooks: dict[str, dict[int, Hook]] = {name: collections.OrderedDict() for name in _HOOK_TABLES}
    members |= {"_non_persistent_buffers_set": set(), "_is_full_backward_hook": None}
    return {"training": True, **members, **hooks}


def _forward_unimplemented(self: "Module", *args: Any, **kwargs: Any) -> Any:
    """Computes the result. Every module that is called defines it."""
    raise NotImplementedError(f"{type(self).__name__} was called, but defines no forward()")


def _through_call_impl(self: "Module", *args: Any, **kwargs: Any) -> Any:
    return self._call_impl(*args, **kwargs)


class Module(Tree):
    """A function with state. Derive from it, assign members in `__init__`, and define `forward`.

    A `Parameter` or a `Module` that is assigned to an attribute becomes a member, and is trained,
    moved and saved with the rest. Call the module itself, since `forward` alone skips the hooks.
    """

    training: bool
    _is_full_backward_hook: bool | None
    #: Whether `__init__` passes its arguments on to the next base class.
    call_super_init = False
    #: Saved in a `state_dict`, so that a class can tell an old one.
    _version = 1
    _compiled_call_impl: Callable[..., Any] | None = None

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        # Only a class that replaces `_call_impl` pays for a second frame in each call.
        if cls.__call__ is Module.__call__ and cls._call_impl is not Module._call_impl:
            setattr(cls, "__call__", _through_call_impl)  # noqa: B010

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        if (args or kwargs) and not self.call_super_init:
            raise TypeError(f"{type(self).__name__}() takes no arguments")
        self.__dict__.update(_empty_module())
        _module_paths.note(self)
        if self.call_super_init:
            super().__init__(*args, **kwargs)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_compiled_call_impl"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(_empty_module(), **state)
        _module_paths.note(self)

    forward: Callable[..., Any] = _forward_unimplemented

    def _call_impl(self, *args: Any, **kwargs: Any) -> Any:
        call = _module_paths.enter(self) if _is_traced() else None
        failed = False
        try:
            if (
                self._forward_hooks
                or self._forward_pre_hooks
                or self._backward_hooks
                or self._backward_pre_hooks
                or _global_forward_hooks
                or _global_forward_pre_hooks
                or _global_backward_hooks
                or _global_backward_pre_hooks
                or self._compiled_call_impl
            ):
                if self._compiled_call_impl:
                    return self._compiled_call_impl(self, args, kwargs)
                return _hooks.call(self, args, kwargs)
            return self.forward(*args, **kwargs)
        except BaseException:
            failed = True
            raise
        finally:
            if call is not None:
                _module_paths.leave(call, failed)

    __call__ = _call_impl

    def compile(self, *, disable: bool = False, **options: Any) -> None:
        """Makes calls of this module compiled code, in place. The options are `torch.compile`'s.

        The keys of its `state_dict` stay as they are. A copy or a pickle of it is not compiled.
        """
        settings = _compiled.settings_of(**options)
        self._compiled_call_impl = None if disable else _compiled.compiled(_hooks.call, settings)

    # Hooks.
    def register_forward_pre_hook(
        self, hook: Hook, *, prepend: bool = False, with_kwargs: bool = False
    ) -> RemovableHandle:
        """Calls `hook(module, args)` before each call. A result replaces the arguments.

        `with_kwargs`, it is `hook(module, args, kwargs)`, and a result is a pair of those two.
        """
        options = [(self._forward_pre_hooks_with_kwargs, with_kwargs)]
        return _add_hook(self._forward_pre_hooks, hook, prepend, options)

    def register_forward_hook(
        self,
        hook: Hook,
        *,
        prepend: bool = False,
        with_kwargs: bool = False,
        always_call: bool = False,
    ) -> RemovableHandle:
        """Calls `hook(module, args, output)` after each call. A result replaces the output.

        `with_kwargs`, the keywords come after `args`. `always_call` runs it after a failure too.
        """
        options = [
            (self._forward_hooks_with_kwargs, with_kwargs),
            (self._forward_hooks_always_called, always_call),
        ]
        return _add_hook(self._forward_hooks, hook, prepend, options)

    def register_full_backward_pre_hook(self, hook: Hook, prepend: bool = False) -> RemovableHandle:
        """Calls `hook(module, grad_output)` as backward reaches it. A result replaces that."""
        return _add_hook(self._backward_pre_hooks, hook, prepend)

    def register_full_backward_hook(self, hook: Hook, prepend: bool = False) -> RemovableHandle:
        """Calls `hook(module, grad_input, grad_output)` as backward leaves it.

        They have an item for each positional argument and output. A result replaces the first.
        """
        return _add_backward_hook(self, hook, prepend, is_full=True)

    def register_backward_hook(self, hook: Hook) -> RemovableHandle:
        """The old kind of backward hook, which sees only the last operator of `forward`."""
        return _add_backward_hook(self, hook, prepend=False, is_full=False)

    # Modes and gradients.
    def train(self: _Self, mode: bool = True) -> _Self:
        """Sets `training` here and below, which dropout and batch normalisation act on."""
        if not isinstance(mode, bool):
            raise ValueError(f"train: expected a bool, not {type(mode).__name__}")
        self.training = mode
        for child in self.children():
            child.train(mode)
        return self

    def eval(self: _Self) -> _Self:
        """The same as `train(False)`. It does not stop autograd; `no_grad` does."""
        return self.train(False)

    def requires_grad_(self: _Self, requires_grad: bool = True) -> _Self:
        """Freezes or thaws every parameter."""
        for parameter in self.parameters():
            parameter.requires_grad_(requires_grad)
        return self

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Drops the gradient of every parameter, or fills it with zeros."""
        _module_paths.report_tree(self)
        for parameter in self.parameters():
            if set_to_none:
                parameter.grad = None
            elif parameter.grad is not None:
                parameter.grad.detach_().zero_()

    def apply(self: _Self, fn: Callable[["Module"], object]) -> _Self:
        """Calls `fn` on every module, children before their parent."""
        for child in self.children():
            child.apply(fn)
        fn(self)
        return self

    # Saving and loading.
    def state_dict(
        self, destination: Any = None, prefix: str = "", keep_vars: bool = False
    ) -> dict[str, Any]:
        """The parameters and persistent buffers by path. They share memory with the module's."""
        if destination is None:
            destination = collections.OrderedDict()
            destination._metadata = collections.OrderedDict()
        metadata = {"version": self._version}
        getattr(destination, "_metadata", {})[prefix[:-1]] = metadata
        for hook in list(self._state_dict_pre_hooks.values()):
            hook(self, prefix, keep_vars)
        self._save_to_state_dict(destination, prefix, keep_vars)
        for name, child in self._modules.items():
            if child is not None:
                below = f"{prefix}{name}."
                child.state_dict(destination=destination, prefix=below, keep_vars=keep_vars)
        for hook in list(self._state_dict_hooks.values()):
            replacement = hook(self, destination, prefix, metadata)
            destination = destination if replacement is None else replacement
        return destination  # type: ignore[no-any-return]

    def _save_to_state_dict(self, destination: Any, prefix: str, keep_vars: bool) -> None:
        for name, tensor in _state.own_tensors(self).items():
            destination[prefix + name] = tensor if keep_vars or is_lazy(tensor) else tensor.detach()
        if _state.overrides(self, "get_extra_state"):
            destination[prefix + _state.EXTRA_STATE] = self.get_extra_state()

    def load_state_dict(
        self, state_dict: Mapping[str, Any], strict: bool = True, assign: bool = False
    ) -> _IncompatibleKeys:
        """Copies tensors in, or with `assign` adopts them, and returns the keys that had no match.

        If any has the wrong sizes, or with `strict` no match, it raises a `RuntimeError` that lists
        them all, and the module is left as it was.
        """
        return _state.load(self, state_dict, strict, assign)

    def _load_from_state_dict(
        self,
        state_dict: dict[str, Any],
        prefix: str,
        local_metadata: dict[str, Any],
        strict: bool,
        missing_keys: list[str],
        unexpected_keys: list[str],
        error_msgs: list[str],
    ) -> None:
        findings = missing_keys, unexpected_keys, error_msgs
        for hook in list(self._load_state_dict_pre_hooks.values()):
            hook(self, state_dict, prefix, local_metadata, strict, *findings)
        if not strict:
            findings = [], [], error_msgs
        _state.load_own(self, state_dict, prefix, local_metadata, *findings)

    def get_extra_state(self) -> Any:
        """Define it, with `set_extra_state`, to put something else in the `state_dict`."""
        raise RuntimeError(f"{type(self).__name__} defines no get_extra_state()")

    def set_extra_state(self, state: Any) -> None:
        """Define it to take back what `get_extra_state` gave."""
        raise RuntimeError(f"{type(self).__name__} defines no set_extra_state()")

    def register_state_dict_pre_hook(self, hook: Hook) -> RemovableHandle:
        """Calls `hook(module, prefix, keep_vars)` before the module is saved."""
        return _add_hook(self._state_dict_pre_hooks, hook)

    def register_state_dict_post_hook(self, hook: Hook) -> RemovableHandle:
        """Calls `hook(module, state_dict, prefix, metadata)` after it, to edit the dictionary."""
        return _add_hook(self._state_dict_hooks, hook)

    _register_state_dict_hook = register_state_dict_post_hook

    def register_load_state_dict_pre_hook(self, hook: Hook) -> RemovableHandle:
        """Calls `hook` before the module is loaded, to edit a copy of the dictionary.

        It is given the module, the dictionary, the prefix, the metadata, `strict`, and the lists of
        missing keys, unexpected keys and errors.
        """
        return _add_hook(self._load_state_dict_pre_hooks, hook)

    def _register_load_state_dict_pre_hook(
        self, hook: Hook, with_module: bool = False
    ) -> RemovableHandle:
        return self.register_load_state_dict_pre_hook(
            hook if with_module else functools.partial(_without_module, hook)
        )

    def register_load_state_dict_post_hook(self, hook: Hook) -> RemovableHandle:
        """Calls `hook(module, incompatible_keys)` after it. It may edit the two lists."""
        return _add_hook(self._load_state_dict_post_hooks, hook)

    # Printing.
    def extra_repr(self) -> str:
        """What to print between the brackets, besides the children."""
        return ""

    def _get_name(self) -> str:
        return type(self).__name__

    def __repr__(self) -> str:
        return printed(self, [f"({name}): {child!r}" for name, child in self._modules.items()])

    # Conversions. They come last, since some hide Python's types of the same names.
    def _apply(self: _Self, fn: Callable[[Tensor], Tensor], recurse: bool = True) -> _Self:
        """Converts every tensor. A parameter stays the same object, so optimizers still hold it."""
        for child in self.children() if recurse else ():
            child._apply(fn)
        for parameter in self._parameters.values():
            if parameter is not None:
                _convert_in_place(parameter, fn)
                if parameter.grad is not None:
                    _convert_in_place(parameter.grad, fn)
        for name, buffer in self._buffers.items():
            if is_lazy(buffer):
                _convert_in_place(buffer, fn)
            elif buffer is not None:
                self._buffers[name] = fn(buffer)
        return self

    def to(self: _Self, *args: Any, **kwargs: Any) -> _Self:
        """Moves the module, in place. It takes the arguments of `Tensor.to`.

        A dtype applies to real and complex tensors only, and a memory format to those of images.
        """
        given = {**dict(zip(_to_names(args), args, strict=False)), **kwargs}
        if (like := given.pop("tensor", None)) is not None:
            given.update(device=like.device, dtype=like.dtype)
        dtype, layout = given.pop("dtype", None), given.pop("memory_format", None)
        if len(args) > 3 or not given.keys() <= {"device", "non_blocking"}:
            raise TypeError("to: expected a device, a dtype or a tensor, and then non_blocking")
        if dtype is not None and not _is_inexact(dtype):
            raise TypeError(f"to: a module can be given a real or complex dtype only, not {dtype}")
        return self._apply(
            lambda tensor: tensor.to(
                dtype=dtype if _is_inexact(tensor.dtype) else None,
                memory_format=layout if tensor.dim() in (4, 5) else None,
                **given,
            )
        )

    def to_empty(self: _Self, *, device: _types.DeviceLike | None, recurse: bool = True) -> _Self:
        """Moves it without copying, so that the elements are not set."""
        return self._apply(lambda tensor: _C._functions.empty_like(tensor, device=device), recurse)

    def share_memory(self: _Self) -> _Self:
        """Moves its parameters and buffers to memory that other processes can see."""
        return self._apply(lambda tensor: tensor.share_memory_())

    def cpu(self: _Self) -> _Self:
        """Moves it to the CPU."""
        return self._apply(lambda tensor: tensor.cpu())

    def cuda(self: _Self, device: _types.DeviceLike | None = None) -> _Self:
        """Moves it to a GPU."""
        return self._apply(lambda tensor: tensor.cuda(device))

    def type(self: _Self, dst_type: Any) -> _Self:
        """Converts every tensor, those of integers too."""
        return self._apply(lambda tensor: tensor.type(dst_type))

    def bfloat16(self: _Self) -> _Self:
        """Converts the floating-point tensors to bfloat16."""
        return self.to(_constants.bfloat16)

    def half(self: _Self) -> _Self:
        """Converts the floating-point tensors to float16."""
        return self.to(_constants.float16)

    def float(self: _Self) -> _Self:
        """Converts the floating-point tensors to float32."""
        return self.to(_constants.float32)

    def double(self: _Self) -> _Self:
        """Converts the floating-point tensors to float64."""
        return self.to(_constants.float64)


def _is_inexact(dtype: object) -> bool:
    return getattr(dtype, "is_floating_point", False) or getattr(dtype, "is_complex", False)


def _to_names(args: tuple[Any, ...]) -> tuple[str, ...]:
    if args and isinstance(args[0], (Tensor, _types.dtype)):
        return "tensor" if isinstance(args[0], Tensor) else "dtype", "non_blocking", "copy"
    return "device", "dtype", "non_blocking"


def _convert_in_place(tensor: Tensor, fn: Callable[[Tensor], Tensor]) -> None:
    with inference_mode(tensor.is_inference()), no_grad():
        if (converted := fn(tensor)) is not tensor:
            tensor.data = converted


def _without_module(hook: Hook, module: Module, *arguments: Any) -> Any:
    return hook(*arguments)


def _add_backward_hook(module: Module, hook: Hook, prepend: bool, is_full: bool) -> RemovableHandle:
    if module._backward_hooks and module._is_full_backward_hook is (not is_full):
        raise RuntimeError(
            f"this {type(module).__name__} has a backward hook of the other kind; "
            "use register_full_backward_hook for both"
        )
    handle = _add_hook(module._backward_hooks, hook, prepend)
    module._is_full_backward_hook = is_full
    return handle


def register_module_forward_pre_hook(hook: Hook) -> RemovableHandle:
    """`Module.register_forward_pre_hook`, for every module."""
    return _add_hook(_global_forward_pre_hooks, hook)


def register_module_forward_hook(
    hook: Hook, *, with_kwargs: bool = False, always_call: bool = False
) -> RemovableHandle:
    """`Module.register_forward_hook`, for every module."""
    options = [
        (_global_forward_hooks_with_kwargs, with_kwargs),
        (_global_forward_hooks_always_called, always_call),
    ]
    return _add_hook(_global_forward_hooks, hook, options=options)


def register_module_full_backward_pre_hook(hook: Hook) -> RemovableHandle:
    """`Module.register_full_backward_pre_hook`, for every module."""
    return _add_hook(_global_backward_pre_hooks, hook)


def register_module_full_backward_hook(hook: Hook) -> RemovableHandle:
    """`Module.register_full_backward_hook`, for every module."""
    return _add_hook(_global_backward_hooks, hook)
