"""Comparing tensors in tests."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import tensorglass as torch
from tensorglass import Tensor, _missing

__all__ = ["assert_close"]

# The relative and the absolute tolerance. Other dtypes must be equal.
_TOLERANCES = {
    torch.float16: (1e-3, 1e-5),
    torch.bfloat16: (1.6e-2, 1e-5),
    torch.float32: (1.3e-6, 1e-5),
    torch.float64: (1e-7, 1e-7),
}


def assert_close(
    actual: Any,
    expected: Any,
    *,
    allow_subclasses: bool = True,
    rtol: float | None = None,
    atol: float | None = None,
    equal_nan: bool = False,
    check_device: bool = True,
    check_dtype: bool = True,
    check_layout: bool = True,
    check_stride: bool = False,
    msg: str | Callable[[str], str] | None = None,
) -> None:
    """Raises AssertionError unless `|actual - expected| <= atol + rtol * |expected|` everywhere.

    It compares tensors, arrays and numbers, and sequences and mappings of them. The tolerances
    depend on the dtype unless both are given.
    """
    if (rtol is None) != (atol is None):
        raise ValueError("assert_close: give both rtol and atol, or neither")
    facts = {"shape": True, "device": check_device, "dtype": check_dtype, "stride": check_stride}

    def problem_in(a: Any, b: Any, path: str) -> str | None:
        if (keys := _keys(a)) is not None and _keys(b) is not None:
            if keys != _keys(b) or isinstance(a, Mapping) != isinstance(b, Mapping):
                return f"actual{path} has {keys}, and expected{path} has {_keys(b)}"
            return next(
                filter(None, (problem_in(a[k], b[k], f"{path}[{k!r}]") for k in keys)), None
            )
        if a is None and b is None:
            return None
        are_numbers = isinstance(a, int | float) and isinstance(b, int | float)
        are_kin = type(a) is type(b) or (
            allow_subclasses and (isinstance(a, type(b)) or isinstance(b, type(a)))
        )
        if not (are_numbers or (are_kin and hasattr(a, "__array__"))):
            raise TypeError(f"assert_close cannot compare {type(a)} with {type(b)}")
        x, y = (
            torch.as_tensor(v, dtype=torch.float64 if isinstance(v, float) else None)
            for v in (a, b)
        )
        for fact in (name for name, is_checked in facts.items() if is_checked):
            mine, theirs = (t.stride() if fact == "stride" else getattr(t, fact) for t in (x, y))
            if mine != theirs:
                return f"actual{path} has the {fact} {mine}, and expected{path} has {theirs}"
        return _values_problem(x, y, rtol, atol, equal_nan, path)

    if problem := problem_in(actual, expected, ""):
        raise AssertionError(msg(problem) if callable(msg) else msg or problem)


def _keys(value: Any) -> Any:
    if isinstance(value, Mapping):
        return value.keys()
    return range(len(value)) if isinstance(value, Sequence) and not isinstance(value, str) else None


def _values_problem(
    x: Tensor, y: Tensor, rtol: Any, atol: Any, equal_nan: bool, path: str
) -> str | None:
    if x.is_meta or y.is_meta:
        return None
    if rtol is None:
        rtol, atol = map(max, *(_TOLERANCES.get(t.dtype, (0, 0)) for t in (x, y)))
    common = torch.promote_types(x.dtype, y.dtype)
    x, y = (t.detach().to("cpu", common) for t in (x, y))
    wrong = ~x.isclose(y, rtol, atol, equal_nan) if rtol or atol or equal_nan else x != y
    if not wrong.any():
        return None
    worst = (x.double() - y.double()).abs().masked_fill(~wrong, -1).argmax()
    place = tuple(map(int, torch.unravel_index(worst, x.shape)))
    return (
        f"{int(wrong.sum())} of {x.numel()} elements of actual{path} are not within "
        f"rtol={rtol} and atol={atol}; the worst is at {place}: "
        f"{x[place].item()} where {y[place].item()} was expected"
    )


def __getattr__(name: str) -> Any:
    return _missing.submodule_or_error(__name__, name)
