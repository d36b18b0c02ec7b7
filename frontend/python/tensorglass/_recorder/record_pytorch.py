"""Records a run of real PyTorch as a TensorGlass trace, to compare it with another run.

This file needs only `torch` and NumPy. `python -m tensorglass --recorder` prints it.

    python record_pytorch.py --steps 1-2 pytorch.json train.py ARGUMENTS

    with record_pytorch.Recorder("pytorch.json"):
        model(x).sum().backward()

A dispatch mode sees each operator below autograd, backward included. Hooks add the modules and the
optimizer's steps. The file has the operators and their values, and nothing on memory or time.
"""

# mypy: disable-error-code="import-not-found"

import argparse
import contextlib
import itertools
import json
import math
import os
import runpy
import sys
import time
import weakref
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch.optim import optimizer as optimizers
from torch.utils._python_dispatch import TorchDispatchMode

_Json = dict[str, Any]
_SMALL = 64  # A tensor of at most this many elements is recorded whole.
_CHUNK = 1 << 22
_MOST_EVENTS = 200_000
_TORCH_FOLDER = os.path.dirname(torch.__file__) + os.sep
_DTYPES = {
    "float16": "Half",
    "bfloat16": "BFloat16",
    "float32": "Float",
    "float64": "Double",
    "complex32": "ComplexHalf",
    "complex64": "ComplexFloat",
    "complex128": "ComplexDouble",
    "uint8": "Byte",
    "int8": "Char",
    "int16": "Short",
    "int32": "Int",
    "int64": "Long",
}


def _dtype_name(dtype: Any) -> str:
    name = str(dtype).rpartition(".")[2]
    return _DTYPES.get(name, name.capitalize().replace("Uint", "UInt"))


def _plain(number: Any) -> Any:
    """JSON has no NaN and no infinity."""
    return str(number) if isinstance(number, float) and not math.isfinite(number) else number


def _measure(tensor: Any) -> _Json:
    """The `stats` of a tensor, and if it is small its `values`, as the trace format has them."""
    flat = tensor.detach().resolve_conj().resolve_neg().cpu().flatten().clone()
    stats: _Json = {"crc": zlib.crc32(flat.view(torch.uint8).numpy())}
    flat = torch.view_as_real(flat).flatten() if flat.is_complex() else flat
    sums = np.zeros(4)
    counts = np.zeros(3, dtype=np.int64)
    least, most = math.inf, -math.inf
    for start in range(0, flat.numel(), _CHUNK):
        numbers = flat[start : start + _CHUNK].double().numpy()
        counts += [np.sum(is_odd(numbers)) for is_odd in (np.isnan, np.isposinf, np.isneginf)]
        is_finite = np.isfinite(numbers)
        index = np.arange(start, start + len(numbers), dtype=np.uint64)[is_finite]
        signs = 1.0 - 2.0 * ((index * np.uint64(2654435761) >> np.uint64(31)) & np.uint64(1))
        finite = numbers[is_finite]
        with np.errstate(over="ignore", invalid="ignore"):
            sums += [len(finite), finite.sum(), np.square(finite).sum(), (signs * finite).sum()]
        least, most = finite.min(initial=least), finite.max(initial=most)
    stats |= {key: int(n) for key, n in zip(("nan", "inf", "neg_inf"), counts, strict=True) if n}
    if sums[0] > 0:
        figures = {"min": least, "max": most, "mean": sums[1] / sums[0]}
        figures |= {"norm": math.sqrt(sums[2]), "probe": sums[3]}
        stats |= {key: _plain(float(figure)) for key, figure in figures.items()}
    if tensor.numel() > _SMALL:
        return {"stats": stats}
    return {"stats": stats, "values": [_plain(number) for number in flat.double().tolist()]}


def _tensors_in(value: Any) -> Iterator[Any]:
    if isinstance(value, torch.Tensor):
        yield value
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _tensors_in(item)


def _short_path(path: str) -> str:
    """A path as a trace shows it: with no home folder."""
    _, mark, rest = path.rpartition("site-packages" + os.sep)
    if mark:
        return mark + rest
    return path.removeprefix(os.getcwd() + os.sep).replace(os.path.expanduser("~/"), "~/", 1)


