# The derivatives of ATen/native/rearrange. ../README.md explains the fields.

- no_gradient: >
    repeat_interleave.Tensor

# Joining. Each tensor gets the part of g that lies where it was copied to.

- name: cat
  tensors: cat_gradients(grad, sizes_of(tensors), dim)

- name: stack
  tensors: grad.unbind(dim)

- name: block_diag
  tensors: block_diag_gradients(grad, sizes_of(tensors))

# Rearranging. A permutation's gradient is its inverse, and an element that was copied to several
# places gets the sum of their gradients.

- name: flip
  self: grad.flip(dims)

- name: roll
  self: grad.roll(negated(shifts), dims)

- name: repeat
  self: repeat_gradient(grad, self.sizes(), repeats)

- name: tril
  self: grad.tril(diagonal)

- name: triu
  self: grad.triu(diagonal)

- name: diag_embed
  self: grad.diagonal(offset, dim1, dim2)

- name: diagonal_copy
  node: DiagonalBackward0_copy
  self: diagonal_backward(grad, self.sizes(), offset, dim1, dim2)

# A negative start whose slice runs to the end would otherwise end at 0.
- name: narrow_copy
  self: >
    slice_backward(grad, self.sizes(), dim, start,
                   start < 0 && start + length == 0 ? INT64_MAX : start + length, 1)

# `src` takes the gradient of its part, and `self` that of the rest.
- name: select_scatter
  self: grad.select_scatter(grad.new_zeros(src.sizes()), dim, index)
  src: grad.select(dim, index)

- name: slice_scatter
  self: grad.slice_scatter(grad.new_zeros(src.sizes()), dim, start, end, step)
  src: grad.slice(dim, start, end, step)

- name: diagonal_scatter
  self: grad.diagonal_scatter(grad.new_zeros(src.sizes()), offset, dim1, dim2)
  src: grad.diagonal(offset, dim1, dim2)

# Padding and cropping are each other's transposes.
- name: constant_pad_nd
  self: constant_pad_nd(grad, negated(pad))

- name: rot90
  self: grad.rot90(-(k % 4), dims)
