# Softmax and its logarithm. ../README.md explains the fields.

- func: softmax.int(Tensor self, int dim, ScalarType? dtype=None) -> Tensor
  doc: Exponentials that sum to one along `dim`.
  variants: function, method
  out: softmax.int_out

- func: _softmax(Tensor self, int dim, bool half_to_float) -> Tensor
  doc: The kernel of `softmax`. With `half_to_float`, a 16-bit input gives a result in Float.
  out: _softmax.out
  structured: true
  decomposition: true
  dispatch:
    CPU, CUDA: softmax_out
  tags: core

- func: _softmax_backward_data(Tensor grad_output, Tensor output, int dim, ScalarType input_dtype) -> Tensor
  doc: The gradient of `softmax`, from its result.
  out: _softmax_backward_data.out
  structured: true
  decomposition: true
  dispatch:
    CPU, CUDA: softmax_backward_out

- func: log_softmax.int(Tensor self, int dim, ScalarType? dtype=None) -> Tensor
  doc: The logarithm of `softmax`, computed without overflow.
  variants: function, method
  out: log_softmax.int_out

- func: _log_softmax(Tensor self, int dim, bool half_to_float) -> Tensor
  doc: The kernel of `log_softmax`.
  out: _log_softmax.out
  structured: true
  decomposition: true
  dispatch:
    CPU, CUDA: log_softmax_out
  tags: core

- func: _log_softmax_backward_data(Tensor grad_output, Tensor output, int dim, ScalarType input_dtype) -> Tensor
  doc: The gradient of `log_softmax`, from its result.
  out: _log_softmax_backward_data.out
  structured: true
  decomposition: true
  dispatch:
    CPU, CUDA: log_softmax_backward_out
