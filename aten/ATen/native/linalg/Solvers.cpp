// Whatever goes by triangular factors: solving equations, inverses and determinants.
#include <ATen/ExpandUtils.h>
#include <ATen/native/linalg/Matrices.h>
#include <ATen/ops/factories.h>
#include <ATen/ops/linalg.h>
#include <ATen/ops/linalg_native.h>
#include <ATen/ops/pointwise.h>

#include <cmath>

namespace at::native {
namespace {

using Pair = std::tuple<Tensor, Tensor>;
using Triple = std::tuple<Tensor, Tensor, Tensor>;
using Quadruple = std::tuple<Tensor, Tensor, Tensor, Tensor>;

constexpr const char* kSingular = "is singular: elimination found no pivot at step";

// The X for which A X = B, or X A = B, where `factors` are those of A that `routine` takes.
Tensor divided(Lapack routine, const Tensor& factors, const Tensor& pivots, const Tensor& known,
               bool left, MatrixReading reading) {
  check_matrices(known, "B");
  check_alike(factors, known, "B");
  TORCH_CHECK(known.size(left ? -2 : -1) == factors.size(-1), "no X fits ",
              left ? "A X = B" : "X A = B", " where A has sizes ", factors.sizes(), " and B ",
              known.sizes());
  const DimVector batch = infer_size_dimvector(batch_of(factors), batch_of(known));

  // One matrix can serve a whole stack of right-hand sides. Several are repeated to match it.
  const bool is_one = factors.numel() == factors.size(-1) * factors.size(-1);
  const IntArrayRef own_batch = is_one ? batch_of(factors) : IntArrayRef(batch);
  const bool is_ready = own_batch == batch_of(factors) && factors.mT().is_contiguous();
  // Transposing both sides turns X A = B into the usual form.
  reading.transposed ^= !left;
  const Tensor unknown = column_copy(left ? known : known.mT(), batch);
  run_lapack(
      routine,
      {.a = is_ready ? factors : column_copy(factors, own_batch),
       .b = unknown,
       .pivots = pivots.defined() ? pivots.expand(after_batch(own_batch, -1)).contiguous() : pivots,
       .reading = reading});
  return left ? unknown : unknown.transpose_(-1, -2);
}

// The determinant of L is 1, and each exchange of two rows changes the sign.
struct Elimination {
  explicit Elimination(const Tensor& matrices) {
    check_matrices(matrices, "A", /*square=*/true);
    std::tie(lu, pivots, std::ignore) = native::linalg_lu_factor_ex(matrices, true, false);
    diagonal = lu.diagonal(0, -2, -1);
    const Tensor exchanges = (pivots != at::arange(1, lu.size(-1) + 1, pivots.options())).sum(-1);
    sign = (1 - 2 * (exchanges % 2)).to(lu.scalar_type());
  }

