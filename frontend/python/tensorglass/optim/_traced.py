"""What an optimizer tells a trace: that it has stepped, and which tensors it keeps."""

from collections.abc import Callable, Iterator
from typing import Any

from tensorglass import _C


def _parameters(optimizer: Any) -> Iterator[Any]:
    for group in getattr(optimizer, "param_groups", ()):
        yield from group["params"]


def report_tensors(optimizer: Any) -> None:
    """Reports its parameters, their gradients and their state, if a trace wants them."""
    if _C._trace_wants_modules():
        state = getattr(optimizer, "state", {})
        for parameter in _parameters(optimizer):
            own = state.get(parameter)
            _C._trace_optimized(parameter, list(own.items()) if isinstance(own, dict) else [])


# [step]
def step(optimizer: Any, run: Callable[[], Any]) -> Any:
    """Returns `run()`, which is the whole of one call of the optimizer's `step`."""
    call = _C._trace_optimizer_begins(type(optimizer).__name__)
    try:
        loss = run()
        report_tensors(optimizer)
    except BaseException:
        _C._trace_optimizer_fails(call)
        raise
    if _C._trace_optimizer_returns(call, next(_parameters(optimizer), None)):
        report_tensors(optimizer)  # The next step may be the first that a trace keeps.
    return loss


# [step]
