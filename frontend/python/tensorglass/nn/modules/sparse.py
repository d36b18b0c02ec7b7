"""Tables of vectors."""

from tensorglass._tensor import Tensor
from tensorglass.nn import functional as F
from tensorglass.nn import init
from tensorglass.nn.modules._layer import Device, DType, listed, new_parameter, settings
from tensorglass.nn.modules.module import Module
from tensorglass.nn.parameter import Parameter

__all__ = ["Embedding"]


class Embedding(Module):
    """Looks rows up by their numbers. The row `padding_idx` starts as zeros, and is not trained."""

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
                f"Embedding: padding_idx {padding_idx} is not one of {num_embeddings} rows"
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
                f"Embedding: a weight with sizes {list(_weight.shape)} is not {sizes}"
            )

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
        if embeddings.dim() != 2:
            raise AssertionError(
                f"Embedding: expected a matrix, not sizes {list(embeddings.shape)}"
            )
        rows, columns = embeddings.shape
        options = padding_idx, max_norm, norm_type, scale_grad_by_freq, sparse
        return cls(rows, columns, *options, embeddings, freeze)

    def reset_parameters(self) -> None:
        """Draws the table afresh."""
        init.normal_(self.weight)
        if self.padding_idx is not None:
            self.weight.detach()[self.padding_idx] = 0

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
