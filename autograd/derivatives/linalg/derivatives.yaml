# The derivatives of ATen/native/linalg. ../README.md explains the fields.

# Solvers.cpp and Spectra.cpp give the mathematics beside each formula.

- name: vdot
  self: grad * other
  other: grad * self

- name: _linalg_solve_ex
  outputs: result
  A, B: solve_gradients(grad, A, B.sizes(), result, left, wanted[0])

- name: linalg_solve_triangular
  self, B: triangular_solve_gradients(grad, self, result, upper, left, unitriangular, wanted[0])

- name: linalg_inv_ex
  outputs: inverse
  A: inverse_gradient(grad, inverse)

- name: linalg_lu_factor_ex
  outputs: LU
  A: lu_gradient(grad, LU, pivots)

- name: linalg_lu_solve
  LU, B: lu_solve_gradients(grad, LU, pivots, result, left, adjoint, wanted[0])

- name: _linalg_det
  outputs: result
  A: determinant_gradient(grad, A, result)

- name: _linalg_slogdet
  outputs: sign, logabsdet
  A: log_determinant_gradient(grads[1], A)

- name: linalg_cholesky_ex
  outputs: L
  self: cholesky_gradient(grad, L, upper)

- name: cholesky_solve
  self, input2: cholesky_solve_gradients(grad, input2, result, upper, wanted[1])

- name: cholesky_inverse
  self: cholesky_factor_gradient(inverse_gradient(grad, result), self, upper)

- name: linalg_qr
  outputs: Q, R
  A: qr_gradient(grads[0], grads[1], Q, R)

- name: _linalg_svd
  outputs: U, S, Vh
  A: svd_gradient(grads, U, S, Vh)

- name: _linalg_eigh
  outputs: eigenvalues, eigenvectors
  A: eigh_gradient(grads[0], grads[1], eigenvalues, eigenvectors)

- name: linalg_lstsq
  outputs: solution, residuals
  self, b: least_squares_gradients(grads[0], grads[1], self, b, solution, rcond)

- name: linalg_pinv.atol_rtol_tensor
  self: pseudoinverse_gradient(grad, self, result)

- name: linalg_matrix_exp
  self: matrix_exp_gradient(grad, self)

# g · (a × b) = a · (b × g) = b · (g × a)
- name: linalg_cross
  self: linalg_cross(other, grad, dim)
  other: linalg_cross(grad, self, dim)
