"""Linear maps, convolution, attention, embeddings and padding."""

from collections.abc import Sequence

from tensorglass import _C
from tensorglass._constants import contiguous_format
from tensorglass._tensor import Tensor
from tensorglass.nn.functional._operators import PerAxis, functions, nn

__all__ = [
    "bilinear",
    "channel_shuffle",
    "conv1d",
    "conv2d",
    "conv_transpose1d",
    "conv_transpose2d",
    "embedding",
    "fold",
    "linear",
    "multi_head_attention_forward",
    "one_hot",
    "pad",
    "pixel_shuffle",
    "pixel_unshuffle",
    "scaled_dot_product_attention",
    "unfold",
]

bilinear = functions.bilinear
conv1d = functions.conv1d
conv2d = functions.conv2d
conv_transpose1d = functions.conv_transpose1d
conv_transpose2d = functions.conv_transpose2d
linear = nn.linear
multi_head_attention_forward = _C._nn._multi_head_attention_forward
one_hot = nn.one_hot
pixel_shuffle = functions.pixel_shuffle
pixel_unshuffle = functions.pixel_unshuffle
scaled_dot_product_attention = nn.scaled_dot_product_attention


def embedding(
    input: Tensor,
    weight: Tensor,
    padding_idx: int | None = None,
    max_norm: float | None = None,
    norm_type: float = 2.0,
    scale_grad_by_freq: bool = False,
    sparse: bool = False,
) -> Tensor:
    """The rows of `weight` that `input` names.

    The row `padding_idx` gets no gradient. With `max_norm`, the rows that are looked up are first
    scaled down to that norm, in `weight` itself.
    """
    if padding_idx is None:
        padding_idx = -1
    elif padding_idx != 0:
        rows = len(weight)
        if not -rows <= padding_idx < rows:
            raise AssertionError(f"embedding: padding_idx {padding_idx} is not one of {rows} rows")
        padding_idx %= rows
    if max_norm is not None:
        functions.embedding_renorm_(functions.detach(weight), input, max_norm, norm_type)
    return functions.embedding(weight, input, padding_idx, scale_grad_by_freq, sparse)


def pad(
    input: Tensor, pad: Sequence[int], mode: str = "constant", value: float | None = None
) -> Tensor:
    """Pads the start and the end of the last dimensions, the last first. A negative amount crops.

    `mode` is "constant", which pads with `value`, or "reflect", "replicate" or "circular".
    """
    return nn.pad(input, pad, mode, value)


def unfold(
    input: Tensor,
    kernel_size: PerAxis,
    dilation: PerAxis = 1,
    padding: PerAxis = 0,
    stride: PerAxis = 1,
) -> Tensor:
    """Lays each window of an image out as a column."""
    return nn.im2col(input, kernel_size, dilation, padding, stride)


def fold(
    input: Tensor,
    output_size: PerAxis,
    kernel_size: PerAxis,
    dilation: PerAxis = 1,
    padding: PerAxis = 0,
    stride: PerAxis = 1,
) -> Tensor:
    """Adds columns back into the windows that `unfold` would take them from."""
    return nn.col2im(input, output_size, kernel_size, dilation, padding, stride)


def channel_shuffle(input: Tensor, groups: int) -> Tensor:
    """Interleaves the channels of `groups` groups, as a deck of cards is riffled."""
    if input.dim() < 3 or groups <= 0 or input.shape[1] % groups != 0:
        raise RuntimeError(
            f"channel_shuffle: sizes {list(input.shape)} are not those of a batch of signals or "
            f"images whose channels make {groups} groups"
        )
    grouped = input.unflatten(1, (groups, input.shape[1] // groups))
    return functions.flatten(grouped.transpose(1, 2).clone(memory_format=contiguous_format), 1, 2)
