// Counting elements into bins.
//
// The kernel reads the input where it lies, in its own dtype, so only the bins take memory. It is
// in cpu/HistogramKernel.cpp and cuda/Histogram.cu.
//
// In PyTorch: ATen/native/SummaryOps.cpp and ATen/native/Histogram.cpp.
#include <ATen/TensorIterator.h>
#include <ATen/native/Checks.h>
#include <ATen/native/stubs/Histogram.h>
#include <ATen/ops/sorting_native.h>

#include <cmath>

namespace at::meta {

void histc(const Tensor& self, int64_t bins, const Scalar& /*min*/, const Scalar& /*max*/,
           Output& result) {
  check_domain(Domain::Reals, self.scalar_type());
  TORCH_CHECK(bins > 0, "there should be at least one bin, not ", bins);
  result.set_any_strides(bins, 1, self.scalar_type(), self.device());
}

}  // namespace at::meta

namespace at::native {
namespace {

void count_into(const Tensor& totals, Inputs operands, double low = 0, double high = 0) {
  TensorIteratorConfig config;
  for (const Tensor& operand : operands) config.add_input(operand);
  const TensorIterator iter(config.check_all_same_dtype(false));
  histogram_stub(totals.device(),
                 {iter.plan(), totals.data_ptr(), totals.scalar_type(), totals.numel(), low, high});
}

}  // namespace

Tensor bincount(const Tensor& self, const std::optional<Tensor>& weights, int64_t minlength) {
  check_has_elements(self);
  check_rank(self, 1, "self");
  TORCH_CHECK(minlength >= 0, "`minlength` cannot be ", minlength);
  check_domain(Domain::Integers, self.scalar_type());
  if (self.numel() == 0) return self.new_zeros(minlength, kLong);

  // The largest element decides the size of the result.
  const auto lowest = self.min().item<int64_t>();
  const auto highest = self.max().item<int64_t>();
  TORCH_CHECK(lowest >= 0 && highest < INT64_MAX, "there is no bin for ",
              lowest < 0 ? lowest : highest);
  const int64_t bins = std::max(highest + 1, minlength);
  if (!is_given(weights)) {
    Tensor counts = self.new_zeros(bins, kLong);
    count_into(counts, {self});
    return counts;
  }

  TORCH_CHECK(weights->sizes() == self.sizes(), "the weights have sizes ", weights->sizes(),
              ", not ", self.sizes());
  Tensor sums = self.new_zeros(bins, weights->scalar_type() == kFloat ? kFloat : kDouble);
  count_into(sums, {self, *weights});
  return sums;
}

void histc_out(const Tensor& self, int64_t bins, const Scalar& min, const Scalar& max,
               const Tensor& result) {
  // An empty range stands for that of the elements, which is widened if it is empty too.
  double low = min.toDouble();
  double high = max.toDouble();
  if (low == high && self.numel() > 0)
    std::tie(low, high) = std::pair(self.min().item<double>(), self.max().item<double>());
  if (low == high) std::tie(low, high) = std::pair(low - 1, high + 1);
  TORCH_CHECK(std::isfinite(low) && std::isfinite(high) && low <= high, "the range from ", low,
              " to ", high, " cannot be cut into bins");

  // The counts are exact, and are rounded once into the dtype of the input.
  const Tensor counts = self.new_zeros(bins, kLong);
  count_into(counts, {self}, low, high);
  result.copy_(counts);
}

}  // namespace at::native
