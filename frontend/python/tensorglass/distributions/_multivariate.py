"""Normal distributions of vectors."""

from typing import Any

import tensorglass as torch
from tensorglass import Tensor, linalg
from tensorglass.distributions import constraints
from tensorglass.distributions._counts import one_of
from tensorglass.distributions._location_scale import LOG_TAU
from tensorglass.distributions.distribution import (
    Shape,
    _BuiltIn,
    _empty,
    _validated,
)
from tensorglass.distributions.utils import lazy_property

__all__ = ["MultivariateNormal"]


def squared_distance(normal: "MultivariateNormal", offset: Tensor) -> Any:
    """The squared length of each vector, in standard deviations."""
    # The vectors that share a factor become the columns of one system.
    sizes = torch.broadcast_shapes(offset.shape, normal._unbroadcasted_scale_tril.shape[:-1])
    shared = len(sizes) - normal._unbroadcasted_scale_tril.dim() + 1
    columns = offset.expand(sizes).unsqueeze(0).flatten(0, shared).movedim(0, -1)
    whitened = linalg.solve_triangular(normal._unbroadcasted_scale_tril, columns, upper=False)
    return whitened.square().sum(-2).movedim(-1, 0).reshape(sizes[:-1])


def log_volume(normal: "MultivariateNormal") -> Any:
    """Half the logarithm of the determinant of the covariance."""
    return normal._unbroadcasted_scale_tril.diagonal(0, -2, -1).log().sum(-1)


class MultivariateNormal(_BuiltIn):
    """`loc + L @ noise`. Give the factor `L`, the covariance `L @ L.T`, or the inverse of that."""

    arg_constraints = {
        "loc": constraints.real_vector,
        "covariance_matrix": constraints.positive_definite,
        "precision_matrix": constraints.positive_definite,
        "scale_tril": constraints.lower_cholesky,
    }
    support = constraints.real_vector
    has_rsample = True

    def __init__(
        self,
        loc: Tensor,
        covariance_matrix: Tensor | None = None,
        precision_matrix: Tensor | None = None,
        scale_tril: Tensor | None = None,
        validate_args: bool | None = None,
    ) -> None:
        forms = {"covariance_matrix": covariance_matrix, "precision_matrix": precision_matrix}
        ((name, matrix),) = one_of(self, **forms, scale_tril=scale_tril).items()
        if loc.dim() < 1 or matrix.dim() < 2:
            raise ValueError(
                f"MultivariateNormal: loc with sizes {list(loc.shape)} and {name} with sizes "
                f"{list(matrix.shape)} are not vectors and matrices"
            )
        batch = torch.broadcast_shapes(loc.shape[:-1], matrix.shape[:-2])
        self.loc = loc.expand((*batch, -1))
        vars(self)[name] = matrix.expand((*batch, -1, -1))
        super().__init__(batch, loc.shape[-1:], validate_args)
        # The factor is not broadcast, so that a matrix which the batch shares is handled once.
        if name == "precision_matrix":
            # Reversing both axes turns a factor of the precision into the inverse of ours.
            inverse = linalg.cholesky(matrix.flip(-2, -1)).flip(-2, -1).mT
            identity = torch.eye(matrix.size(-1)).to(matrix)
            matrix = linalg.solve_triangular(inverse, identity, upper=False)
        self._unbroadcasted_scale_tril = (
            linalg.cholesky(matrix) if name == "covariance_matrix" else matrix
        )

    def __for_each(self, matrix: Tensor) -> Any:
        return matrix.expand((*self._batch_shape, -1, -1))

    @lazy_property
    def scale_tril(self) -> Tensor:
        return self.__for_each(self._unbroadcasted_scale_tril)

    @lazy_property
    def covariance_matrix(self) -> Tensor:
        return self.__for_each(self._unbroadcasted_scale_tril @ self._unbroadcasted_scale_tril.mT)

    @lazy_property
    def precision_matrix(self) -> Tensor:
        return self.__for_each(torch.cholesky_inverse(self._unbroadcasted_scale_tril))

    @property
    def mean(self) -> Any:
        return self.loc

    mode = mean

    @property
    def variance(self) -> Any:
        return self._unbroadcasted_scale_tril.square().sum(-1).expand_as(self.loc)

    def rsample(self, sample_shape: Shape = ()) -> Any:
        noise = _empty(self, sample_shape, self.loc).normal_()
        return self.loc + (noise.unsqueeze(-2) @ self._unbroadcasted_scale_tril.mT).squeeze(-2)

    @_validated
    def log_prob(self, value: Tensor) -> Any:
        spread = squared_distance(self, value - self.loc) + self.loc.size(-1) * LOG_TAU
        return -spread / 2 - log_volume(self)

    def entropy(self) -> Any:
        each: Any = log_volume(self) + self.loc.size(-1) * (1 + LOG_TAU) / 2
        return each.expand(self._batch_shape)
