"""Summaries of data: distances, histograms and principal components."""

from typing import Any

from tensorglass import _C, return_types
from tensorglass._composed._forms import method, ops
from tensorglass._tensor import Tensor

__all__ = ["histogram", "pca_lowrank", "pdist", "svd_lowrank"]


def pdist(input: Tensor, p: float = 2) -> Any:
    """The distance between each row and each later one, by the norm of order `p`."""
    if input.dim() != 2 or p < 0:
        raise RuntimeError(
            f"pdist: expected a matrix and p >= 0, not sizes {list(input.shape)} and {p}"
        )
    first, second = ops.triu_indices(len(input), len(input), 1, device=input.device)
    return (input[first] - input[second]).norm(p, 1)


@method
def histogram(
    input: Tensor,
    bins: Any = 100,
    *,
    range: Any = None,
    weight: Tensor | None = None,
    density: bool = False,
) -> Any:
    """The count in each bin, and their edges. `bins` is those edges, or how many to make."""
    values, edges = input.detach().flatten(), bins
    if not isinstance(bins, Tensor):
        low, high = range or (map(float, values.aminmax()) if len(values) else (0, 1))
        if bins <= 0 or not 0 <= high - low < float("inf"):
            raise RuntimeError(f"histogram: cannot make {bins} bins from {low} to {high}")
        spare = 0.5 if low == high else 0
        edges = ops.linspace(
            low - spare, high + spare, bins + 1, dtype=input.dtype, device=input.device
        )
    if not input.is_floating_point() or (weight is not None and weight.shape != input.shape):
        raise RuntimeError("histogram: expected real numbers, and any weights with the same sizes")
    inside = (values >= edges[0]) & (values <= edges[-1])
    weights = ops.ones_like(values) if weight is None else weight.detach().flatten()
    places = ops.bucketize(values[inside], edges[1:-1], right=True)
    counts = values.new_zeros(len(edges) - 1).index_add_(0, places, weights[inside])
    counts = counts / (counts.sum() * edges.diff()) if density else counts
    return return_types._named_tuple("histogram", ("hist", "bin_edges"))((counts, edges))


def svd_lowrank(
    A: Tensor, q: int | None = 6, niter: int | None = 2, M: Tensor | None = None
) -> Any:
    """About the first `q` of U, S and V for `A - M`, by random projections (Halko and others)."""
    whole = A if M is None else A - M
    is_wide = whole.size(-2) < whole.size(-1)
    tall = whole.mT if is_wide else whole
    probes = ops.randn(tall.size(-1), 6 if q is None else q, dtype=A.dtype, device=A.device)
    basis = _C._linalg.linalg_qr(tall @ probes).Q
    for matrix in (tall.mT, tall) * (2 if niter is None else niter):
        basis = _C._linalg.linalg_qr(matrix @ basis).Q
    left, values, right = _C._linalg.linalg_svd(basis.mT @ tall, full_matrices=False)
    return (right.mT, values, basis @ left) if is_wide else (basis @ left, values, right.mT)


def pca_lowrank(A: Tensor, q: int | None = None, center: bool = True, niter: int = 2) -> Any:
    """`svd_lowrank` of samples in rows, less their mean. V holds the principal directions."""
    most = min(A.shape[-2:])
    if not 0 <= (q or 0) <= most or niter < 0:
        raise ValueError(
            f"pca_lowrank: q should be from 0 to {most} and niter a count, not {q} and {niter}"
        )
    return svd_lowrank(
        A, min(6, most) if q is None else q, niter, A.mean(-2, True) if center else None
    )
