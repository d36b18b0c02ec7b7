#include <ATen/native/Checks.h>
#include <ATen/native/Distances.h>
#include <autograd/formulas/Formulas.h>

#include <cmath>

namespace torch::autograd::formulas {

using native::DimSet;

Tensor with_reduced_dims(const Tensor& reduced, int64_t rank, OptionalIntArrayRef dims,
                         bool keepdim) {
  if (keepdim || !dims || dims->empty()) return reduced;
  const DimSet set(*dims, rank);
  Tensor result = reduced;
  for (int64_t d = 0; d < rank; ++d) {
    if (set.has(d)) result = result.unsqueeze(d);
  }
  return result;
}

Tensor spread(const Tensor& grad, IntArrayRef sizes, OptionalIntArrayRef dims, bool keepdim) {
  return with_reduced_dims(grad, std::ssize(sizes), dims, keepdim).expand(sizes);
}

int64_t reduced_count(IntArrayRef sizes, OptionalIntArrayRef dims) {
  const DimSet set = DimSet::reduced(dims, std::ssize(sizes));
  int64_t count = 1;
  for (int64_t d = 0; d < std::ssize(sizes); ++d) count *= set.has(d) ? sizes[d] : 1;
  return count;
}

Tensor shared_among_ties(const Tensor& grad, const Tensor& self, const Tensor& result,
                         IntArrayRef dims, bool keepdim) {
  const Tensor winners =
      (self == with_reduced_dims(result, self.dim(), dims, keepdim)) | self.isnan();
  return only_where(winners, with_reduced_dims(grad, self.dim(), dims, keepdim) /
                                 winners.sum(dims, /*keepdim=*/true));
}

Tensor shared_among_equals(const Tensor& grad, const Tensor& self, const Tensor& result,
                           IntArrayRef dims, bool keepdim) {
  const Tensor winners = self == with_reduced_dims(result, self.dim(), dims, keepdim);
  return with_reduced_dims(grad, self.dim(), dims, keepdim) / winners.sum(dims, /*keepdim=*/true) *
         winners;
}

Tensor to_picked(const Tensor& grad, IntArrayRef sizes, int64_t dim, const Tensor& indices,
                 bool keepdim) {
  const int64_t rank = std::ssize(sizes);
  const Tensor values = with_reduced_dims(grad, rank, dim, keepdim);
  const Tensor places = with_reduced_dims(indices, rank, dim, keepdim);
  return grad.new_zeros(sizes).scatter_(dim, places, values);
}

Tensor both_extremes_gradient(const variable_list& grads, const Tensor& self, const Tensor& min,
                              const Tensor& max, std::optional<int64_t> dim, bool keepdim) {
  const IntArrayRef dims = dim ? IntArrayRef(*dim) : IntArrayRef();
  return shared_among_equals(grads[0], self, min, dims, keepdim) +
         shared_among_equals(grads[1], self, max, dims, keepdim);
}

Tensor variance_gradient(const Tensor& grad, const Tensor& self, OptionalIntArrayRef dims,
                         const std::optional<Scalar>& correction, bool keepdim) {
  const double freedom =
      static_cast<double>(reduced_count(self.sizes(), dims)) - correction.value_or(1).toDouble();
  const Tensor distance = self - self.mean(dims, /*keepdim=*/true);
  if (freedom <= 0)
    return with_reduced_dims(grad, self.dim(), dims, keepdim) * distance.abs() * HUGE_VAL;
  return with_reduced_dims(grad, self.dim(), dims, keepdim) * (2 / freedom) * distance;
}

Tensor moments_gradient(const Tensor& variance_grad, const Tensor& mean_grad, const Tensor& self,
                        OptionalIntArrayRef dims, const std::optional<Scalar>& correction,
                        bool keepdim) {
  if (!mean_grad.defined())
    return variance_gradient(variance_grad, self, dims, correction, keepdim);
  Tensor total = spread(mean_grad, self.sizes(), dims, keepdim) / reduced_count(self.sizes(), dims);
  if (variance_grad.defined())
    total = total + variance_gradient(variance_grad, self, dims, correction, keepdim);
  return total;
}

// Where a norm has a corner, as at zero, the gradient is the smallest of the slopes there.
Tensor norm_gradient(const Tensor& grad, const Tensor& self, const Tensor& result,
                     const Scalar& order, OptionalIntArrayRef dims, bool keepdim) {
  const double p = order.toDouble();
  if (p == 0) return {};
  if (std::isinf(p))
    return self.sign() *
           shared_among_ties(grad, self.abs(), result, dims.value_or(IntArrayRef()), keepdim);
  const Tensor outer = with_reduced_dims(grad, self.dim(), dims, keepdim);
  const Tensor length = with_reduced_dims(result, self.dim(), dims, keepdim);
  if (p == 1) return self.sign() * outer;
  if (p == 2) return quotient_or_zero(self, length) * outer;
  const Tensor is_flat = (self == 0) | (length == 0);
  const Tensor ratio = at::where(is_flat, 1, quotient_or_zero(self.abs(), length));
  return at::where(is_flat, 0, self.sign() * ratio.pow(p - 1) * outer);
}

Tensor distances_gradient(const Tensor& grad, const Tensor& from, const Tensor& to,
                          const Tensor& distances, double order, std::optional<int64_t> mode) {
  if (order == 0 || from.numel() == 0 || to.numel() == 0) return zeros_like(from);
  if (native::distances_by_product(from, to, order, mode)) {
    const Tensor pulls = quotient_or_zero(grad, distances);
    return from * pulls.sum(-1, /*keepdim=*/true) - pulls.matmul(to);
  }
  const int64_t step = native::rows_at_once(from, to);
  variable_list parts;
  for (int64_t first = 0; first < from.size(-2); first += step) {
    const auto rows = [&](const Tensor& t) { return t.slice(-2, first, first + step); };
    const Tensor differences = rows(from).unsqueeze(-2) - to.unsqueeze(-3);
    parts.push_back(
        norm_gradient(rows(grad), differences, rows(distances), order, -1, false).sum(-2));
  }
  return cat(parts, -2);
}

}  // namespace torch::autograd::formulas
