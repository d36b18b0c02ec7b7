// What is read off the singular values and the eigenvalues: ranks, pseudoinverses, least squares.
//
// All are composed of the operators in Factorizations.cpp. With A = U diag(S) Vᵀ, the pseudoinverse
// is V diag(1 / S) Uᵀ, leaving out the values that are only rounding errors.
//
// In PyTorch: ATen/native/LinearAlgebra.cpp and ATen/native/BatchLinearAlgebra.cpp.
#include <ATen/ExpandUtils.h>
#include <ATen/native/linalg/Matrices.h>
#include <ATen/ops/copy.h>
#include <ATen/ops/linalg.h>
#include <ATen/ops/linalg_native.h>
#include <ATen/ops/pointwise.h>
#include <c10/core/GradMode.h>
#include <c10/core/impl/LocalDispatchKeySet.h>

#include <cfloat>

namespace at::native {
namespace {

using Pair = std::tuple<Tensor, Tensor>;
using Triple = std::tuple<Tensor, Tensor, Tensor>;
using Driver = std::optional<std::string_view>;
using Tolerance = std::optional<Tensor>;

// The gradient of the values is made from the vectors.
bool needs_vectors(const Tensor& matrices) {
  return matrices.requires_grad() && GradMode::is_enabled();
}

Tolerance as_tolerance(const Tensor& matrices, std::optional<double> number) {
  return number ? Tolerance(matrices.new_full({}, *number)) : std::nullopt;
}

// Which of the singular `values` of `matrices` are more than rounding errors.
Tensor significant(const Tensor& values, const Tensor& matrices, const Tolerance& atol,
                   const Tolerance& rtol) {
  if (values.numel() == 0) return values > 0;
  const Tensor absolute = is_given(atol) ? *atol : values.new_zeros({});
  const double epsilon = values.scalar_type() == kFloat ? FLT_EPSILON : DBL_EPSILON;
  const auto longer = static_cast<double>(std::max(matrices.size(-2), matrices.size(-1)));
  const Tensor relative =
      is_given(rtol) ? *rtol : at::where(absolute > 0, 0, values.new_full({}, epsilon * longer));
  return values > at::maximum(absolute, relative * values.amax(-1)).unsqueeze(-1);
}

// The reciprocals of the values that are kept, and zero for the others.
Tensor reciprocals(const Tensor& values, const Tensor& kept) {
  return at::where(kept, values.reciprocal(), 0).unsqueeze(-2);
}

}  // namespace

Triple linalg_svd(const Tensor& A, bool full_matrices, Driver driver) {
  return at::_linalg_svd(A, full_matrices, /*compute_uv=*/true, driver);
}

Tensor linalg_svdvals(const Tensor& A, Driver driver) {
  return std::get<1>(at::_linalg_svd(A, /*full_matrices=*/false, needs_vectors(A), driver));
}

Triple svd(const Tensor& self, bool some, bool compute_uv) {
  if (compute_uv) {
    const auto [left, values, right] = at::linalg_svd(self, !some);
    return {left, values, right.mT()};
  }
  const Tensor values = at::linalg_svdvals(self);
  const auto zeros = [&](int64_t side) {
    return self.new_zeros(after_batch(batch_of(self), {side, side}));
  };
  return {zeros(self.size(-2)), values, zeros(self.size(-1)).mT()};
}

Pair linalg_eigh(const Tensor& self, std::string_view UPLO) { return at::_linalg_eigh(self, UPLO); }

Tensor linalg_eigvalsh(const Tensor& self, std::string_view UPLO) {
  return std::get<0>(at::_linalg_eigh(self, UPLO, needs_vectors(self)));
}

Tensor linalg_pinv(const Tensor& self, const Tolerance& atol, const Tolerance& rtol,
                   bool hermitian) {
  const c10::impl::ExcludeDispatchKeyGuard full_precision(c10::autocast_dispatch_keyset);
  const auto invert = [&](const Tensor& left, const Tensor& values, const Tensor& right) {
    return (right * reciprocals(values, significant(values.abs(), self, atol, rtol)))
        .matmul(left.mT());
  };
  if (hermitian) {
    const auto [values, vectors] = at::linalg_eigh(self);
    return invert(vectors, values, vectors);
  }
  const auto [left, values, right] = at::svd(self);
  return invert(left, values, right);
}

Tensor linalg_pinv(const Tensor& self, std::optional<double> atol, std::optional<double> rtol,
                   bool hermitian) {
  return at::linalg_pinv(self, as_tolerance(self, atol), as_tolerance(self, rtol), hermitian);
}

Tensor linalg_pinv(const Tensor& self, double rcond, bool hermitian) {
  return at::linalg_pinv(self, 0.0, rcond, hermitian);
}

Tensor pinverse(const Tensor& self, double rcond) { return at::linalg_pinv(self, rcond); }

Tensor linalg_matrix_rank(const Tensor& input, const Tolerance& atol, const Tolerance& rtol,
                          bool hermitian) {
  const NoGradGuard no_grad;
  const Tensor values = hermitian ? at::linalg_eigvalsh(input).abs() : at::linalg_svdvals(input);
  return significant(values, input, atol, rtol).sum(-1);
}

Tensor linalg_matrix_rank(const Tensor& self, std::optional<double> atol,
                          std::optional<double> rtol, bool hermitian) {
  return at::linalg_matrix_rank(self, as_tolerance(self, atol), as_tolerance(self, rtol),
                                hermitian);
}

Tensor linalg_matrix_rank(const Tensor& self, double tol, bool hermitian) {
  return at::linalg_matrix_rank(self, tol, 0.0, hermitian);
}

// Every driver goes by the singular values, which is right whatever the rank.
std::tuple<Tensor, Tensor, Tensor, Tensor> linalg_lstsq(const Tensor& self, const Tensor& b,
                                                        std::optional<double> rcond,
                                                        Driver driver) {
  const std::string_view name = driver.value_or("gelsy");
  const bool gives_values = name == "gelsd" || name == "gelss";
  TORCH_CHECK(gives_values || name == "gels" || name == "gelsy",
              "the driver should be 'gels', 'gelsy', 'gelsd' or 'gelss', not '", name, "'");
  check_for_lapack(self, "A");
  check_alike(self, b, "b");
  const bool has_vectors = holds_vectors(self, b.sizes());
  const Tensor known = has_vectors ? b.unsqueeze(-1) : b;
  TORCH_CHECK(known.dim() == self.dim() && known.size(-2) == self.size(-2),
              "no X fits A X = B where A has sizes ", self.sizes(), " and B ", b.sizes());
  const DimVector batch = infer_size_dimvector(batch_of(self), batch_of(known));

  const auto [left, values, right] = at::svd(self);
  const Tensor kept =
      significant(values, self, {}, as_tolerance(self, rcond >= 0 ? rcond : std::nullopt));
  const Tensor x = column_copy((right * reciprocals(values, kept)).matmul(left.mT().matmul(known)));
  const bool gives_residuals = name != "gelsy" && self.size(-2) > self.size(-1) &&
                               (name == "gels" || self.is_meta() || kept.all().item<bool>());
  return {has_vectors ? x.squeeze(-1) : x,
          gives_residuals ? (self.matmul(x) - known).square().sum(-2) : self.new_empty(0),
          name == "gels" ? self.new_empty(0, kLong) : kept.sum(-1).expand(batch).contiguous(),
          gives_values ? values.expand(after_batch(batch, -1)).contiguous() : self.new_empty(0)};
}

// Gram and Schmidt's method, in Double. A second pass removes what rounding left of the first.
Tensor _orthonormal_columns(const Tensor& self) {
  check_rank(self, 2, "self");
  check_domain(Domain::Reals, self.scalar_type());
  TORCH_CHECK(self.size(0) >= self.size(1), "a matrix with sizes ", self.sizes(),
              " has too many columns for them to be orthogonal");
  const Tensor vectors = at::_to_copy(self.t(), kDouble, false, MemoryFormat::Contiguous);
  for (int64_t i = 0; i < vectors.size(0); ++i) {
    const Tensor done = vectors.narrow(0, 0, i);
    const Tensor next = vectors.select(0, i);
    for (int pass = 0; pass < 2 && i > 0; ++pass) next.sub_(done.t().mv(done.mv(next)));
    next.div_(next.norm());
  }
  return at::_to_copy(vectors.t(), self.scalar_type(), false, MemoryFormat::Contiguous);
}

}  // namespace at::native
