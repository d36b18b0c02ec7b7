// Variances and norms.
#include <ATen/native/LineLayout.h>
#include <ATen/ops/factories.h>
#include <ATen/ops/linalg.h>
#include <ATen/ops/reductions.h>
#include <ATen/ops/reductions_native.h>

#include <cmath>

namespace at::native {
namespace {

using Pair = std::tuple<Tensor, Tensor>;
using Correction = std::optional<Scalar>;

struct Moments {
  Tensor variance;
  Tensor mean;
};

// Both are in Double, so that what is made of them is rounded only once.
Moments moments(const Tensor& self, OptionalIntArrayRef dim, const Correction& correction,
                bool keepdim) {
  TORCH_CHECK(self.is_floating_point(), "this works on reals, not on ", self.scalar_type());
  const DimSet set = DimSet::reduced(dim, self.dim());
  DimVector order;
  DimVector reduced;
  for (int64_t d = 0; d < self.dim(); ++d) (set.has(d) ? reduced : order).push_back(d);

  // The kernel needs the reduced dimensions side by side. If they are not, they move to the end.
  const int64_t count = std::ssize(reduced);
  const bool adjacent = count == 0 || reduced.back() - reduced[0] + 1 == count;
  order.append(reduced.begin(), reduced.end());
  const Tensor in = widened(adjacent ? self : self.permute(order));
  const Lines lines = lines_of(in, adjacent && count > 0 ? reduced[0] : self.dim() - count, count);

  const DimVector sizes = reduced_sizes(self.sizes(), set, keepdim);
  const Tensor squares = at::zeros(sizes, self.options().dtype(kDouble));
  const Tensor mean = at::full_like(squares, NAN);
  if (self.numel() > 0)
    moments_stub(self.device(), lines, mean.data_ptr<double>(), squares.data_ptr<double>());
  const double freedom = static_cast<double>(lines.length) - correction.value_or(1).toDouble();
  if (freedom <= 0 && squares.numel() > 0) {
    TORCH_WARN("a variance of ", lines.length, " elements with a correction of ",
               correction.value_or(1), " has no degrees of freedom");
  }
  return {squares.div_(std::max(freedom, 0.0)), mean};
}

Tensor norm_of_reals(const Tensor& x, double order, OptionalIntArrayRef dim, bool keepdim) {
  const IntArrayRef dims = dim.value_or(IntArrayRef());
  if (order == 2) return x.square().sum(dims, keepdim).sqrt_();
  if (order == 1) return x.abs().sum(dims, keepdim);
  if (order == 0) return x.ne(0).sum(dims, keepdim, x.scalar_type());
  if (x.numel() == 0) return x.sum(dims, keepdim);
  if (std::isinf(order))
    return order > 0 ? x.abs().amax(dims, keepdim) : x.abs().amin(dims, keepdim);
  return x.abs().pow_(order).sum(dims, keepdim).pow_(1 / order);
}

DimVector matrix_dims(const Tensor& self, OptionalIntArrayRef dim) {
  const DimVector dims = dim ? DimVector(*dim) : DimVector{0, 1};
  TORCH_CHECK(dim ? dims.size() == 2 : self.dim() == 2,
              "name the one dimension of the vectors or the two of the matrices in the sizes ",
              self.sizes());
  return dims;
}

}  // namespace

Tensor var(const Tensor& self, OptionalIntArrayRef dim, const Correction& correction,
           bool keepdim) {
  return as_dtype(moments(self, dim, correction, keepdim).variance, self.scalar_type());
}

Tensor std(const Tensor& self, OptionalIntArrayRef dim, const Correction& correction,
           bool keepdim) {
  return as_dtype(moments(self, dim, correction, keepdim).variance.sqrt_(), self.scalar_type());
}

Pair var_mean(const Tensor& self, OptionalIntArrayRef dim, const Correction& correction,
              bool keepdim) {
  const auto [variance, mean] = moments(self, dim, correction, keepdim);
  return {as_dtype(variance, self.scalar_type()), as_dtype(mean, self.scalar_type())};
}

Pair std_mean(const Tensor& self, OptionalIntArrayRef dim, const Correction& correction,
              bool keepdim) {
  const auto [variance, mean] = moments(self, dim, correction, keepdim);
  return {as_dtype(variance.sqrt_(), self.scalar_type()), as_dtype(mean, self.scalar_type())};
}

Tensor var(const Tensor& self, OptionalIntArrayRef dim, bool unbiased, bool keepdim) {
  return at::var(self, dim, Correction(unbiased ? 1 : 0), keepdim);
}

Tensor var(const Tensor& self, bool unbiased) {
  return native::var(self, std::nullopt, unbiased, false);
}

Tensor std(const Tensor& self, OptionalIntArrayRef dim, bool unbiased, bool keepdim) {
  return at::std(self, dim, Correction(unbiased ? 1 : 0), keepdim);
}

Tensor std(const Tensor& self, bool unbiased) {
  return native::std(self, std::nullopt, unbiased, false);
}

Pair var_mean(const Tensor& self, OptionalIntArrayRef dim, bool unbiased, bool keepdim) {
  return at::var_mean(self, dim, Correction(unbiased ? 1 : 0), keepdim);
}

Pair var_mean(const Tensor& self, bool unbiased) {
  return native::var_mean(self, std::nullopt, unbiased, false);
}

Pair std_mean(const Tensor& self, OptionalIntArrayRef dim, bool unbiased, bool keepdim) {
  return at::std_mean(self, dim, Correction(unbiased ? 1 : 0), keepdim);
}

Pair std_mean(const Tensor& self, bool unbiased) {
  return native::std_mean(self, std::nullopt, unbiased, false);
}

Tensor nanmean(const Tensor& self, OptionalIntArrayRef dim, bool keepdim,
               std::optional<ScalarType> dtype) {
  TORCH_CHECK(self.is_floating_point() && isFloatingType(dtype.value_or(kFloat)),
              "this works on reals, not on ",
              self.is_floating_point() ? *dtype : self.scalar_type());
  // A count may be too large for a 16-bit dtype, and so may a sum.
  const ScalarType result = dtype.value_or(self.scalar_type());
  const Tensor sums = self.nansum(dim, keepdim, isReducedFloatingType(result) ? kFloat : result);
  return as_dtype(sums / (~self.isnan()).sum(dim, keepdim), result);
}

Tensor linalg_vector_norm(const Tensor& self, const Scalar& ord, OptionalIntArrayRef dim,
                          bool keepdim, std::optional<ScalarType> dtype) {
  const ScalarType result = dtype.value_or(self.scalar_type());
  TORCH_CHECK(self.is_floating_point(), "this works on reals, not on ", self.scalar_type());
  TORCH_CHECK(promoteTypes(self.scalar_type(), result) == result, "the norm of a tensor of ",
              self.scalar_type(), " cannot be computed in ", result);
  const double order = ord.toDouble();
  const DimSet set = DimSet::reduced(dim, self.dim());
  for (int64_t d = 0; d < self.dim() && (order < 0 || std::isinf(order)); ++d) {
    TORCH_CHECK(!set.has(d) || self.size(d) > 0, "dimension ", d, " of the sizes ", self.sizes(),
                " is empty, and so has no norm of order ", ord);
  }
  const Tensor wide = as_dtype(self, isReducedFloatingType(result) ? kFloat : result);
  return as_dtype(norm_of_reals(wide, order, dim, keepdim), result);
}

Tensor linalg_norm(const Tensor& self, const std::optional<Scalar>& ord, OptionalIntArrayRef dim,
                   bool keepdim, std::optional<ScalarType> dtype) {
  TORCH_CHECK(!dim || dim->size() == 1 || dim->size() == 2, "name one dimension or two, not ",
              *dim);
  if (!ord || (dim ? dim->size() == 1 : self.dim() == 1)) {
    return at::linalg_vector_norm(self, ord.value_or(2), dim, keepdim, dtype);
  }
  return at::linalg_matrix_norm(self, *ord, matrix_dims(self, dim), keepdim, dtype);
}

Tensor linalg_norm(const Tensor& self, std::string_view ord, OptionalIntArrayRef dim, bool keepdim,
                   std::optional<ScalarType> dtype) {
  return at::linalg_matrix_norm(self, ord, matrix_dims(self, dim), keepdim, dtype);
}

Tensor norm(const Tensor& self, const Scalar& p) { return at::linalg_vector_norm(self, p); }

Tensor norm(const Tensor& self, const std::optional<Scalar>& p, IntArrayRef dim, bool keepdim) {
  return at::linalg_vector_norm(self, p.value_or(2), dim, keepdim);
}

Tensor norm(const Tensor& self, const std::optional<Scalar>& p, ScalarType dtype) {
  return native::norm(self, p, IntArrayRef(), false, dtype);
}

Tensor norm(const Tensor& self, const std::optional<Scalar>& p, IntArrayRef dim, bool keepdim,
            ScalarType dtype) {
  return native::norm(as_dtype(self, dtype), p, dim, keepdim);
}

}  // namespace at::native

std::tuple<at::Tensor, at::Tensor> at::var_mean(const Tensor& self, int dim) {
  return at::var_mean(self, IntArrayRef{dim});
}

std::tuple<at::Tensor, at::Tensor> at::std_mean(const Tensor& self, int dim) {
  return at::std_mean(self, IntArrayRef{dim});
}