  Tensor lu;
  Tensor pivots;
  Tensor diagonal;
  Tensor sign;
};

}  // namespace

Triple linalg_lu_factor_ex(const Tensor& A, bool pivot, bool check_errors) {
  check_for_lapack(A, "A");
  TORCH_CHECK(pivot, "there is no elimination without pivoting");
  const Tensor lu = column_copy(A);
  const Tensor pivots =
      detail::empty(after_batch(batch_of(A), std::min(A.size(-2), A.size(-1))), kInt, A.device());
  const Tensor info = run_lapack(Lapack::Lu, {.a = lu, .pivots = pivots});
  if (check_errors) check_info(info, kSingular);
  return {lu, pivots, info};
}

Pair linalg_lu_factor(const Tensor& A, bool pivot) {
  const auto [lu, pivots, info] = at::linalg_lu_factor_ex(A, pivot, /*check_errors=*/true);
  return {lu, pivots};
}

Tensor linalg_lu_solve(const Tensor& LU, const Tensor& pivots, const Tensor& B, bool left,
                       bool adjoint) {
  check_for_lapack(LU, "LU", /*square=*/true);
  check_same_device(LU, pivots, "pivots");
  const IntArrayRef sizes = LU.sizes().slice(0, LU.dim() - 1);
  TORCH_CHECK(pivots.scalar_type() == kInt && pivots.sizes() == sizes,
              "`pivots` should be of Int with sizes ", sizes, ", but it is of ",
              pivots.scalar_type(), " with ", pivots.sizes());
  return divided(Lapack::LuSolve, LU, pivots, B, left, {.transposed = adjoint});
}

Quadruple _linalg_solve_ex(const Tensor& A, const Tensor& B, bool left, bool check_errors) {
  check_matrices(A, "A", /*square=*/true);
  const bool has_vectors = holds_vectors(A, B.sizes());
  TORCH_CHECK(left || !has_vectors, "X A = B needs matrices for B, not the sizes ", B.sizes());
  const auto [lu, pivots, info] = native::linalg_lu_factor_ex(A, true, false);
  const Tensor x =
      divided(Lapack::LuSolve, lu, pivots, has_vectors ? B.unsqueeze(-1) : B, left, {});
  if (check_errors) check_info(info, kSingular);
  return {has_vectors ? x.squeeze_(-1) : x, lu, pivots, info};
}

Pair linalg_solve_ex(const Tensor& A, const Tensor& B, bool left, bool check_errors) {
  const auto [result, lu, pivots, info] = at::_linalg_solve_ex(A, B, left, check_errors);
  return {result, info};
}

Tensor linalg_solve(const Tensor& A, const Tensor& B, bool left) {
  return std::get<0>(at::_linalg_solve_ex(A, B, left, /*check_errors=*/true));
}

Tensor linalg_solve_triangular(const Tensor& self, const Tensor& B, bool upper, bool left,
                               bool unitriangular) {
  check_for_lapack(self, "A", /*square=*/true);
  return divided(Lapack::TriangularSolve, self, {}, B, left,
                 {.upper = upper, .unit_diagonal = unitriangular});
}

Pair linalg_inv_ex(const Tensor& A, bool check_errors) {
  check_matrices(A, "A", /*square=*/true);
  const auto [lu, pivots, info] = native::linalg_lu_factor_ex(A, true, check_errors);
  const Tensor identity = at::eye(A.size(-1), A.options());
  return {divided(Lapack::LuSolve, lu, pivots, identity, /*left=*/true, {}), info};
}

Tensor linalg_inv(const Tensor& A) {
  return std::get<0>(at::linalg_inv_ex(A, /*check_errors=*/true));
}

Triple _linalg_det(const Tensor& A) {
  const Elimination done(A);
  return {done.diagonal.prod(-1).mul_(done.sign), done.lu, done.pivots};
}

Quadruple _linalg_slogdet(const Tensor& A) {
  const Elimination done(A);
  return {done.diagonal.sign().prod(-1).mul_(done.sign), done.diagonal.abs().log_().sum(-1),
          done.lu, done.pivots};
}

Tensor linalg_det(const Tensor& A) { return std::get<0>(at::_linalg_det(A)); }

Pair linalg_slogdet(const Tensor& A) {
  const auto [sign, logarithm, lu, pivots] = at::_linalg_slogdet(A);
  return {sign, logarithm};
}

Tensor logdet(const Tensor& self) {
  const auto [sign, logarithm] = at::linalg_slogdet(self);
  return at::where(sign < 0, NAN, logarithm);
}

Tensor inverse(const Tensor& self) { return at::linalg_inv(self); }
Tensor det(const Tensor& self) { return at::linalg_det(self); }
Pair slogdet(const Tensor& self) { return at::linalg_slogdet(self); }

Pair linalg_cholesky_ex(const Tensor& self, bool upper, bool check_errors) {
  check_for_lapack(self, "A", /*square=*/true);
  const Tensor factor = column_copy(upper ? self.triu() : self.tril());
  const Tensor info = run_lapack(Lapack::Cholesky, {.a = factor, .reading = {.upper = upper}});
  if (check_errors)
    check_info(info, "is not positive-definite, nor is its top left corner of size");
  return {factor, info};
}

Tensor linalg_cholesky(const Tensor& self, bool upper) {
  return std::get<0>(at::linalg_cholesky_ex(self, upper, /*check_errors=*/true));
}

Tensor cholesky_solve(const Tensor& self, const Tensor& input2, bool upper) {
  check_for_lapack(input2, "input2", /*square=*/true);
  const auto divide = [&](const Tensor& known, bool transposed) {
    return divided(Lapack::TriangularSolve, input2, {}, known, /*left=*/true,
                   {.upper = upper, .transposed = transposed});
  };
  return divide(divide(self, upper), !upper);
}

Tensor cholesky_inverse(const Tensor& self, bool upper) {
  check_for_lapack(self, "self", /*square=*/true);
  if (self.numel() > 0) {
    const auto [is_singular, place] = (self.diagonal(0, -2, -1) == 0).max(-1);
    check_info((is_singular * (place + 1)).to(kInt, false, false, MemoryFormat::Contiguous),
               kSingular);
  }
  return native::cholesky_solve(at::eye(self.size(-1), self.options()), self, upper);
}

}  // namespace at::native
