# The derivatives of ATen/native/softmax. ../README.md explains the fields.

# ∂y_i/∂x_j = y_i · (δ_ij - y_j), so dx = y · (g - sum(g · y)).
- name: _softmax
  self: _softmax_backward_data(grad, result, dim, self.scalar_type())

# That Jacobian is symmetric, so the gradient of `grad_output` is the same map again.
- name: _softmax_backward_data
  grad_output: >
    _softmax_backward_data(grad.to(output.scalar_type()), output, dim, output.scalar_type())
  output: >
    grad * (grad_output - (grad_output * output).sum(dim, true)) - grad_output * (grad *
    output).sum(dim, true)

# y = x - log(sum(exp(x))), so dx = g - exp(y) · sum(g).
- name: _log_softmax
  self: _log_softmax_backward_data(grad, result, dim, self.scalar_type())

- name: _log_softmax_backward_data
  grad_output: grad - (grad * exp(output)).sum(dim, true)
  output: -grad * exp(output) * grad_output.sum(dim, true)
