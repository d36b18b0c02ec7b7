# The derivatives of ATen/native/reductions. ../README.md explains the fields.

- no_gradient: >
    argmax, argmin, all, all.dim, all.dims, any, any.dim, any.dims, count_nonzero,
    count_nonzero.dim_IntList

# Reductions

- name: sum
  self: grad.expand(self.sizes())

- name: sum.dim_IntList
  self: spread(grad, self.sizes(), dim, keepdim)

- name: mean
  self: grad.expand(self.sizes()) / self.numel()

- name: mean.dim
  self: spread(grad, self.sizes(), dim, keepdim) / reduced_count(self.sizes(), dim)

- name: max.dim
  outputs: values
  self: to_picked(grad, self.sizes(), dim, indices, keepdim)

- name: max
  self: shared_among_ties(grad, self, result, {}, false)

- name: min.dim
  outputs: values
  self: to_picked(grad, self.sizes(), dim, indices, keepdim)

- name: min
  self: shared_among_ties(grad, self, result, {}, false)

- name: amax
  self: shared_among_equals(grad, self, result, dim, keepdim)

- name: amin
  self: shared_among_equals(grad, self, result, dim, keepdim)

- name: aminmax
  outputs: min, max
  self: both_extremes_gradient(materialized(grads, *this), self, min, max, dim, keepdim)

- name: prod
  self: product_gradient(grad, self.flatten(), 0).view(self.sizes())

- name: prod.dim_int
  self: product_gradient(with_reduced_dims(grad, self.dim(), dim, keepdim), self, dim)

- name: nansum
  self: only_where(~self.isnan(), spread(grad, self.sizes(), dim, keepdim))

- name: trace
  self: diagonal_backward(grad, self.sizes(), 0, 0, 1)

- name: logsumexp
  self: >
    with_reduced_dims(grad, self.dim(), dim, keepdim) * exp(self - with_reduced_dims(result,
    self.dim(), dim, keepdim))

# Statistics and norms

- name: var.correction
  self: variance_gradient(grad, self, dim, correction, keepdim)

- name: std.correction
  self: variance_gradient(quotient_or_zero(grad, result * 2), self, dim, correction, keepdim)

- name: var_mean.correction
  outputs: result0, result1
  self: moments_gradient(grads[0], grads[1], self, dim, correction, keepdim)

- name: std_mean.correction
  outputs: result0, result1
  self: >
    moments_gradient(grads[0].defined() ? quotient_or_zero(grads[0], result0 * 2) : Tensor(),
    grads[1], self, dim, correction, keepdim)

- name: linalg_vector_norm
  self: norm_gradient(grad, self, result, ord, dim, keepdim)

# A slice that is too long becomes y = f·x, with f = maxnorm / (‖x‖ + ε).
# So dx = f·g - f / (‖x‖ + ε) · Σ(g·x) · d‖x‖/dx
- name: renorm
  self: renorm_gradient(grad, self, p, dim, maxnorm)

- name: norm.Scalar
  self: norm_gradient(grad, self, result, p, std::nullopt, false)

- name: norm.ScalarOpt_dim
  self: norm_gradient(grad, self, result, p.value_or(2), dim, keepdim)

- name: norm.ScalarOpt_dtype
  self: norm_gradient(grad, self, result, p.value_or(2), std::nullopt, false)

- name: norm.ScalarOpt_dim_dtype
  self: norm_gradient(grad, self, result, p.value_or(2), dim, keepdim)
