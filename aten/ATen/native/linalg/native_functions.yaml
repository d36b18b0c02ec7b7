# Linear algebra, on a matrix or a stack of them. ../README.md explains the fields.

# Products

- func: vdot(Tensor self, Tensor other) -> Tensor
  doc: For reals, the same as `dot`.
  variants: function, method
  dispatch:
    CompositeExplicitAutograd: vdot

- func: inner(Tensor self, Tensor other) -> Tensor
  doc: Sums products over the last dimension of each.
  variants: function, method

- func: kron(Tensor self, Tensor other) -> Tensor
  doc: The Kronecker product, in which each element of `self` scales a copy of `other`.
  variants: function, method
  out: kron.out

# Solvers, inverses and determinants. LAPACK is the CPU's alone, so no entry here lists CUDA.

- func: linalg_solve(Tensor A, Tensor B, *, bool left=True) -> Tensor
  doc: The `X` for which `A X = B`, or `X A = B` if not `left`. `B` may hold vectors.
  module: linalg
  out: linalg_solve.out

- func: linalg_solve_ex(Tensor A, Tensor B, *, bool left=True, bool check_errors=False) -> (Tensor result, Tensor info)
  doc: The same, but a singular matrix only makes its `info` positive.
  module: linalg

- func: _linalg_solve_ex(Tensor A, Tensor B, *, bool left=True, bool check_errors=False) -> (Tensor result, Tensor LU, Tensor pivots, Tensor info)
  doc: The kernel of `linalg_solve`.
  structured: true
  dispatch:
    CPU: solve_out

- func: linalg_solve_triangular(Tensor self, Tensor B, *, bool upper, bool left=True, bool unitriangular=False) -> Tensor
  doc: Like `linalg_solve`, but it reads only one triangle, and needs no factorisation.
  module: linalg
  out: linalg_solve_triangular.out
  structured: true
  dispatch:
    CPU: solve_triangular_out

- func: linalg_inv(Tensor A) -> Tensor
  doc: The inverse.
  module: linalg
  out: linalg_inv.out

- func: linalg_inv_ex(Tensor A, *, bool check_errors=False) -> (Tensor inverse, Tensor info)
  doc: The same, but a singular matrix only makes its `info` positive.
  module: linalg
  out: linalg_inv_ex.inverse
  structured: true
  dispatch:
    CPU: inv_out

- func: inverse(Tensor self) -> Tensor
  doc: The same as `linalg_inv`.
  variants: function, method

- func: linalg_lu_factor(Tensor A, *, bool pivot=True) -> (Tensor LU, Tensor pivots)
  doc: The two triangles of Gaussian elimination in one matrix, and the rows that it exchanged.
  module: linalg

- func: linalg_lu_factor_ex(Tensor A, *, bool pivot=True, bool check_errors=False) -> (Tensor LU, Tensor pivots, Tensor info)
  doc: The same, but a zero pivot only makes its `info` positive.
  module: linalg
  out: linalg_lu_factor_ex.out
  structured: true
  dispatch:
    CPU: lu_factor_out

- func: linalg_lu_solve(Tensor LU, Tensor pivots, Tensor B, *, bool left=True, bool adjoint=False) -> Tensor
  doc: Like `linalg_solve`, given the results of `linalg_lu_factor`.
  module: linalg
  out: linalg_lu_solve.out
  structured: true
  dispatch:
    CPU: lu_solve_out

- func: linalg_det(Tensor A) -> Tensor
  doc: The determinant.
  module: linalg
  out: linalg_det.out

- func: _linalg_det(Tensor A) -> (Tensor result, Tensor LU, Tensor pivots)
  doc: The kernel of `linalg_det`.
  structured: true
  dispatch:
    CPU: det_out

- func: det(Tensor self) -> Tensor
  doc: The same as `linalg_det`.
  variants: function, method

- func: linalg_slogdet(Tensor A) -> (Tensor sign, Tensor logabsdet)
  doc: The sign of the determinant, and the logarithm of its magnitude.
  module: linalg

- func: _linalg_slogdet(Tensor A) -> (Tensor sign, Tensor logabsdet, Tensor LU, Tensor pivots)
  doc: The kernel of `linalg_slogdet`.
  structured: true
  dispatch:
    CPU: slogdet_out

