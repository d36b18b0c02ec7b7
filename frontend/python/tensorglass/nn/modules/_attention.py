"""Attention with several heads."""

from collections.abc import Sequence

from tensorglass._tensor import Tensor
from tensorglass.nn import functional as F
from tensorglass.nn import init
from tensorglass.nn.modules._layer import Device, DType, new_parameter
from tensorglass.nn.modules.linear import NonDynamicallyQuantizableLinear
from tensorglass.nn.modules.module import Module

__all__ = ["MultiheadAttention"]


class MultiheadAttention(Module):
    """Projects queries, keys and values, lets each head attend, and projects the joined results.

    Inputs are [length, batch, features], or batch first, or have no batch. A mask is added to the
    scores; in a mask of bools, True forbids. The result is the output and the attention weights.
    """

    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dropout: float = 0.0,
        bias: bool = True,
        add_bias_kv: bool = False,
        add_zero_attn: bool = False,
        kdim: int | None = None,
        vdim: int | None = None,
        batch_first: bool = False,
        device: Device = None,
        dtype: DType = None,
    ) -> None:
        super().__init__()
        if embed_dim <= 0 or num_heads <= 0 or embed_dim % num_heads != 0:
            error = AssertionError if min(embed_dim, num_heads) > 0 else ValueError
            raise error(f"MultiheadAttention: {embed_dim} features do not make {num_heads} heads")
        self.embed_dim, self.num_heads, self.head_dim = embed_dim, num_heads, embed_dim // num_heads
        self.kdim = embed_dim if kdim is None else kdim
        self.vdim = embed_dim if vdim is None else vdim
        self.dropout, self.add_zero_attn, self.batch_first = dropout, add_zero_attn, batch_first

        def add(name: str, sizes: Sequence[int], wanted: bool) -> None:
            self.register_parameter(name, new_parameter(sizes, device, dtype, wanted))

        # If all three inputs are equally wide, their projections are one matrix.
        self._qkv_same_embed_dim = joint = self.kdim == self.vdim == embed_dim
        add("in_proj_weight", (3 * embed_dim, embed_dim), joint)
        for letter, width in zip("qkv", (embed_dim, self.kdim, self.vdim), strict=True):
            add(f"{letter}_proj_weight", (embed_dim, width), not joint)
        add("in_proj_bias", (3 * embed_dim,), bias)
        add("bias_k", (1, 1, embed_dim), add_bias_kv)
        add("bias_v", (1, 1, embed_dim), add_bias_kv)
        self.out_proj = NonDynamicallyQuantizableLinear(embed_dim, embed_dim, bias, device, dtype)
        self._reset_parameters()

    def _reset_parameters(self) -> None:
        weights = self.in_proj_weight, self.q_proj_weight, self.k_proj_weight, self.v_proj_weight
        for fill, tensors in [
            (init.xavier_uniform_, weights),
            (init.zeros_, (self.in_proj_bias, self.out_proj.bias)),
            (init.xavier_normal_, (self.bias_k, self.bias_v)),
        ]:
            for tensor in tensors:
                if tensor is not None:
                    fill(tensor)

    def forward(
        self,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        key_padding_mask: Tensor | None = None,
        need_weights: bool = True,
        attn_mask: Tensor | None = None,
        average_attn_weights: bool = True,
        is_causal: bool = False,
    ) -> tuple[Tensor, Tensor | None]:
        inputs = [query, key, value]
        if swaps := self.batch_first and query.dim() == 3:
            # Inputs that are one tensor stay one, so that they are projected in one product.
            distinct = {id(tensor): tensor for tensor in inputs}
            swapped = {which: tensor.transpose(1, 0) for which, tensor in distinct.items()}
            inputs = [swapped[id(tensor)] for tensor in inputs]
        way_in = self.in_proj_weight, self.in_proj_bias
        extra_keys = self.bias_k, self.bias_v, self.add_zero_attn
        way_out = self.out_proj.weight, self.out_proj.bias
        layer = self.embed_dim, self.num_heads, *way_in, *extra_keys, self.dropout, *way_out
        request = key_padding_mask, need_weights, attn_mask
        apart = (
            not self._qkv_same_embed_dim,
            self.q_proj_weight,
            self.k_proj_weight,
            self.v_proj_weight,
        )
        output, weights = F.multi_head_attention_forward(
            *inputs,
            *layer,
            self.training,
            *request,
            *apart,
            average_attn_weights=average_attn_weights,
            is_causal=is_causal,
        )
        return output.transpose(1, 0) if swaps else output, weights


# Pickles of whole models name it by PyTorch's path.
MultiheadAttention.__module__ = "tensorglass.nn.modules.activation"
