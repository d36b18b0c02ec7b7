// NumPy's histogram: a binary search finds each element's bin, and a scatter adds up the weights.
//
// In PyTorch: ATen/native/Histogram.cpp.
#include <ATen/native/Checks.h>
#include <ATen/ops/factories.h>
#include <ATen/ops/sorting.h>
#include <ATen/ops/sorting_native.h>

#include <cmath>

namespace at::native {

std::tuple<Tensor, Tensor> histogram(const Tensor& self, const Tensor& bins,
                                     const std::optional<Tensor>& weight, bool density) {
  check_domain(Domain::Reals, self.scalar_type());
  check_alike(self, bins, "bins");
  check_rank(bins, 1, "bins");
  TORCH_CHECK(bins.numel() >= 2, "a bin needs two edges, but `bins` has ", bins.numel());
  if (is_given(weight)) {
    check_alike(self, weight.value(), "weight");
    TORCH_CHECK(weight.value().sizes() == self.sizes(), "`weight` has sizes ",
                weight.value().sizes(), ", but the elements have ", self.sizes());
  }

  // Whatever lies outside the edges, or is NaN, goes to one more bin, which is then dropped.
  const int64_t count = bins.numel() - 1;
  const Tensor values = self.flatten();
  const Tensor places =
      at::bucketize(values, bins.slice(0, 1, -1), /*out_int32=*/false, /*right=*/true);
  places.masked_fill_(~((values >= bins[0]) & (values <= bins[-1])), count);
  const Tensor weights =
      is_given(weight) ? weight.value().flatten() : values.new_ones({}).expand_as(values);
  const Tensor totals =
      values.new_zeros({count + 1}).index_add_(0, places, weights).slice(0, 0, count);
  return {density ? totals / (totals.sum() * bins.diff()) : totals, bins.clone()};
}

std::tuple<Tensor, Tensor> histogram(const Tensor& self, int64_t bins,
                                     std::optional<ArrayRef<double>> range,
                                     const std::optional<Tensor>& weight, bool density) {
  TORCH_CHECK(bins > 0 && bins < INT64_MAX, "there cannot be ", bins, " bins");
  TORCH_CHECK(!range || range->size() == 2, "`range` should be two numbers, the outermost edges");
  double low = 0;
  double high = 1;
  if (range) {
    std::tie(low, high) = std::pair(range->front(), range->back());
  } else if (self.numel() > 0) {
    std::tie(low, high) = std::pair(self.min().item<double>(), self.max().item<double>());
  }
  TORCH_CHECK(low <= high && std::isfinite(high - low), "there are no bins from ", low, " to ",
              high);
  const double spare = low == high ? 0.5 : 0;
  const Tensor edges = at::linspace(low - spare, high + spare, bins + 1, self.options());
  return native::histogram(self, edges, weight, density);
}

}  // namespace at::native