- func: slogdet(Tensor self) -> (Tensor sign, Tensor logabsdet)
  doc: The same as `linalg_slogdet`.
  variants: function, method

- func: logdet(Tensor self) -> Tensor
  doc: The logarithm of the determinant, which is NaN if that is negative.
  variants: function, method

- func: linalg_cholesky(Tensor self, *, bool upper=False) -> Tensor
  doc: The triangle `L` for which `L L^T` is this positive-definite matrix.
  module: linalg
  out: linalg_cholesky.out

- func: linalg_cholesky_ex(Tensor self, *, bool upper=False, bool check_errors=False) -> (Tensor L, Tensor info)
  doc: The same, but a matrix that is not positive-definite only makes its `info` positive.
  module: linalg
  out: linalg_cholesky_ex.L
  structured: true
  dispatch:
    CPU: cholesky_out

- func: cholesky_solve(Tensor self, Tensor input2, bool upper=False) -> Tensor
  doc: The `X` for which `A X = self`, where `input2` is the Cholesky factor of `A`.
  variants: function, method
  out: cholesky_solve.out
  structured: true
  dispatch:
    CPU: cholesky_solve_out

- func: cholesky_inverse(Tensor self, bool upper=False) -> Tensor
  doc: The inverse of the matrix whose Cholesky factor this is.
  variants: function, method
  out: cholesky_inverse.out
  structured: true
  dispatch:
    CPU: cholesky_inverse_out

# Orthogonal factorisations

- func: linalg_qr(Tensor A, str mode="reduced") -> (Tensor Q, Tensor R)
  doc: >
    Orthonormal columns and an upper triangle whose product is `A`. The mode "complete" makes `Q`
    square, and "r" leaves it out.
  module: linalg
  out: linalg_qr.out
  structured: true
  dispatch:
    CPU: qr_out

- func: linalg_svd(Tensor A, bool full_matrices=True, *, str? driver=None) -> (Tensor U, Tensor S, Tensor Vh)
  doc: The singular values, largest first, between their left and right vectors.
  module: linalg

- func: linalg_svdvals(Tensor A, *, str? driver=None) -> Tensor
  doc: The singular values, largest first.
  module: linalg

- func: _linalg_svd(Tensor A, bool full_matrices=False, bool compute_uv=True, *, str? driver=None) -> (Tensor U, Tensor S, Tensor Vh)
  doc: The kernel of `linalg_svd` and `linalg_svdvals`.
  structured: true
  dispatch:
    CPU: svd_out

- func: svd(Tensor self, bool some=True, bool compute_uv=True) -> (Tensor U, Tensor S, Tensor V)
  doc: The older form of `linalg_svd`, whose right vectors are columns.
  variants: function, method

- func: linalg_eigh(Tensor self, str UPLO="L") -> (Tensor eigenvalues, Tensor eigenvectors)
  doc: >
    The eigenvalues, smallest first, and eigenvectors of the symmetric matrix that has this lower
    ("L") or upper ("U") triangle.
  module: linalg

- func: linalg_eigvalsh(Tensor self, str UPLO="L") -> Tensor
  doc: The eigenvalues of `linalg_eigh` alone.
  module: linalg

- func: _linalg_eigh(Tensor A, str UPLO="L", bool compute_v=True) -> (Tensor eigenvalues, Tensor eigenvectors)
  doc: The kernel of `linalg_eigh` and `linalg_eigvalsh`.
  structured: true
  dispatch:
    CPU: eigh_out

# What the singular values give

- func: linalg_lstsq(Tensor self, Tensor b, float? rcond=None, *, str? driver=None) -> (Tensor solution, Tensor residuals, Tensor rank, Tensor singular_values)
  doc: >
    The shortest `X` that brings `self X` nearest to `b`. `driver` picks which other results are
    filled.
  module: linalg
  dispatch:
    CompositeExplicitAutograd: linalg_lstsq
  tags: dynamic_output_shape

- func: linalg_pinv.atol_rtol_tensor(Tensor self, *, Tensor? atol=None, Tensor? rtol=None, bool hermitian=False) -> Tensor
  doc: The pseudoinverse. A singular value counts as zero up to `atol`, or `rtol` times the largest.
  module: linalg
  dispatch:
    CompositeExplicitAutograd: linalg_pinv

