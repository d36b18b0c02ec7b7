# The derivatives of ATen/native/recurrent. ../README.md explains the fields.

- name: _pack_padded_sequence
  outputs: result0
  input: _pack_padded_sequence_backward(grad, input.sizes(), result1, batch_first)
