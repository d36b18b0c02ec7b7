# Distances between points, and covariances between variables. ../README.md explains the fields.

# Every pair of points

- func: cdist(Tensor x1, Tensor x2, float p=2, int? compute_mode=None) -> Tensor
  doc: The distance of order `p` from each row of `x1` to each row of `x2`.

- func: _cdist_forward(Tensor x1, Tensor x2, float p, int? compute_mode) -> Tensor
  doc: The part of `cdist` that autograd records.
  structured: true
  decomposition: true
  dispatch:
    CPU: _cdist_forward_out
  tags: core

- func: _cdist_backward(Tensor grad_output, Tensor x1, Tensor x2, float p, Tensor cdist) -> Tensor
  doc: The gradient of `_cdist_forward` by `x1`, for each matrix of the broadcast batch.
  structured: true
  decomposition: true
  dispatch:
    CPU: _cdist_backward_out

- func: _euclidean_dist(Tensor x1, Tensor x2) -> Tensor
  doc: >
    `cdist` of order 2, by a matmul.
  dispatch:
    CompositeExplicitAutograd: _euclidean_dist

- func: pdist(Tensor self, float p=2) -> Tensor
  doc: The distance of order `p` from each row to each later one, as a vector.

- func: _pdist_forward(Tensor self, float p=2) -> Tensor
  doc: The part of `pdist` that autograd records.
  structured: true
  decomposition: true
  dispatch:
    CPU: _pdist_forward_out
  tags: core

- func: _pdist_backward(Tensor grad_output, Tensor self, float p, Tensor pdist) -> Tensor
  doc: The gradient of `_pdist_forward`.
  structured: true
  decomposition: true
  dispatch:
    CPU: _pdist_backward_out

# Each vector with its counterpart

- func: dist(Tensor self, Tensor other, Scalar p=2) -> Tensor
  doc: The norm of order `p` of the difference.
  variants: function, method
  dispatch:
    CompositeExplicitAutograd: dist

- func: pairwise_distance(Tensor x1, Tensor x2, float p=2, float eps=1e-06, bool keepdim=False) -> Tensor
  doc: The `p`-norm of `x1 - x2 + eps` along the last dimension.

- func: cosine_similarity(Tensor x1, Tensor x2, int dim=1, float eps=1e-08) -> Tensor
  doc: The cosine of the angle between vectors along `dim`. A norm counts as at least `eps`.

# Covariances

- func: cov(Tensor self, *, int correction=1, Tensor? fweights=None, Tensor? aweights=None) -> Tensor
  doc: The covariances of the rows. Each column is an observation, which may be weighted.
  variants: function, method

- func: corrcoef(Tensor self) -> Tensor
  doc: The correlation coefficients of the rows.
  variants: function, method
