# The derivatives of ATen/native/distances. ../README.md explains the fields.

- name: dist
  self: norm_gradient(grad, self - other, result, p, std::nullopt, false)
  other: norm_gradient(grad, other - self, result, p, std::nullopt, false)

# With δ = x1[i] - x2[j]:  dx1[i] = Σ_j g[i, j] · sign(δ) · (|δ| / y[i, j])^(p - 1)
# A distance is symmetric, so the two arguments swap roles.
- name: _cdist_forward
  node: CdistBackward0
  x1: cdist_gradient(grad, x1, x2, p, result)
  x2: cdist_gradient(grad.mT(), x2, x1, p, result.mT())

# For p = 2 that sum is a matmul. With w = g / y:  dx1[i] = x1[i] · Σ_j w[i, j] - Σ_j w[i, j] · x2[j]
- name: _euclidean_dist
  x1: euclidean_gradient(grad, x1, x2, result)
  x2: euclidean_gradient(grad.mT(), x2, x1, result.mT())

- name: _pdist_forward
  node: PdistBackward0
  self: _pdist_backward(grad, self, p, result)

# With s = sign(δ) · (|δ| / cdist)^(p - 1), the result is Σ_j grad_output · s, and
#   ∂s/∂δ = (p - 1) · |δ|^(p - 2) / cdist^(p - 1)      ∂s/∂cdist = -(p - 1) · s / cdist
- name: _cdist_backward
  grad_output, x1, x2, cdist: cdist_second_gradients(grad, grad_output, x1, x2, p, cdist)

- name: _pdist_backward
  grad_output, self, pdist: pdist_second_gradients(grad, grad_output, self, p, pdist)
