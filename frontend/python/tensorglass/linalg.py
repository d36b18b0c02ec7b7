"""`torch.linalg`, as far as TensorGlass has it."""

from typing import Any

from tensorglass import _C, _missing

LinAlgError = _C.LinAlgError
globals().update(
    {
        name.removeprefix("linalg_"): value
        for name, value in vars(_C._linalg).items()
        if name.startswith("linalg_")
    }
)


def vander(x: Any, *, N: int | None = None) -> Any:
    """The powers 0 to `N - 1` of each element, along a new last dimension."""
    x = _C._functions.atleast_1d(x)
    count = x.size(-1) if N is None else N
    if count < 2:
        raise RuntimeError(f"linalg.vander: N should be at least 2, not {count}")
    return _C._functions.stack([x**power for power in range(count)], -1)


def __getattr__(name: str) -> Any:
    return _missing.submodule_or_error(__name__, name)