- func: linalg_pinv.atol_rtol_float(Tensor self, *, float? atol=None, float? rtol=None, bool hermitian=False) -> Tensor
  doc: The same with tolerances that are numbers.
  module: linalg
  cpp_required: atol, rtol

- func: linalg_pinv(Tensor self, float rcond, bool hermitian=False) -> Tensor
  doc: The same with `rcond` for `rtol`.
  module: linalg

- func: pinverse(Tensor self, float rcond=1e-15) -> Tensor
  doc: The same as `linalg_pinv`.
  variants: function, method

- func: linalg_matrix_rank.atol_rtol_tensor(Tensor input, *, Tensor? atol=None, Tensor? rtol=None, bool hermitian=False) -> Tensor
  doc: How many singular values `linalg_pinv` would keep.
  module: linalg

- func: linalg_matrix_rank.atol_rtol_float(Tensor self, *, float? atol=None, float? rtol=None, bool hermitian=False) -> Tensor
  doc: The same with tolerances that are numbers.
  module: linalg
  cpp_required: atol, rtol

- func: linalg_matrix_rank(Tensor self, float tol, bool hermitian=False) -> Tensor
  doc: The same with `tol` for `atol`.
  module: linalg

# Norms

- func: linalg_matrix_norm(Tensor self, Scalar ord, int[] dim=[-2,-1], bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
  doc: >
    The largest sum of a column (1) or a row (inf), or singular value (2). A negative order takes
    the smallest.
  module: linalg

- func: linalg_matrix_norm.str_ord(Tensor self, str ord="fro", int[] dim=[-2,-1], bool keepdim=False, *, ScalarType? dtype=None) -> Tensor
  doc: The Frobenius norm ("fro"), or the sum of the singular values ("nuc").
  module: linalg

- func: linalg_cond(Tensor self, Scalar? p=None) -> Tensor
  doc: The condition number, which is the norm of order `p` times that of the inverse.
  module: linalg

- func: linalg_cond.p_str(Tensor self, str p) -> Tensor
  doc: The same for a norm that has a name.
  module: linalg

# Powers and chains

- func: linalg_matrix_power(Tensor self, int n) -> Tensor
  doc: The product of `n` copies of it, or of its inverse if `n` is negative.
  module: linalg

- func: matrix_power(Tensor self, int n) -> Tensor
  doc: The same as `linalg_matrix_power`.
  variants: function, method

- func: linalg_matrix_exp(Tensor self) -> Tensor
  doc: The matrix exponential.
  module: linalg
  dispatch:
    CompositeExplicitAutograd: linalg_matrix_exp

- func: matrix_exp(Tensor self) -> Tensor
  doc: The same as `linalg_matrix_exp`.
  variants: function, method

- func: linalg_multi_dot(Tensor[] tensors) -> Tensor
  doc: The product of a chain of matrices, in the order that costs least.
  module: linalg

# Products of vectors, and other names

- func: linalg_matmul(Tensor self, Tensor other) -> Tensor
  doc: The same as `matmul`.
  module: linalg

- func: linalg_vecdot(Tensor x, Tensor y, *, int dim=-1) -> Tensor
  doc: The dot products of the vectors along `dim`.
  module: linalg

- func: linalg_cross(Tensor self, Tensor other, *, int dim=-1) -> Tensor
  doc: The cross products of the vectors along `dim`.
  module: linalg
  dispatch:
    CompositeExplicitAutograd: linalg_cross

- func: cross(Tensor self, Tensor other, int? dim=None) -> Tensor
  doc: The same, by default along the first dimension of size 3.
  variants: function, method

- func: linalg_diagonal(Tensor(a) A, *, int offset=0, int dim1=-2, int dim2=-1) -> Tensor(a)
  doc: Like `diagonal`, but by default of the last two dimensions.
  module: linalg

# For `nn.init.orthogonal_`

- func: _orthonormal_columns(Tensor self) -> Tensor
  doc: The Q of a tall matrix's QR decomposition, with the signs that make R's diagonal positive.
  module: nn
  dispatch:
    CompositeExplicitAutograd: _orthonormal_columns
