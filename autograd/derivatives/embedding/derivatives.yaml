# The derivatives of ATen/native/embedding. ../README.md explains the fields.

- name: embedding
  weight: >
    embedding_backward(grad, indices, weight.sizes()[0], padding_idx, scale_grad_by_freq, sparse)

- name: embedding_dense_backward
  grad_output: embedding_second_gradient(grad, indices, padding_idx, scale_grad_by_freq)
