"""What a transform is, and how transforms are inverted and chained."""

import copy
import math
from collections.abc import Sequence
from typing import Any

import tensorglass as torch
from tensorglass import Size, Tensor
from tensorglass.distributions import constraints
from tensorglass.distributions.utils import _sum_rightmost


class Transform:
    """A subclass defines `domain`, `codomain`, `_call`, `_inverse` and `log_abs_det_jacobian`.

    With a `cache_size` of 1 it remembers its last argument and result. The inverse of that very
    result is then exact, even where the function has rounded it to a limit, as tanh does to 1.
    """

    bijective: Any = False
    domain: Any
    codomain: Any
    _cache_size = 0
    _cached_x_y: tuple[Any, Any]

    def __init__(self, cache_size: int = 0) -> None:
        if cache_size not in (0, 1):
            raise ValueError(f"{type(self).__name__}: cache_size is 0 or 1, not {cache_size}")
        self._cache_size = cache_size
        if cache_size:
            self._cached_x_y = None, None

    def __call__(self, x: Tensor) -> Tensor:
        if self._cache_size and x is self._cached_x_y[0]:
            return self._cached_x_y[1]
        return self.__remember(x, self._call(x))[1]

    def _inv_call(self, y: Tensor) -> Tensor:
        if self._cache_size and y is self._cached_x_y[1]:
            return self._cached_x_y[0]
        return self.__remember(self._inverse(y), y)[0]

    def __remember(self, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        if self._cache_size:
            self._cached_x_y = x, y
        return x, y

    def _call(self, x: Tensor) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} defines no _call()")

    def _inverse(self, y: Tensor) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} defines no _inverse()")

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        """The logarithm of the factor by which it stretches volumes at `x`, whose result is `y`."""
        raise NotImplementedError(f"{type(self).__name__} has no log_abs_det_jacobian")

    @property
    def inv(self) -> "Transform":
        """The inverse, which shares this one's cache."""
        return _InverseTransform(self)

    @property
    def sign(self) -> Any:
        """1 where it rises, and -1 where it falls."""
        raise NotImplementedError(f"{type(self).__name__} has no sign")

    @property
    def event_dim(self) -> int:
        """The number of dimensions that it treats together."""
        if self.domain.event_dim != self.codomain.event_dim:
            raise ValueError(f"{self} changes event_dim; ask its domain or its codomain")
        return int(self.domain.event_dim)

    def with_cache(self, cache_size: int = 1) -> "Transform":
        """The same function with another size of cache."""
        twin = copy.copy(self)
        vars(twin).pop("_cached_x_y", None)
        Transform.__init__(twin, cache_size)
        return twin

    def forward_shape(self, shape: Sequence[int]) -> Size:
        """The sizes of the result, given those of the argument."""
        return Size(shape)

    def inverse_shape(self, shape: Sequence[int]) -> Size:
        """The sizes of the argument, given those of the result."""
        return Size(shape)

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


class _ByValue(Transform):
    """One of ours: two are equal if their classes and their public attributes are."""

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and all(
            bool(torch.as_tensor(value == vars(other)[name]).all())
            for name, value in vars(self).items()
            if not name.startswith("_")
        )

    def __hash__(self) -> int:
        return hash(type(self))


class _InverseTransform(_ByValue):
    domain = property(lambda self: self._inv.codomain)
    codomain = property(lambda self: self._inv.domain)
    bijective = property(lambda self: self._inv.bijective)
    sign: Any = property(lambda self: self._inv.sign)
    inv: Any = property(lambda self: self._inv)

    def __init__(self, original: Transform) -> None:
        self._inv = original

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _InverseTransform) and self._inv == other._inv

    __hash__ = _ByValue.__hash__

    def __call__(self, x: Tensor) -> Tensor:
        return self._inv._inv_call(x)

    def _inv_call(self, y: Tensor) -> Tensor:
        return self._inv(y)

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Any:
        return -self._inv.log_abs_det_jacobian(y, x)

    def with_cache(self, cache_size: int = 1) -> Transform:
        return self._inv.with_cache(cache_size).inv

    def forward_shape(self, shape: Sequence[int]) -> Size:
        return self._inv.inverse_shape(shape)

    def inverse_shape(self, shape: Sequence[int]) -> Size:
        return self._inv.forward_shape(shape)

    def __repr__(self) -> str:
        return f"_InverseTransform({self._inv})"