class Recorder(TorchDispatchMode):  # type: ignore[misc]
    """Records the steps from `first` to `last`, and writes them to `path` when its `with` ends.

    A step ends when an optimizer's `step()` returns. Steps count from 1.
    """

    def __init__(self, path: str | os.PathLike[str], first: int = 1, last: int | None = None):
        super().__init__()
        if first < 1 or (last is not None and last < first):
            raise ValueError(f"there are no steps from {first} to {last}")
        self._path, self._first, self._last = os.path.abspath(path), first, last or math.inf
        self._step = 1
        self._rows: list[_Json] = []
        self._dropped = 0
        self._start_ns = time.perf_counter_ns()
        self._sites: dict[tuple[str, int, str], int] = {}
        self._numbers = itertools.count(1)
        self._storages: weakref.WeakKeyDictionary[Any, int] = weakref.WeakKeyDictionary()
        self._paths: dict[int, str] = {}  # By the `id` of a module of the tree that is running.
        self._described: set[int] = set()  # The trees whose parameters this step has named.
        self._modules: list[str] = []
        self._names: dict[int, str] = {}  # The path of each parameter and buffer, by its `id`.
        self._origins: dict[int, _Json] = {}  # Where each node was recorded, by sequence number.
        self._next_node = torch.autograd._get_sequence_nr()
        self._running: tuple[Any, _Json] | None = None  # A node or an optimizer, and its event.
        self._hooks = contextlib.ExitStack()

    def __enter__(self) -> "Recorder":
        with open(self._path, "a"):  # A path that cannot be written fails now, not after the run.
            pass
        module = torch.nn.modules.module
        for handle in (
            module.register_module_forward_pre_hook(self._enter_module),
            module.register_module_forward_hook(self._leave_module, always_call=True),
            optimizers.register_optimizer_step_pre_hook(self._enter_step),
            optimizers.register_optimizer_step_post_hook(self._leave_step),
        ):
            self._hooks.callback(handle.remove)
        super().__enter__()
        return self

    def __exit__(self, *exception: Any) -> None:
        super().__exit__(*exception)
        self._hooks.close()
        sites = [
            {"file": _short_path(f), "line": n, "function": name} for f, n, name in self._sites
        ]
        other = {"format": "tensorglass-trace", "version": 2, "pytorch": str(torch.__version__)}
        other |= {"program": os.path.basename(sys.argv[0]), "dropped": self._dropped}
        other |= {"layers": ["operator", "module", "values"], "sources": [], "sites": sites}
        thread = {"name": "thread_name", "ph": "M", "pid": 1, "tid": 0, "args": {"name": "PyTorch"}}
        with open(self._path, "w", encoding="utf-8") as file:
            json.dump({"traceEvents": [thread, *self._rows], "otherData": other}, file)
        dropped = f", and dropped {self._dropped} more" if self._dropped else ""
        print(f"Recorded {len(self._rows)} events in {self._path}{dropped}", file=sys.stderr)

    # Events

    def _is_awake(self) -> bool:
        return self._first <= self._step <= self._last

    def _now(self) -> float:
        return (time.perf_counter_ns() - self._start_ns) / 1000

    def _add(self, layer: str, kind: str, name: str, fields: _Json) -> _Json:
        args = {"kind": kind, "id": len(self._rows), "step": self._step, **fields}
        row = {"name": name, "cat": layer, "ph": "i", "ts": self._now(), "pid": 1, "tid": 0}
        self._rows.append(row | {"args": args})
        return self._rows[-1]

    def _extend(self, row: _Json) -> None:
        row |= {"ph": "X", "dur": self._now() - row["ts"]}

    def _here(self) -> _Json:
        """The module that is running, and the innermost line outside PyTorch."""
        place: _Json = {"module": self._modules[-1]} if self._modules else {}
        frame: Any = sys._getframe()
        while frame and frame.f_code.co_filename.startswith((_TORCH_FOLDER, __file__)):
            frame = frame.f_back
        if frame:
            site = (frame.f_code.co_filename, frame.f_lineno, frame.f_code.co_name)
            place["site"] = self._sites.setdefault(site, len(self._sites))
        return place

    def _describe(self, value: Any, measures: bool = True) -> Any:
        if isinstance(value, list | tuple):
            return [self._describe(item, measures) for item in value]
        if isinstance(value, torch.dtype):
            return _dtype_name(value)
        if not isinstance(value, torch.Tensor):
            return _plain(value) if isinstance(value, int | float | str | None) else str(value)

        shown: _Json = {"tensor": next(self._numbers), "storage": 0, "bytes": 0, "count": 1}
        shown |= {"dtype": _dtype_name(value.dtype), "sizes": list(value.shape), "strides": []}
        if value.device.type != "cpu":
            shown["device"] = str(value.device)
        is_plain = type(value) in (torch.Tensor, torch.nn.Parameter) and not value.is_quantized
        if not is_plain or value.layout != torch.strided or value.is_meta or value.is_nested:
            return shown
        storage = value.untyped_storage()
        number = self._storages.setdefault(storage, shown["tensor"])
        shown |= {"storage": number, "bytes": storage.nbytes(), "strides": list(value.stride())}
        shown["offset"] = value.storage_offset()
        if measures and value.numel() > 0:
            shown |= _measure(value)
        return shown

    # Modules and steps

    def _enter_module(self, module: Any, _inputs: Any) -> None:
        self._note_nodes()
        name = type(module).__name__
        if not self._modules and not (self._running and id(module) in self._paths):
            self._paths |= {id(inner): path for path, inner in module.named_modules(prefix=name)}
            if self._is_awake() and id(module) not in self._described:
                self._described.add(id(module))
                self._name_weights(module, name)
        is_known = id(module) in self._paths
        self._modules.append(self._paths[id(module)] if is_known else f"{self._modules[-1]}.{name}")

    def _leave_module(self, *_call: Any) -> None:
        self._note_nodes()
        del self._modules[-1:]

    def _name_weights(self, root: Any, name: str) -> None:
        named = {"parameter": root.named_parameters(name), "buffer": root.named_buffers(name)}
        for role, tensors in named.items():
            for path, tensor in tensors:
                self._names[id(tensor)] = path
                if not torch.nn.parameter.is_lazy(tensor):
                    self._add_role(tensor, tensor, {"role": role})

    def _add_role(self, tensor: Any, weight: Any, fields: _Json) -> None:
        path = self._names[id(weight)]
        fields |= {"target": self._describe(tensor, False), "module": path.rpartition(".")[0]}
        self._add("module", "role", path, fields)

    def _enter_step(self, optimizer: Any, *_call: Any) -> None:
        if not self._is_awake():
            return
        for weight, state in optimizer.state.items():
            if id(weight) in self._names and isinstance(state, dict):
                for key, tensor in state.items():
                    if isinstance(tensor, torch.Tensor):
                        self._add_role(tensor, weight, {"role": "optimizer_state", "key": str(key)})
        fields = {"phase": "optimizer", **self._here()}
        event = self._add("module", "optimizer", type(optimizer).__name__, fields)
        self._running = (optimizer, event)

    def _leave_step(self, *_call: Any) -> None:
        self._running = None
        self._step += 1
        self._described.clear()

    # Operators

    def _note_nodes(self) -> None:
        """Autograd records a node before the mode sees its operator."""
        first, self._next_node = self._next_node, torch.autograd._get_sequence_nr()
        if self._is_awake() and first < self._next_node:
            self._origins |= dict.fromkeys(range(first, self._next_node), self._here())

    def _scope(self) -> _Json | None:
        """The event of the node or the optimizer that is running, if one is."""
        node = torch._C._current_autograd_node()
        if node is not None and (self._running is None or self._running[0] is not node):
            place = self._origins.get(node._sequence_nr(), {})
            if (path := self._names.get(id(getattr(node, "variable", None)))) is not None:
                place = {"module": path.rpartition(".")[0]}
            fields = {"node": next(self._numbers), "grads": [], "phase": "backward", **place}
            self._running = (node, self._add("autograd", "node_run", node.name(), fields))
        elif node is None and self._running and self._running[1]["args"]["kind"] == "node_run":
            self._running = None
        return self._running[1] if self._running else None

    def __torch_dispatch__(
        self, func: Any, types: Any, args: tuple[Any, ...] = (), kwargs: _Json | None = None
    ) -> Any:
        kwargs = kwargs or {}
        self._note_nodes()
        if not self._is_awake() or func.is_view or func.namespace == "profiler":
            return func(*args, **kwargs)
        if len(self._rows) >= _MOST_EVENTS:
            self._dropped += 1
            return func(*args, **kwargs)

        schema = func._schema.arguments
        given = dict(zip((argument.name for argument in schema), args, strict=False))
        for argument in schema[len(args) :]:
            if argument.name in kwargs or not argument.kwarg_only:
                given[argument.name] = kwargs.get(argument.name, argument.default_value)
        fields: _Json = {"primitive": True, "positional": sum(not a.kwarg_only for a in schema)}
        fields["inputs"] = {name: self._describe(value) for name, value in given.items()}
        if (scope := self._scope()) is None:
            fields |= self._here()
        else:
            fields |= {
                key: scope["args"][key] for key in ("phase", "module") if key in scope["args"]
            }
            fields["parent"] = scope["args"]["id"]
            if self._modules:  # A checkpoint runs forward again.
                fields |= self._here()
        name = func._schema.name + f".{func._overloadname}".removesuffix(".default")
        row = self._add("operator", "op", name, fields)

        result = func(*args, **kwargs)

        results = list(result) if isinstance(result, tuple) else [] if result is None else [result]
        returned = {id(tensor) for tensor in _tensors_in(results)}
        targets = [given.get(a.name) for a in schema if a.alias_info and a.alias_info.is_write]
        row["args"]["outputs"] = self._describe(results, measures="empty" not in name)
        if written := [each for each in _tensors_in(targets) if id(each) not in returned]:
            row["args"]["written"] = self._describe(written)
        for event in (row, scope) if scope else (row,):
            self._extend(event)
        return result


def _steps(text: str) -> tuple[int, int | None]:
    first, dash, last = text.partition("-")
    return int(first), int(last) if last else None if dash else int(first)


def main() -> None:
    """Runs a script under a `Recorder`."""
    parser = argparse.ArgumentParser(description="Records a run of PyTorch for TensorGlass.")
    parser.add_argument("--steps", type=_steps, default=(1, None), help="such as 3, or 3-5")
    parser.add_argument("trace", help="the .json file to write")
    parser.add_argument("script")
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    args = parser.parse_args()
    if not args.trace.endswith(".json"):
        parser.error(f"the trace's name should end in .json, and {args.trace} does not")
    if not os.path.isfile(args.script):
        parser.error(f"there is no script {args.script}")
    sys.argv = [args.script, *args.arguments]
    sys.path[0] = os.path.dirname(os.path.abspath(args.script))
    with Recorder(args.trace, *args.steps):
        runpy.run_path(args.script, run_name="__main__")


if __name__ == "__main__":
    main()
