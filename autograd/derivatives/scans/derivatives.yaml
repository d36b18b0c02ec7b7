# The derivatives of ATen/native/scans. ../README.md explains the fields.

- name: cumsum
  self: sums_to_end(grad, dim)

- name: cumprod
  self: running_product_gradient(grad, self, result, dim)

- name: cummax
  outputs: values
  self: grad.new_zeros(self.sizes()).scatter_add_(dim, indices, grad)

- name: cummin
  outputs: values
  self: grad.new_zeros(self.sizes()).scatter_add_(dim, indices, grad)

- name: logcumsumexp
  self: running_logsumexp_gradient(grad, self, result, dim)
