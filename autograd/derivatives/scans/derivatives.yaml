# The derivatives of ATen/native/scans. ../README.md explains the fields.

- linear: cumsum

# x[k] is a term of every later result:  dx[k] = Σ_{j ≥ k} g[j]
- name: cumsum
  self: sums_to_end(grad, dim)

# dx[k] = Σ_{j ≥ k} g[j] · y[j] / x[k], where no factor is 0.
- name: cumprod
  self: running_product_gradient(grad, self, result, dim)

# An element gets the gradient of each place where it was the extreme so far.
- name: cummax
  outputs: values
  self: added_to_zeros(grad, self.sizes(), dim, indices)
  tangent: picked_tangent(self_t, dim, indices, true)

- name: cummin
  outputs: values
  self: added_to_zeros(grad, self.sizes(), dim, indices)
  tangent: picked_tangent(self_t, dim, indices, true)

# dx[k] = Σ_{j ≥ k} g[j] · exp(x[k] - y[j])
- name: logcumsumexp
  self: running_logsumexp_gradient(grad, self, result, dim)
