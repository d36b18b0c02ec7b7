"""Calls a module that has hooks. A module that has none never comes here."""

import collections
import dataclasses
import itertools
import warnings
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

from tensorglass import _C
from tensorglass._tensor import Tensor
from tensorglass.autograd.function import Function
from tensorglass.utils.hooks import RemovableHandle

Hook: TypeAlias = Callable[..., Any]
Table: TypeAlias = "collections.OrderedDict[int, Hook]"

#: The hooks that are for every module, and run before its own: `(table's name, hook)` by id.
everywhere: "collections.OrderedDict[int, Any]" = collections.OrderedDict()
_ids = itertools.count()


class _Handle(RemovableHandle):
    """A handle that can be copied and pickled along with the module that holds it."""

    def __init__(self, table: Table, id: int) -> None:
        self._table = table
        self.id = id

    def remove(self) -> None:
        self._table.pop(self.id, None)


@dataclasses.dataclass(frozen=True)
class _WithOptions:
    hook: Hook
    with_kwargs: bool
    always_call: bool

    def __call__(self, *arguments: Any) -> Any:
        return self.hook(*arguments)


def add(
    table: Table,
    hook: Hook,
    prepend: bool = False,
    with_kwargs: bool = False,
    always_call: bool = False,
) -> RemovableHandle:
    """Puts a hook last in a table, or first."""
    if not callable(hook):
        raise TypeError(f"a hook must be callable, and a {type(hook).__name__} is not")
    id = next(id for id in _ids if id not in table)  # An unpickled table has ids of its own.
    table[id] = _WithOptions(hook, with_kwargs, always_call) if with_kwargs or always_call else hook
    table.move_to_end(id, last=not prepend)
    return _Handle(table, id)


def add_everywhere(name: str, hook: Hook, **options: bool) -> RemovableHandle:
    """Adds a hook that runs as if it were first in the table `name` of every module."""
    handle: Any = add(everywhere, hook, **options)
    everywhere[handle.id] = name, everywhere[handle.id]
    return handle  # type: ignore[no-any-return]


def _hooks_of(module: Any, name: str) -> list[Hook]:
    shared = [hook for table, hook in everywhere.values() if table == name]
    return [*shared, *getattr(module, name).values()]


def _has_option(hook: Hook, option: str) -> bool:
    return isinstance(hook, _WithOptions) and getattr(hook, option)


def _as_tuple(value: Any) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else (value,)


def call(module: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Runs the pre-hooks, `forward` and the hooks, and sets the backward hooks up."""

    def run_after(hook: Hook) -> Any:
        inputs = (args, kwargs) if _has_option(hook, "with_kwargs") else (args,)
        return hook(module, *inputs, result)

    result = None
    after = iter(_hooks_of(module, "_forward_hooks"))
    try:
        for hook in _hooks_of(module, "_forward_pre_hooks"):
            args, kwargs = _run_before(hook, module, args, kwargs)
        watch = _BackwardWatch(module)
        args = watch.inputs(args)
        result = module.forward(*args, **kwargs)
        for hook in after:
            replacement = run_after(hook)
            result = result if replacement is None else replacement
    except Exception:
        _finish(after, run_after)
        raise
    return watch.outputs(result)


def _run_before(hook: Hook, module: Any, args: Any, kwargs: Any) -> tuple[Any, Any]:
    if not _has_option(hook, "with_kwargs"):
        replacement = hook(module, args)
        return args if replacement is None else _as_tuple(replacement), kwargs
    pair = hook(module, args, kwargs)
    if pair is not None and not (isinstance(pair, tuple) and len(pair) == 2):
        raise RuntimeError(f"a pre-hook with_kwargs returns None or (args, kwargs), not {pair!r}")
    return pair or (args, kwargs)


def _finish(remaining: Iterable[Hook], run: Hook) -> None:
    """After a failure, runs the hooks that asked for that. The first exception prevails."""
    for hook in remaining:
        if _has_option(hook, "always_call"):
            try:
                run(hook)
            except Exception as error:
                warnings.warn(f"a forward hook failed too, with {error!r}", stacklevel=4)


class BackwardHookFunction(Function):
    """The identity. Its node sees the gradients of several tensors at once, and may change them."""

    @staticmethod
    def forward(ctx: Any, on_gradients: Hook, *tensors: Tensor) -> Any:
        ctx.on_gradients = on_gradients
        ctx.mark_non_differentiable(*(tensor for tensor in tensors if not tensor.requires_grad))
        return tensors

    @staticmethod
    def backward(ctx: Any, *gradients: Any) -> Any:
        return None, *ctx.on_gradients(gradients)


def _tapped(values: tuple[Any, ...], on_gradients: Hook) -> tuple[Any, ...] | None:
    """`values` behind one node, which hands `on_gradients` an item for each; None if no need."""
    places = [i for i, v in enumerate(values) if isinstance(v, Tensor) and v.requires_grad]
    if not places or not _C.is_grad_enabled():
        return None
    count = len(values)

    def relay(gradients: tuple[Any, ...]) -> list[Any]:
        known = dict(zip(places, gradients, strict=True))
        changed = on_gradients(tuple(known.get(place) for place in range(count)))
        return [changed[place] for place in places]

    aliases = BackwardHookFunction.apply(relay, *(values[place] for place in places))
    replaced = dict(zip(places, aliases, strict=True))
    items = [replaced.get(place, value) for place, value in enumerate(values)]
    return values._make(items) if hasattr(values, "_make") else tuple(items)


class _BackwardWatch:
    """Brackets one call with two nodes, so that backward passes one on the way in and one out."""

    def __init__(self, module: Any) -> None:
        self._module = module
        self._before = _hooks_of(module, "_backward_pre_hooks")
        self._after = _hooks_of(module, "_backward_hooks")
        self._grad_output: tuple[Any, ...] | None = None
        self._input_count = 0
        self._inputs_are_tapped = False

    def inputs(self, args: tuple[Any, ...]) -> tuple[Any, ...]:
        tapped = _tapped(args, self._leave) if self._after else None
        self._input_count, self._inputs_are_tapped = len(args), tapped is not None
        return tapped or args

    def outputs(self, result: Any) -> Any:
        if not self._before and not self._after:
            return result
        if not isinstance(result, (Tensor, tuple)):
            warnings.warn(
                f"backward hooks need a tensor or a tuple, and {type(self._module).__name__} "
                f"returned a {type(result).__name__}, so they will not run",
                stacklevel=4,
            )
        tapped = _tapped(_as_tuple(result), self._enter)
        if tapped is None:
            return result
        return tapped if isinstance(result, tuple) else tapped[0]

    def _through(self, hooks: list[Hook], gradients: Any, *others: Any) -> Any:
        for hook in hooks:
            replacement = hook(self._module, gradients, *others)
            if replacement is not None and len(replacement) != len(gradients):
                raise RuntimeError(
                    f"a backward hook was given {len(gradients)} gradients "
                    f"and returned {len(replacement)}"
                )
            gradients = gradients if replacement is None else tuple(replacement)
        return gradients

    def _enter(self, grad_output: tuple[Any, ...]) -> Any:
        self._grad_output = grad_output = self._through(self._before, grad_output)
        if not self._inputs_are_tapped:
            self._leave((None,) * self._input_count)
        return grad_output

    def _leave(self, grad_input: tuple[Any, ...]) -> Any:
        grad_output, self._grad_output = self._grad_output, None
        # A second derivative can reach the inputs without passing the outputs.
        if grad_output is None:
            return grad_input
        return self._through(self._after, grad_input, grad_output)
