"""Runs a program, a list of statements, and notes all that can be seen of its tensors.

Run as a script with the name of a library, it answers each program on its input with those notes.
"""

import importlib
import json
import re
import sys
import warnings

LOOK = "look()"  # Looking at a view brings its history up to date, so programs say when to.


def is_backward(statement):
    return "backward(" in statement or "autograd.grad(" in statement


def _attempt(read):
    try:
        return read()
    except Exception as error:
        return type(error).__name__


def _numbers(tensor):
    # Adding zero makes -0.0 into 0.0. The sign of a sum of zeros depends on its order.
    return [x + 0.0 for x in tensor.detach().double().reshape(-1).tolist()]


def _history(tensor):
    node = tensor.grad_fn
    if node is None or (node.name() == "CloneBackward0"):  # It may be that of plain().
        return node and node.name()
    return [node.name(), *(edge and edge.name() for edge, _ in node.next_functions)]


def _root(view):
    """Here, unlike in PyTorch, a base may be a view that has been made a leaf."""
    return _root(view._base) if view._is_view() else view


def _layout(tensor):
    # The stride of an axis of one element is never used, nor any stride of an empty tensor.
    steps = zip(tensor.shape, tensor.stride(), strict=True)
    return [stride if size > 1 and tensor.numel() else None for size, stride in steps]


class Machine:
    """The variables of one run. Tensors are called t0, t1 and so on."""

    def __init__(self, torch):
        self._torch = torch
        self._seen_by_hooks = {}
        self.names = {
            "torch": torch,
            "look": lambda: None,
            "make": self._make,
            "hook": self._hook,
            "plain": self._plain,
        }

    def _make(self, sizes, dtype="float64"):
        """Small whole numbers, whose sums and products are exact in any order."""
        torch = self._torch
        count = torch.Size(sizes).numel()
        numbers = torch.tensor([(3 * i + count) % 5 - 1 for i in range(count)], dtype=torch.int64)
        return numbers.view(sizes).to(getattr(torch, dtype), copy=True)

    def _plain(self, gradient):
        """A copy, since the calls that make a gradient, and so its strides, are not promised."""
        return (
            None
            if gradient is None
            else gradient.clone(memory_format=self._torch.contiguous_format)
        )

    def _hook(self, name, factor=None):
        def note(gradient):
            if gradient is None:
                return None
            self._seen_by_hooks.setdefault(name, []).extend(_numbers(gradient))
            return factor and gradient * factor

        return note

    def tensors(self):
        return {
            name: value
            for name, value in self.names.items()
            if re.fullmatch(r"t\d+", name) and value is not None
        }

    def execute(self, statement):
        """The name of the error that the statement raises, or None."""
        with warnings.catch_warnings(), self._torch.enable_grad():
            warnings.simplefilter("ignore")
            return _attempt(lambda: exec(statement, self.names))

    def look(self):
        """A flat dict of facts."""
        facts = {f"hook {name}": list(seen) for name, seen in self._seen_by_hooks.items()}
        tensors = self.tensors()
        storages, held = {}, []
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            for name, tensor in tensors.items():
                for label, t in ((name, tensor), (f"{name}.grad", tensor.grad)):
                    if t is None:
                        continue
                    held.append(t.untyped_storage())
                    facts[f"{label} storage"] = storages.setdefault(held[-1]._cdata, label)
                    facts[f"{label} sizes"] = [*t.shape, str(t.dtype)]
                    facts[f"{label} values"] = _attempt(lambda t=t: _numbers(t))
                    facts[f"{label} strides"] = _layout(t)
                    facts[f"{label} requires_grad"] = t.requires_grad
                facts[f"{name} offset"] = tensor.storage_offset() if tensor.numel() else None
                facts[f"{name} version"] = tensor._version
                facts[f"{name} base"] = tensor._is_view() and [
                    other for other, t in tensors.items() if t is _root(tensor)
                ]
                facts[f"{name} grad_fn"] = _attempt(lambda t=tensor: _history(t))
                facts[f"{name} is_leaf"] = _attempt(lambda t=tensor: t.is_leaf)
                facts[f"{name} retains_grad"] = tensor.retains_grad and tensor.requires_grad
        return facts


def run(torch, program):
    """A dict of facts for each statement that was reached."""
    machine = Machine(torch)
    notes = []
    for statement in program:
        error = machine.execute(statement)
        notes.append(machine.look() if statement == LOOK else {"error": error})
        if error and is_backward(statement):
            break  # How far a failed pass got is not promised.
    return notes


if __name__ == "__main__":
    library = importlib.import_module(sys.argv[1])
    for line in sys.stdin:
        print(json.dumps(run(library, json.loads(line))), flush=True)
