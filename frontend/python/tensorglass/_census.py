"""Lists the program's tensors and what each is for, when memory has run out with no trace on."""

import gc
from collections.abc import Iterator

from tensorglass._explain import clean
from tensorglass._tensor import Tensor
from tensorglass.nn.modules.module import Module
from tensorglass.optim.optimizer import Optimizer

# As `Role` numbers them, in glass/impl/History.h.
_PARAMETER, _GRADIENT, _OPTIMIZER_STATE, _ACTIVATION, _TEMPORARY, _OTHER = range(6)


def _weights(modules: list[Module]) -> Iterator[tuple[Tensor, str]]:
    """Each parameter and buffer, with its module's path as a trace would give it."""
    # A module that is still being built may lack anything, so only its `__dict__` is trusted.
    children = {id(module): vars(module).get("_modules", {}) for module in modules}
    inner = {id(child) for named in children.values() for child in named.values()}
    pending = [(m, type(m).__name__) for m in reversed(modules) if id(m) not in inner]
    while pending:
        module, path = pending.pop()
        if (named := children.pop(id(module), None)) is None:
            continue
        for kind in ("_parameters", "_buffers"):
            held = vars(module).get(kind, {}).values()
            yield from ((tensor, clean(path)) for tensor in held if isinstance(tensor, Tensor))
        pending += [(child, f"{path}.{name}") for name, child in reversed(list(named.items()))]


def live_tensors() -> list[tuple[Tensor, int, str]]:
    """Each tensor with its role and its module. A tensor's first row is the one that counts."""
    objects = gc.get_objects()
    # `isinstance` would ask each object for its `__class__`, which runs the code of a proxy.
    modules = [each for each in objects if issubclass(type(each), Module)]
    optimizers = [each for each in objects if issubclass(type(each), Optimizer)]
    tensors = [each for each in objects if issubclass(type(each), Tensor)]

    weights = list(_weights(modules))
    rows = [(tensor, _PARAMETER, path) for tensor, path in weights]
    for tensor, path in weights:
        if tensor.is_leaf and tensor.grad is not None:
            rows.append((tensor.grad, _GRADIENT, path))
    paths = {id(tensor): path for tensor, path in reversed(weights)}
    for optimizer in optimizers:
        for parameter, state in vars(optimizer).get("state", {}).items():
            held = state.values() if isinstance(state, dict) else [state]
            path = paths.get(id(parameter), "")
            rows += [(each, _OPTIMIZER_STATE, path) for each in held if isinstance(each, Tensor)]
    return rows + [(tensor, _OTHER, "") for tensor in tensors]
