"""Tables of vectors."""

from typing import Any

from tensorglass._tensor import Tensor
from tensorglass.nn import functional as F
from tensorglass.nn import init
from tensorglass.nn.modules._layer import Device, DType, listed, new_parameter, settings
from tensorglass.nn.modules.module import Module
from tensorglass.nn.parameter import Parameter

__all__ = ["Embedding", "EmbeddingBag"]


class _Table(Module):
    """A weight with a row for each number. The row `padding_idx` starts as zeros."""

    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        padding_idx: int | None = None,
        max_norm: float | None = None,
        norm_type: float = 2.0,
        scale_grad_by_freq: bool = False,
        sparse: bool = False,
        _weight: Tensor | None = None,
        _freeze: bool = False,
        device: Device = None,
        dtype: DType = None,
    ) -> None:
        super().__init__()
        if padding_idx and not -num_embeddings <= padding_idx < num_embeddings:
            raise AssertionError(
                f"{type(self).__name__}: padding_idx {padding_idx} is not one of "
                f"{num_embeddings} rows"
            )
        self.num_embeddings, self.embedding_dim = num_embeddings, embedding_dim
        self.padding_idx = padding_idx % num_embeddings if padding_idx else padding_idx
        self.max_norm, self.norm_type = max_norm, norm_type
        self.scale_grad_by_freq, self.sparse = scale_grad_by_freq, sparse
        sizes = num_embeddings, embedding_dim
        if _weight is None:
            self.weight = new_parameter(sizes, device, dtype).requires_grad_(not _freeze)
            self.reset_parameters()
        elif _weight.shape == sizes:
            self.weight = Parameter(_weight, not _freeze)
        else:
            raise AssertionError(
                f"{type(self).__name__}: a weight with sizes {list(_weight.shape)} is not {sizes}"
            )

    def reset_parameters(self) -> None:
        """Draws the table afresh."""
        init.normal_(self.weight)
        if self.padding_idx is not None:
            self.weight.detach()[self.padding_idx] = 0


def _sizes_of(embeddings: Tensor) -> tuple[int, int]:
    if embeddings.dim() != 2:
        raise AssertionError(
            f"from_pretrained: expected a matrix, not sizes {list(embeddings.shape)}"
        )
    return embeddings.shape[0], embeddings.shape[1]


class Embedding(_Table):
    """Looks rows up by their numbers. The row `padding_idx` is not trained."""

    @classmethod
    def from_pretrained(
        cls,
        embeddings: Tensor,
        freeze: bool = True,
        padding_idx: int | None = None,
        max_norm: float | None = None,
        norm_type: float = 2.0,
        scale_grad_by_freq: bool = False,
        sparse: bool = False,
    ) -> "Embedding":
        """A table over the memory of a matrix."""
        rows, columns = _sizes_of(embeddings)
        options = padding_idx, max_norm, norm_type, scale_grad_by_freq, sparse
        return cls(rows, columns, *options, embeddings, freeze)

    def forward(self, input: Tensor) -> Tensor:
        options = self.max_norm, self.norm_type, self.scale_grad_by_freq, self.sparse
        return F.embedding(input, self.weight, self.padding_idx, *options)

    def extra_repr(self) -> str:
        return listed(
            self.num_embeddings,
            self.embedding_dim,
            settings(self, padding_idx=None, max_norm=None, norm_type=2),
            settings(self, scale_grad_by_freq=False, sparse=False),
        )


class EmbeddingBag(_Table):
    """The "sum", "mean" or "max" of the rows in each bag. It leaves the row `padding_idx` out."""

    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        max_norm: float | None = None,
        norm_type: float = 2.0,
        scale_grad_by_freq: bool = False,
        mode: str = "mean",
        sparse: bool = False,
        _weight: Tensor | None = None,
        include_last_offset: bool = False,
        padding_idx: int | None = None,
        device: Device = None,
        dtype: DType = None,
    ) -> None:
        options = padding_idx, max_norm, norm_type, scale_grad_by_freq, sparse
        super().__init__(num_embeddings, embedding_dim, *options, _weight, False, device, dtype)
        self.mode, self.include_last_offset = mode, include_last_offset

    @classmethod
    def from_pretrained(
        cls, embeddings: Tensor, freeze: bool = True, *args: Any, **kwargs: Any
    ) -> Any:
        """A table over the memory of a matrix. The other arguments are the constructor's."""
        rest = dict(zip(("include_last_offset", "padding_idx"), args[5:], strict=False))
        table: Any = cls
        return table(
            *_sizes_of(embeddings), *args[:5], _weight=embeddings, **rest, **kwargs
        ).requires_grad_(not freeze)

    def forward(
        self, input: Tensor, offsets: Tensor | None = None, per_sample_weights: Tensor | None = None
    ) -> Tensor:
        options = self.max_norm, self.norm_type, self.scale_grad_by_freq, self.mode, self.sparse
        bags = per_sample_weights, self.include_last_offset, self.padding_idx
        return F.embedding_bag(input, self.weight, offsets, *options, *bags)

    def extra_repr(self) -> str:
        return listed(
            self.num_embeddings,
            self.embedding_dim,
            settings(self, max_norm=None, norm_type=2, scale_grad_by_freq=False),
            f"mode={self.mode!r}",
            settings(self, padding_idx=None),
        )
