# The derivatives of ATen/native/rearrange. ../README.md explains the fields.

- no_gradient: >
    repeat_interleave.Tensor

# Joining

- name: cat
  tensors: cat_gradients(grad, sizes_of(tensors), dim)

- name: stack
  tensors: grad.unbind(dim)

# Rearranging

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

- name: constant_pad_nd
  self: constant_pad_nd(grad, negated(pad))

- name: rot90
  self: grad.rot90(-(k % 4), dims)
