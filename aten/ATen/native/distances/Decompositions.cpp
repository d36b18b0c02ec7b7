// Distances as norms of differences, which is how CUDA finds them.
//
// All differences at once would be d times as large as the result, so they are made for a band of
// rows at a time.
//
// In PyTorch: `pdist` in torch/_refs/nn/functional.
#include <ATen/native/distances/Distances.h>
#include <ATen/ops/distances.h>
#include <ATen/ops/distances_native.h>
#include <ATen/ops/pointwise.h>
#include <ATen/ops/rearrange.h>
#include <ATen/ops/reductions.h>
#include <c10/core/impl/Strides.h>

#include <cmath>

namespace at::native {
namespace {

// Where the pairs i < j lie in a flattened square matrix, on the device of `model`.
Tensor upper_triangle(int64_t n, const Tensor& model) {
  const Tensor pairs = at::triu_indices(n, n, 1, model.options().dtype(kLong));
  return pairs[1].add(pairs[0], n);
}

}  // namespace

void for_each_band(const Tensor& x1, const Tensor& x2, function_ref<void(const Band&)> visit) {
  constexpr int64_t kElements = 1 << 20;
  const int64_t pairs = c10::impl::checked_numel(checked_cdist_sizes(x1, x2, 1));
  const int64_t rows = std::max<int64_t>(x1.size(-2), 1);
  const int64_t step = 1 + kElements / std::max<int64_t>(pairs / rows * x1.size(-1), 1);
  for (int64_t first = 0; first < rows; first += step)
    visit({x1.slice(-2, first, first + step).unsqueeze(-2) - x2.unsqueeze(-3), first});
}

Tensor distance_slopes(const Tensor& gaps, const Tensor& distances, double p) {
  if (p == 0) return gaps.new_zeros(gaps.sizes());
  if (p == 1) return gaps.sign();
  if (std::isinf(p)) return gaps.sign() * (gaps.abs() == distances);
  // At a corner the slope is 0. Ones stand in there, so that a further derivative meets no NaN.
  const Tensor shares = gaps / at::where(distances == 0, 1, distances);
  if (p == 2) return at::where(distances == 0, 0, shares);
  return gaps.sign() * at::where(shares == 0, 1, shares.abs()).pow(p - 1);
}

Tensor condensed_form(const Tensor& square) {
  return square.flatten().index_select(0, upper_triangle(square.size(0), square));
}

Tensor square_form(const Tensor& condensed, int64_t n) {
  const Tensor places = upper_triangle(n, condensed);
  const Tensor upper = condensed.new_zeros(n * n).index_copy(0, places, condensed).view({n, n});
  return upper + upper.t();
}

}  // namespace at::native

namespace at::decomp {

using native::Band;

Tensor _cdist_forward(const Tensor& x1, const Tensor& x2, double p,
                      std::optional<int64_t> compute_mode) {
  native::checked_cdist_sizes(x1, x2, p);
  if (native::distances_by_product(x1, x2, p, compute_mode)) return at::_euclidean_dist(x1, x2);
  std::vector<Tensor> parts;
  native::for_each_band(x1, x2, [&](const Band& band) {
    parts.push_back(at::linalg_vector_norm(band.gaps, x1.size(-1) > 0 ? p : 1, -1));
  });
  return at::cat(parts, -2);
}

Tensor _cdist_backward(const Tensor& grad_output, const Tensor& x1, const Tensor& x2, double p,
                       const Tensor& cdist) {
  std::vector<Tensor> parts;
  native::for_each_band(x1, x2, [&](const Band& band) {
    const Tensor slopes = native::distance_slopes(band.gaps, band.of_pairs(cdist), p);
    parts.push_back((slopes * band.of_pairs(grad_output)).sum(-2));
  });
  return at::cat(parts, -2);
}

Tensor _pdist_forward(const Tensor& self, double p) {
  native::checked_pdist_size(self, p);
  return native::condensed_form(decomp::_cdist_forward(self, self, p, 2));
}

// A row is in a pair with every other, so this is the gradient of a symmetric `cdist`.
Tensor _pdist_backward(const Tensor& grad_output, const Tensor& self, double p,
                       const Tensor& pdist) {
  native::checked_pdist_size(self, p);
  return decomp::_cdist_backward(native::square_form(grad_output, self.size(0)), self, self, p,
                                 native::square_form(pdist, self.size(0)));
}

}  // namespace at::decomp
