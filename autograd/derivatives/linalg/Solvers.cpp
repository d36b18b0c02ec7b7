#include <ATen/native/linalg/Matrices.h>
#include <ATen/ops/factories.h>
#include <ATen/ops/linalg.h>
#include <autograd/derivatives/linalg/Formulas.h>
#include <autograd/derivatives/scans/Formulas.h>

namespace torch::autograd::formulas {
namespace {

// A X = B gives A dX = dB - dA X. So gB solves the transposed equation, and gA is -gB X'.
Tensor matrix_gradient(const Tensor& known_grad, const Tensor& solution, bool left) {
  return -(left ? known_grad.matmul(solution.mT()) : solution.mT().matmul(known_grad));
}

Tensor identity_for(const Tensor& matrix) { return eye(matrix.size(-1), matrix.options()); }

// The P for which A = P L U. With the identity for its factors, a solver only exchanges rows.
Tensor permutation(const Tensor& lu, const Tensor& pivots) {
  const Tensor identity = identity_for(lu);
  return linalg_lu_solve(identity.expand(lu.sizes()), pivots, identity).mT();
}

}  // namespace

GradientPair solve_gradients(const Tensor& grad, const Tensor& matrix, IntArrayRef known_sizes,
                             const Tensor& solution, bool left, bool wants_matrix) {
  const bool has_vectors = native::holds_vectors(matrix, known_sizes);
  const auto as_matrix = [&](const Tensor& t) { return has_vectors ? t.unsqueeze(-1) : t; };
  const Tensor known_grad = std::get<0>(linalg_solve_ex(matrix.mT(), as_matrix(grad), left));
  return {wants_matrix ? matrix_gradient(known_grad, as_matrix(solution), left) : Tensor(),
          has_vectors ? known_grad.squeeze(-1) : known_grad};
}

GradientPair triangular_solve_gradients(const Tensor& grad, const Tensor& matrix,
                                        const Tensor& solution, bool upper, bool left, bool unit,
                                        bool wants_matrix) {
  const Tensor known_grad = linalg_solve_triangular(matrix.mT(), grad, !upper, left, unit);
  if (!wants_matrix) return {Tensor(), known_grad};
  const Tensor whole = matrix_gradient(known_grad, solution, left);
  return {upper ? whole.triu(unit ? 1 : 0) : whole.tril(unit ? -1 : 0), known_grad};
}

// As for solve, and then on through A = P L U to the two triangles.
GradientPair lu_solve_gradients(const Tensor& grad, const Tensor& lu, const Tensor& pivots,
                                const Tensor& solution, bool left, bool adjoint,
                                bool wants_matrix) {
  const Tensor known_grad = linalg_lu_solve(lu, pivots, grad, left, !adjoint);
  if (!wants_matrix) return {Tensor(), known_grad};
  const Tensor whole = matrix_gradient(known_grad, solution, left);
  const Tensor of_product = permutation(lu, pivots).mT().matmul(adjoint ? whole.mT() : whole);
  const Tensor lower = lu.tril(-1) + identity_for(lu);
  return {of_product.matmul(lu.triu().mT()).tril(-1) + lower.mT().matmul(of_product).triu(),
          known_grad};
}

GradientPair cholesky_solve_gradients(const Tensor& grad, const Tensor& factor,
                                      const Tensor& solution, bool upper, bool wants_matrix) {
  const Tensor known_grad = cholesky_solve(grad, factor, upper);
  if (!wants_matrix) return {known_grad, Tensor()};
  return {known_grad,
          cholesky_factor_gradient(matrix_gradient(known_grad, solution, true), factor, upper)};
}

// The solution is the pseudoinverse times B. The residuals are least there, so a change in the
// solution does not move them.
GradientPair least_squares_gradients(const Tensor& solution_grad, const Tensor& residuals_grad,
                                     const Tensor& matrix, const Tensor& known,
                                     const Tensor& solution, std::optional<double> rcond) {
  const bool has_vectors = native::holds_vectors(matrix, known.sizes());
  const auto as_matrix = [&](const Tensor& t) { return has_vectors ? t.unsqueeze(-1) : t; };
  const Tensor b = as_matrix(known);
  const Tensor x = as_matrix(solution);
  const Tensor g = solution_grad.defined() ? as_matrix(solution_grad) : zeros_like(x);
  const Tensor inverse =
      linalg_pinv(matrix, std::optional<double>(), rcond >= 0 ? rcond : std::nullopt);
  Tensor matrix_grad = pseudoinverse_gradient(g.matmul(b.mT()), matrix, inverse);
  Tensor known_grad = inverse.mT().matmul(g);
  if (residuals_grad.defined() && residuals_grad.numel() > 0) {
    const Tensor of_errors = 2 * (matrix.matmul(x) - b) * residuals_grad.unsqueeze(-2);
    matrix_grad = matrix_grad + of_errors.matmul(x.mT());
    known_grad = known_grad - of_errors;
  }
  return {matrix_grad, has_vectors ? known_grad.squeeze(-1) : known_grad};
}

// A Y = I gives dY = -Y dA Y, so gA is -Y' gY Y'.
Tensor inverse_gradient(const Tensor& grad, const Tensor& inverse) {
  return -inverse.mT().matmul(grad).matmul(inverse.mT());
}

// At a constant rank, it has the inverse's term, and one for each of the two spaces that turn.
Tensor pseudoinverse_gradient(const Tensor& grad, const Tensor& matrix, const Tensor& inverse) {
  const Tensor& p = inverse;
  const Tensor to_columns = grad.mT().matmul(p.matmul(p.mT()));
  const Tensor to_rows = p.mT().matmul(p.matmul(grad.mT()));
  return -p.mT().matmul(grad.matmul(p.mT())) + (to_columns - matrix.matmul(p.matmul(to_columns))) +
         (to_rows - to_rows.matmul(p.matmul(matrix)));
}

// The slopes are the cofactors. Where there is no inverse to make them from, those of the diagonal
// of singular values are turned by the singular vectors.
Tensor determinant_gradient(const Tensor& grad, const Tensor& matrix, const Tensor& determinant) {
  if (matrix.is_meta() || determinant.all().item<bool>()) {
    return log_determinant_gradient(grad * determinant, matrix);
  }
  const auto [left, values, right] = linalg_svd(matrix);
  const Tensor signed_grad = grad * (left.det() * right.det()).sign();
  return (left * product_gradient(signed_grad.unsqueeze(-1), values, -1).unsqueeze(-2))
      .matmul(right);
}

// d log|det A| is the trace of inv(A) dA.
Tensor log_determinant_gradient(const Tensor& grad, const Tensor& matrix) {
  if (!grad.defined()) return {};
  return grad.unsqueeze(-1).unsqueeze(-1) * std::get<0>(linalg_inv_ex(matrix)).mT();
}

// inv(L) P' dA inv(U) has inv(L) dL below its diagonal, and dU inv(U) in the rest.
Tensor lu_gradient(const Tensor& grad, const Tensor& lu, const Tensor& pivots) {
  TORCH_CHECK_NOT_IMPLEMENTED(lu.size(-1) == lu.size(-2),
                              "only the factors of square matrices have a gradient, not the sizes ",
                              lu.sizes());
  const Tensor lower = lu.tril(-1) + identity_for(lu);
  Tensor inner =
      lower.mT().matmul(grad.tril(-1)).tril(-1) + grad.triu().matmul(lu.triu().mT()).triu();
  inner = linalg_solve_triangular(lu.mT(), inner, /*upper=*/false, /*left=*/false);
  return permutation(lu, pivots).matmul(linalg_solve_triangular(lower.mT(), inner, /*upper=*/true));
}

// inv(L) dA inv(L') is inv(L) dL plus its transpose, so each has half of the diagonal.
Tensor cholesky_gradient(const Tensor& grad, const Tensor& factor, bool upper) {
  const Tensor lower = upper ? factor.mT() : factor;
  const Tensor triangle = lower.mT().matmul(upper ? grad.mT() : grad).tril();
  const Tensor symmetric = (triangle + triangle.tril(-1).mT()) / 2;
  return linalg_solve_triangular(lower, linalg_solve_triangular(lower.mT(), symmetric, true),
                                 /*upper=*/false, /*left=*/false);
}

// A = L L' gives gL = (gA + gA') L.
Tensor cholesky_factor_gradient(const Tensor& grad, const Tensor& factor, bool upper) {
  const Tensor both_ways = grad + grad.mT();
  return upper ? factor.matmul(both_ways) : both_ways.matmul(factor);
}

}  // namespace torch::autograd::formulas
