"""Batches of sequences of different lengths: padded to the longest, or packed with no gaps."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from tensorglass import _C, _constants
from tensorglass._creation import as_tensor
from tensorglass._tensor import Tensor

__all__ = [
    "PackedSequence",
    "invert_permutation",
    "pack_padded_sequence",
    "pack_sequence",
    "pad_packed_sequence",
    "pad_sequence",
    "unpack_sequence",
    "unpad_sequence",
]


class _Fields(NamedTuple):
    data: Tensor
    batch_sizes: Tensor
    sorted_indices: Tensor | None
    unsorted_indices: Tensor | None


class PackedSequence(_Fields):
    """The first step of every sequence, then the second of those that have one, and so on.

    `batch_sizes` counts the sequences at each step, and stays on the CPU. The longest comes first;
    if that meant sorting them, the two lists of indices lead to that order and back.
    """

    __slots__ = ()

    def __new__(
        cls,
        data: Any,
        batch_sizes: Any = None,
        sorted_indices: Tensor | None = None,
        unsorted_indices: Tensor | None = None,
    ) -> "PackedSequence":
        if batch_sizes is None:
            return cls(*data)
        if not batch_sizes.is_cpu:
            raise ValueError(f"batch_sizes must be on the CPU, not on {batch_sizes.device}")
        if unsorted_indices is None:
            unsorted_indices = invert_permutation(sorted_indices)
        return super().__new__(cls, data, batch_sizes, sorted_indices, unsorted_indices)

    def to(self, *args: Any, **kwargs: Any) -> "PackedSequence":
        """Converts the data as `Tensor.to` does. The indices follow it to a device."""
        data = self.data.to(*args, **kwargs)
        if data is self.data:
            return self
        indices = [order if order is None else order.to(data.device) for order in self[2:]]
        return type(self)(data, self.batch_sizes, *indices)

    def cpu(self) -> "PackedSequence":
        """The sequences on the CPU."""
        return self.to("cpu")

    def cuda(self, device: Any = "cuda") -> "PackedSequence":
        """The sequences on a GPU."""
        return self.to(device)

    def double(self) -> "PackedSequence":
        """The sequences as float64."""
        return self.to(_constants.float64)

    def float(self) -> "PackedSequence":
        """The sequences as float32."""
        return self.to(_constants.float32)

    def half(self) -> "PackedSequence":
        """The sequences as float16."""
        return self.to(_constants.float16)


def invert_permutation(permutation: Tensor | None) -> Tensor | None:
    """The indices that undo `permutation`."""
    return None if permutation is None else permutation.argsort()


def pack_padded_sequence(
    input: Tensor,
    lengths: Tensor | Sequence[int],
    batch_first: bool = False,
    enforce_sorted: bool = True,
) -> PackedSequence:
    """Packs [length, batch, ...]. With `enforce_sorted`, the longest must already come first."""
    place = lengths.device if isinstance(lengths, Tensor) else "cpu"  # Not the default device.
    counts, order = as_tensor(lengths, _constants.int64, place), None
    if not enforce_sorted:
        batch = 0 if batch_first else 1
        if counts.shape != (input.size(batch),):
            raise RuntimeError(
                f"pack_padded_sequence: a batch of {input.size(batch)} needs as many lengths, "
                f"not the sizes {list(counts.shape)}"
            )
        counts, order = counts.sort(descending=True)
        order = order.to(input.device)
        input = input.index_select(batch, order)
    data, batch_sizes = _C._functions._pack_padded_sequence(input, counts, batch_first)
    return PackedSequence(data, batch_sizes, order)


def pad_packed_sequence(
    sequence: PackedSequence,
    batch_first: bool = False,
    padding_value: float = 0.0,
    total_length: int | None = None,
) -> tuple[Tensor, Tensor]:
    """Undoes `pack_padded_sequence`: the padded batch and the lengths, in the caller's order."""
    longest = len(sequence.batch_sizes)
    if total_length is not None and total_length < longest:
        raise ValueError(f"total_length is {total_length}, but a sequence has {longest} steps")
    padded, lengths = _C._functions._pad_packed_sequence(
        sequence.data, sequence.batch_sizes, batch_first, padding_value, total_length or longest
    )
    if (order := sequence.unsorted_indices) is None:
        return padded, lengths
    return padded.index_select(0 if batch_first else 1, order), lengths[order.cpu()]


def pad_sequence(
    sequences: Iterable[Tensor],
    batch_first: bool = False,
    padding_value: float = 0.0,
    padding_side: str = "right",
) -> Tensor:
    """Stacks sequences as [length, batch, ...], filling the shorter ones out."""
    padded: Tensor = _C._nn.pad_sequence(tuple(sequences), batch_first, padding_value, padding_side)
    return padded


def unpad_sequence(
    padded_sequences: Tensor, lengths: Tensor, batch_first: bool = False
) -> list[Tensor]:
    """Undoes `pad_sequence`."""
    rows = padded_sequences.unbind(0 if batch_first else 1)
    return [row[: int(length)].clone() for row, length in zip(rows, lengths, strict=True)]


def pack_sequence(sequences: Sequence[Tensor], enforce_sorted: bool = True) -> PackedSequence:
    """Packs a list of sequences."""
    lengths = [len(sequence) for sequence in sequences]
    return pack_padded_sequence(pad_sequence(sequences), lengths, False, enforce_sorted)


def unpack_sequence(packed_sequences: PackedSequence) -> list[Tensor]:
    """Undoes `pack_sequence`."""
    return unpad_sequence(*pad_packed_sequence(packed_sequences))
