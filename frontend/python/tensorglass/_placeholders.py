"""Names that libraries need to be there, from parts of PyTorch that TensorGlass lacks.

Each name here is one of four kinds, and none pretends:

- a *hint* tells a compiler something, so it returns its argument;
- a *question* asks whether such a thing is there or running, and the answer is no;
- a *class* can be named in an annotation, `isinstance` or a list of bases, and has no instances;
- a *refused* function raises NotImplementedError.
"""

import contextlib
import functools
import inspect
import typing
from collections.abc import Callable
from typing import Any, NoReturn

_HINTS = {
    "torch.jit": "export ignore unused interface script_if_tracing _script_if_tracing _overload"
    " _overload_method",
    "torch.compiler": "allow_in_graph assume_constant_result nested_compile_region nonstrict_trace",
    "torch._dynamo": "allow_in_graph assume_constant_result disallow_in_graph forbid_in_graph",
}
# These hints are statements, and return nothing.
_STATEMENTS = {
    "torch.compiler": "cudagraph_mark_step_begin",
    "torch.onnx": "register_custom_op_symbolic",
    "torch._dynamo": "mark_dynamic mark_static mark_static_address maybe_mark_dynamic",
}
_QUESTIONS = {
    "torch.jit": "is_scripting is_tracing",
    "torch._dynamo.utils": "is_compile_supported",
    "torch.onnx": "is_in_onnx_export",
    "torch.distributed.rpc": "is_available",
    "torch.mtia": "is_available",
    "torch.backends.opt_einsum": "is_available",
}
_CLASSES = {
    "torch": "PyTorchFileReader ScriptModule ScriptFunction",
    "torch.jit": "ScriptModule ScriptFunction",
    "torch.autograd.profiler": "emit_nvtx",
    "torch.distributed.algorithms.ddp_comm_hooks.post_localSGD_hook": "PostLocalSGDState",
    "torch.distributed.fsdp": "FullyShardedDataParallel",
    "torch.distributed.tensor.placement_types": "_StridedShard",
    "torch.distributed._functional_collectives": "AsyncCollectiveTensor",
    "torch.distributed.optim": "ZeroRedundancyOptimizer",
    "torch.ao.quantization": "DeQuantStub QuantStub",
    "torch.utils.data.datapipes.iter.combinatorics": "ShufflerIterDataPipe",
}
_REFUSED = {
    "torch.jit": "freeze load save trace trace_module",
    "torch._custom_ops": "get_ctx",
    "torch._higher_order_ops.associative_scan": "associative_scan",
    "torch.onnx": "export",
    "torch.distributed._functional_collectives": "all_to_all_single_autograd wait_tensor",
    "torch.quantization": "quantize_dynamic",
    "torch.ao.quantization": "quantize_dynamic",
}


def _hint(*args: Any, **options: Any) -> Any:
    """Returns its argument. Given only options, it returns a decorator that does."""
    subject = args[0] if args else options.get("fn")
    return _hint if subject is None or isinstance(subject, bool) else subject


def _script(obj: Any, *args: Any, **kwargs: Any) -> Any:
    """A scripted function computes what the plain one does. A ScriptModule cannot be had."""
    return obj if inspect.isroutine(obj) or inspect.isclass(obj) else _refuse("torch.jit.script")


_OTHERS: dict[str, dict[str, Any]] = {
    "torch.jit": {
        "Final": typing.Final,
        "annotate": lambda the_type, the_value: the_value,
        "script": _script,
    },
    "torch.jit.annotations": {
        **{name: getattr(typing, name) for name in ("Any", "Dict", "List", "Optional", "Tuple")},
        **{f"BroadcastingList{n}": list for n in (1, 2, 3)},
    },
    "torch.onnx.symbolic_helper": {"parse_args": lambda *kinds: _hint},
    "torch.onnx.symbolic_opset11": {},
    "torch._dynamo._trace_wrapped_higher_order_op": {
        "TransformGetItemToIndex": contextlib.nullcontext
    },
}


def _refuse(name: str, /, *args: Any, **kwargs: Any) -> NoReturn:
    raise NotImplementedError(f"TensorGlass lacks {name}")


@functools.cache
def _class_named(name: str) -> type:
    return type(
        name, (), {"__new__": lambda *args, **kwargs: _refuse(name), "__module__": __name__}
    )


def has_module(module: str) -> bool:
    """Whether PyTorch's module of this name, or one inside it, has a placeholder."""
    tables = (_HINTS, _STATEMENTS, _QUESTIONS, _CLASSES, _REFUSED, _OTHERS)
    return any(f"{known}.".startswith(f"{module}.") for table in tables for known in table)


@functools.cache
def members(module: str) -> dict[str, Any]:
    """The placeholders in that module."""

    def function(name: str, body: Callable[..., Any]) -> Callable[..., Any]:
        made: Any = lambda *args, **kwargs: body(*args, **kwargs)  # noqa: E731
        made.__module__ = module.replace("torch", "tensorglass", 1)
        made.__name__ = made.__qualname__ = name
        return made  # type: ignore[no-any-return]

    makers: list[tuple[dict[str, str], Callable[[str], Any]]] = [
        (_HINTS, lambda name: function(name, _hint)),
        (_STATEMENTS, lambda name: function(name, lambda *args, **kwargs: None)),
        (_QUESTIONS, lambda name: function(name, lambda *args: False)),
        (_CLASSES, _class_named),
        (_REFUSED, lambda name: function(name, functools.partial(_refuse, f"{module}.{name}"))),
    ]
    found = {name: make(name) for table, make in makers for name in table.get(module, "").split()}
    return found | _OTHERS.get(module, {})


def is_refused(name: str) -> bool:
    """Whether PyTorch's name is a placeholder that raises whenever it is called."""
    module, _, last = name.rpartition(".")
    return last in _REFUSED.get(module, "").split()
