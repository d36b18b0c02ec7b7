# Looking rows up in a table. ../README.md explains the fields.

# Single rows

- func: embedding(Tensor weight, Tensor indices, int padding_idx=-1, bool scale_grad_by_freq=False, bool sparse=False) -> Tensor
  doc: The rows of `weight` that `indices` name. The row `padding_idx` gets no gradient.
  dispatch:
    CompositeExplicitAutograd: embedding
  tags: core

- func: embedding_backward(Tensor grad, Tensor indices, int num_weights, int padding_idx, bool scale_grad_by_freq, bool sparse) -> Tensor
  doc: The gradient of `embedding`.

- func: embedding_dense_backward(Tensor grad_output, Tensor indices, int num_weights, int padding_idx, bool scale_grad_by_freq) -> Tensor
  doc: The gradient of `embedding`, with a row for each row of the table.
  dispatch:
    CompositeExplicitAutograd: embedding_dense_backward
  tags: core

- func: embedding_renorm_(Tensor(a!) self, Tensor indices, float max_norm, float norm_type) -> Tensor(a!)
  doc: Scales down those of the rows `indices` whose norm is above `max_norm`.
  dispatch:
    CompositeExplicitAutograd: embedding_renorm_

# Bags of rows

- func: embedding_bag(Tensor weight, Tensor indices, Tensor offsets, bool scale_grad_by_freq=False, int mode=0, bool sparse=False, Tensor? per_sample_weights=None, bool include_last_offset=False) -> (Tensor, Tensor, Tensor, Tensor)
  doc: >
    The sum (mode 0), mean (1) or maximum (2) of the rows of each bag of `indices`. Then come the
    bag of each index, the size of each bag, and the rows that held the maxima.

- func: embedding_bag.padding_idx(Tensor weight, Tensor indices, Tensor offsets, bool scale_grad_by_freq, int mode, bool sparse, Tensor? per_sample_weights, bool include_last_offset, int? padding_idx) -> (Tensor, Tensor, Tensor, Tensor)
  doc: The same, leaving out the row `padding_idx`.

- func: _embedding_bag(Tensor weight, Tensor indices, Tensor offsets, bool scale_grad_by_freq=False, int mode=0, bool sparse=False, Tensor? per_sample_weights=None, bool include_last_offset=False, int padding_idx=-1) -> (Tensor, Tensor, Tensor, Tensor)
  doc: The kernel of `embedding_bag`. A negative `padding_idx` leaves no row out.
  structured: true
  dispatch:
    CPU, CUDA: embedding_bag_out
  tags: core

- func: _embedding_bag_forward_only(Tensor weight, Tensor indices, Tensor offsets, bool scale_grad_by_freq=False, int mode=0, bool sparse=False, Tensor? per_sample_weights=None, bool include_last_offset=False, int padding_idx=-1) -> (Tensor, Tensor, Tensor, Tensor)
  doc: The same, for arguments that need no gradient.
  structured: true
  dispatch:
    CPU, CUDA: embedding_bag_out

- func: _embedding_bag_backward(Tensor grad, Tensor indices, Tensor offsets, Tensor offset2bag, Tensor bag_size, Tensor maximum_indices, int num_weights, bool scale_grad_by_freq, int mode, bool sparse, Tensor? per_sample_weights, int padding_idx=-1) -> Tensor
  doc: The gradient of `_embedding_bag` for its table.
  dispatch:
    CompositeExplicitAutograd: _embedding_bag_backward

- func: _embedding_bag_dense_backward(Tensor grad, Tensor indices, Tensor offset2bag, Tensor bag_size, Tensor maximum_indices, int num_weights, bool scale_grad_by_freq, int mode, Tensor? per_sample_weights, int padding_idx=-1) -> Tensor
  doc: The same, with a row for each row of the table.
  structured: true
  dispatch:
    CPU, CUDA: embedding_bag_dense_backward_out

- func: _embedding_bag_per_sample_weights_backward(Tensor grad, Tensor weight, Tensor indices, Tensor offsets, Tensor offset2bag, int mode, int padding_idx=-1) -> Tensor
  doc: The gradient of `_embedding_bag` for its `per_sample_weights`.
  structured: true
  dispatch:
    CPU, CUDA: embedding_bag_weights_backward_out

# Classes as rows

- func: one_hot(Tensor self, int num_classes=-1) -> Tensor
  doc: >
    Turns each class into a row of zeros with a single one. By default the largest class sets its
    length.
  module: nn
  tags: dynamic_output_shape
