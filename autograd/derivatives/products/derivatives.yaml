# The derivatives of ATen/native/products. ../README.md explains the fields.

# For y = A B:  gA = g Bᵀ  and  gB = Aᵀ g. The others are the same for stacks, for vectors, or with
# the factors of y = beta · x + alpha · A B.
- name: mm
  self: left_factor_gradient(grad, mat2, self.strides())
  mat2: right_factor_gradient(grad, self, mat2.strides())

- name: addmm
  self: scaled(grad, beta)
  mat1: scaled(left_factor_gradient(grad, mat2, mat1.strides()), alpha)
  mat2: scaled(right_factor_gradient(grad, mat1, mat2.strides()), alpha)

- name: bmm
  self: grad.bmm(mat2.mT())
  mat2: self.mT().bmm(grad)

- name: baddbmm
  self: scaled(grad, beta)
  batch1: scaled(grad.bmm(batch2.mT()), alpha)
  batch2: scaled(batch1.mT().bmm(grad), alpha)

- name: mv
  self: outer(grad, vec)
  vec: mv(self.t(), grad)

- name: addmv
  self: scaled(grad, beta)
  mat: scaled(outer(grad, vec), alpha)
  vec: scaled(mv(mat.t(), grad), alpha)

# Y = β·S + α·u vᵀ, so gu = α·G v and gv = α·Gᵀ u
- name: addr
  self: scaled(grad, beta)
  vec1: scaled((grad * vec2).sum(1), alpha)
  vec2: scaled((grad * vec1.unsqueeze(1)).sum(0), alpha)

# Y = β·S + α·Σᵢ Aᵢ Bᵢ, so each product sees the same G: gAᵢ = α·G Bᵢᵀ and gBᵢ = α·Aᵢᵀ G
- name: addbmm
  self: scaled(grad, beta)
  batch1: scaled(grad.matmul(batch2.mT()), alpha)
  batch2: scaled(batch1.mT().matmul(grad), alpha)

- name: dot
  self: grad * tensor
  tensor: grad * self
