"""The derivative of a recorded computation at one point, as a linear map that can be applied."""

from collections.abc import Callable, Sequence
from typing import Any

from tensorglass import _C
from tensorglass._tensor import Tensor
from tensorglass._vmap import vmap
from tensorglass.autograd import grad
from tensorglass.autograd._recording import recording

_ops = _C._functions
Tensors = tuple[Tensor, ...]


def tracked(tensor: Tensor, keep_history: bool) -> Any:
    """An alias to differentiate by. Its gradient is its own, even if `tensor` is passed twice.

    Call it under `recording`.
    """
    if tensor.is_inference():
        return tensor.detach().clone().requires_grad_()
    if keep_history and tensor.requires_grad:
        return tensor.view_as(tensor)
    return tensor.detach().requires_grad_()


def unit_vectors(tensors: Sequence[Tensor]) -> list[Tensor]:
    """The rows of one identity matrix over all the elements, as a batch for each tensor."""
    total, start, batches = sum(tensor.numel() for tensor in tensors), 0, []
    for tensor in tensors:
        batch = _ops.zeros(total, tensor.numel(), dtype=tensor.dtype, device=tensor.device)
        batch.diagonal(-start).fill_(1)
        batches.append(batch.view(total, *tensor.shape))
        start += tensor.numel()
    return batches


def blocks_by_row(
    pull: Callable[..., Any],
    outputs: Sequence[Tensor],
    inputs: Sequence[Tensor],
    chunk_size: int | None = None,
) -> list[Tensors]:
    """For each output and input, a block of the Jacobian. `pull(*weights)` gives one row of it."""
    counts = [output.numel() for output in outputs]
    if sum(counts) == 0:
        return [tuple(x.new_zeros(y.shape + x.shape) for x in inputs) for y in outputs]
    rows = [
        each.split(counts) for each in vmap(pull, chunk_size=chunk_size)(*unit_vectors(outputs))
    ]
    return [
        tuple(parts[k].reshape(y.shape + x.shape) for parts, x in zip(rows, inputs, strict=True))
        for k, y in enumerate(outputs)
    ]


def blocks_by_column(columns: Sequence[Tensor], inputs: Sequence[Tensor]) -> list[Tensors]:
    """The same blocks, from each output's tangents along `unit_vectors(inputs)`."""
    counts = [x.numel() for x in inputs]
    return [
        tuple(
            part.reshape(batch.shape[1:] + x.shape)
            for part, x in zip(batch.movedim(0, -1).split(counts, -1), inputs, strict=True)
        )
        for batch in columns
    ]


class LinearMap:
    """The Jacobian of `outputs` by `inputs`. With `strict`, a block that is absent is an error."""

    def __init__(
        self, outputs: Sequence[Tensor], inputs: Sequence[Tensor], strict: bool = False
    ) -> None:
        self.outputs, self.inputs, self.strict = tuple(outputs), tuple(inputs), strict

    def pull(self, weights: Sequence[Any], create_graph: bool) -> Tensors:
        """A vector times the Jacobian: one backward pass."""
        with recording():
            return self._pull(weights, create_graph)

    def _pull(self, weights: Sequence[Any], create_graph: bool) -> Tensors:
        pairs = [(y, w) for y, w in zip(self.outputs, weights, strict=True) if y.requires_grad]
        if self.strict and len(pairs) < len(self.outputs):
            raise RuntimeError("an output depends on no input, which strict=True forbids")
        found: Sequence[Any] = [None] * len(self.inputs)
        if pairs:
            outputs, weights = zip(*pairs, strict=True)
            found = grad(outputs, self.inputs, weights, True, create_graph, allow_unused=True)
        for index, gradient in enumerate(found):
            if gradient is None and self.strict:
                raise RuntimeError(f"the input {index} has no effect, which strict=True forbids")
        both = zip(self.inputs, found, strict=True)
        return tuple(_ops.zeros_like(x) if gradient is None else gradient for x, gradient in both)

    def push(self, tangents: Sequence[Tensor], create_graph: bool) -> Tensors:
        """The Jacobian times a vector. `pull` is linear, so this is the backward pass of that."""
        with recording():
            weights = [_ops.zeros_like(y, requires_grad=True) for y in self.outputs]
            transposed = LinearMap(self.pull(weights, True), weights, self.strict)
        return transposed.pull(tangents, create_graph)

    def blocks(self, create_graph: bool, vectorize: bool) -> Sequence[Tensors]:
        """For each output and input, the derivatives, with the sizes of one and then the other."""
        with recording():
            if vectorize:
                return blocks_by_row(
                    lambda *w: self._pull(w, create_graph), self.outputs, self.inputs
                )
            return tuple(self._blocks_of(output, create_graph) for output in self.outputs)

    def _blocks_of(self, output: Tensor, create_graph: bool) -> Tensors:
        if output.numel() == 0:
            return tuple(x.new_zeros(output.shape + x.shape) for x in self.inputs)
        one, rows = LinearMap([output], self.inputs, self.strict), []
        for place in range(output.numel()):
            unit = output.new_zeros(output.shape)
            unit.view(-1)[place] = 1
            rows.append(one._pull([unit], create_graph))
        columns = zip(self.inputs, *rows, strict=True)
        return tuple(_ops.stack(parts).view(output.shape + x.shape) for x, *parts in columns)
