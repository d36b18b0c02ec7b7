# The derivatives of ATen/native/distances. ../README.md explains the fields.

- name: dist
  self: norm_gradient(grad, self - other, result, p, std::nullopt, false)
  other: norm_gradient(grad, other - self, result, p, std::nullopt, false)

- name: _cdist_forward
  node: CdistBackward0
  x1: distances_gradient(grad, x1, x2, result, p, compute_mode)
  x2: distances_gradient(grad.mT(), x2, x1, result.mT(), p, compute_mode)