def _widened(each: Any, event_dim: int) -> Any:
    more = event_dim - each.event_dim
    return constraints.independent(each, more) if more > 0 else each


class ComposeTransform(_ByValue):
    """Several functions, applied in order."""

    def __init__(self, parts: list[Transform], cache_size: int = 0) -> None:
        super().__init__()
        self.parts = [part.with_cache(cache_size) for part in parts] if cache_size else parts

    def __event_dims(self) -> list[int]:
        """The fewest dimensions that an event can have, before each part and after the last."""
        dims, least = [0], 0
        for part in self.parts:
            least = max(least, part.domain.event_dim - dims[-1])
            dims.append(dims[-1] + part.codomain.event_dim - part.domain.event_dim)
        return [least + dim for dim in dims]

    @property
    def domain(self) -> Any:
        first = self.parts[0].domain if self.parts else constraints.real
        return _widened(first, self.__event_dims()[0])

    @property
    def codomain(self) -> Any:
        last = self.parts[-1].codomain if self.parts else constraints.real
        return _widened(last, self.__event_dims()[-1])

    bijective = property(lambda self: all(part.bijective for part in self.parts))
    sign: Any = property(lambda self: math.prod(part.sign for part in self.parts))
    inv: Any = property(lambda self: ComposeTransform([part.inv for part in self.parts[::-1]]))

    def _call(self, x: Tensor) -> Tensor:
        for part in self.parts:
            x = part(x)
        return x

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        total = None
        for index, (part, dims) in enumerate(zip(self.parts, self.__event_dims(), strict=False), 1):
            result = y if index == len(self.parts) else part(x)
            own = _sum_rightmost(part.log_abs_det_jacobian(x, result), dims - part.domain.event_dim)
            total, x = own if total is None else total + own, result
        return torch.zeros_like(x) if total is None else total

    def with_cache(self, cache_size: int = 1) -> Transform:
        return ComposeTransform([part.with_cache(cache_size) for part in self.parts])

    def forward_shape(self, shape: Sequence[int]) -> Size:
        for part in self.parts:
            shape = part.forward_shape(shape)
        return Size(shape)

    def inverse_shape(self, shape: Sequence[int]) -> Any:
        return self.inv.forward_shape(shape)


identity_transform = ComposeTransform([])


class IndependentTransform(_ByValue):
    """Another function, whose stretch is summed over some more dimensions."""

    def __init__(
        self, base_transform: Transform, reinterpreted_batch_ndims: int, cache_size: int = 0
    ) -> None:
        super().__init__()
        self.base_transform = (
            base_transform.with_cache(cache_size) if cache_size else base_transform
        )
        self.reinterpreted_batch_ndims = reinterpreted_batch_ndims

    def __joined(self, each: Any) -> Any:
        return _widened(each, each.event_dim + self.reinterpreted_batch_ndims)

    domain = property(lambda self: self.__joined(self.base_transform.domain))
    codomain = property(lambda self: self.__joined(self.base_transform.codomain))
    bijective = property(lambda self: self.base_transform.bijective)
    sign: Any = property(lambda self: self.base_transform.sign)

    def _call(self, x: Tensor) -> Tensor:
        return self.base_transform(x)

    def _inverse(self, y: Tensor) -> Tensor:
        return self.base_transform.inv(y)

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        each = self.base_transform.log_abs_det_jacobian(x, y)
        return _sum_rightmost(each, self.reinterpreted_batch_ndims)

    def with_cache(self, cache_size: int = 1) -> Transform:
        cached = self.base_transform.with_cache(cache_size)
        return IndependentTransform(cached, self.reinterpreted_batch_ndims)

    def forward_shape(self, shape: Sequence[int]) -> Size:
        return self.base_transform.forward_shape(shape)

    def inverse_shape(self, shape: Sequence[int]) -> Size:
        return self.base_transform.inverse_shape(shape)
