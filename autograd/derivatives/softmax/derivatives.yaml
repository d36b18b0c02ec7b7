# The derivatives of ATen/native/softmax. ../README.md explains the fields.

- name: _softmax
  self: _softmax_backward_data(grad, result, dim, self.scalar_type())

- name: _softmax_backward_data
  grad_output: _softmax_backward_data(grad, output, dim, output.scalar_type())
  output: >
    grad * (grad_output - (grad_output * output).sum(dim, true)) - grad_output * (grad *
    output).sum(dim, true)

- name: _log_softmax
  self: _log_softmax_backward_data(grad, result, dim, self.scalar_type())

- name: _log_softmax_backward_data
  grad_output: grad - (grad * exp(output)).sum(dim, true)
  output: -grad * exp(output) * grad_output.sum(dim, true)
