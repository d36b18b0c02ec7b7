// Operators that find or count equal elements. The sizes of most results depend on the data.
#include <ATen/native/Checks.h>
#include <ATen/ops/copy_native.h>
#include <ATen/ops/factories.h>
#include <ATen/ops/pointwise.h>
#include <ATen/ops/scans.h>
#include <ATen/ops/sorting.h>
#include <ATen/ops/sorting_native.h>

#include <cmath>

namespace at::native {
namespace {

using Distinct = std::tuple<Tensor, Tensor, Tensor>;

// The order that sorts the rows of a matrix: one stable sort for each column, from the last.
Tensor dictionary_order(const Tensor& rows) {
  Tensor order = rows.select(1, -1).argsort();
  for (int64_t column = rows.size(1) - 2; column >= 0; --column) {
    order = order.index_select(0, rows.select(1, column).index_select(0, order).argsort());
  }
  return order;
}

// Merges the equal neighbours among the slices along `dim`, or among the elements if there is none.
Distinct merge_equals(const Tensor& self, std::optional<int64_t> dim, bool sorts,
                      bool wants_inverse, bool wants_counts) {
  check_has_elements(self);
  const Tensor source = dim ? self : self.flatten();
  const int64_t along = maybe_wrap_dim(dim.value_or(0), source.dim(), /*wrap_scalar=*/false);
  const int64_t length = source.size(along);
  const TensorOptions longs = self.options().dtype(kLong);
  TORCH_CHECK(source.numel() > 0 || (length == 0 && std::ranges::count(source.sizes(), 0) == 1),
              "the slices along dimension ", along, " of the sizes ", self.sizes(), " are empty");
  Tensor inverse = at::empty(
      !wants_inverse ? IntArrayRef{0} : (dim ? IntArrayRef(length) : self.sizes()), longs);
  if (length == 0) return {source.clone(), inverse, at::empty(0, longs)};

  const Tensor unsorted = source.movedim(along, 0).reshape({length, -1});
  const Tensor order = sorts ? dictionary_order(unsorted) : at::arange(length, longs);
  const Tensor rows = unsorted.index_select(0, order);
  const Tensor starts_run = at::ones(length, longs.dtype(kBool));
  starts_run.slice(0, 1).copy_(rows.slice(0, 1).ne(rows.slice(0, 0, -1)).any(1));
  const Tensor starts = starts_run.nonzero().view(-1);

  if (wants_inverse) inverse.view(-1).scatter_(0, order, starts_run.cumsum(0).sub_(1));
  const Tensor values =
      source.movedim(along, 0).index_select(0, order.index_select(0, starts)).movedim(0, along);
  return {values, inverse,
          wants_counts ? at::diff(starts, 1, 0, std::nullopt, at::full(1, length, longs))
                       : at::empty(0, longs)};
}

}  // namespace

Distinct _unique2(const Tensor& self, bool /*sorted*/, bool return_inverse, bool return_counts) {
  return merge_equals(self, std::nullopt, /*sorts=*/true, return_inverse, return_counts);
}

Distinct unique_dim(const Tensor& self, int64_t dim, bool /*sorted*/, bool return_inverse,
                    bool return_counts) {
  return merge_equals(self, dim, /*sorts=*/true, return_inverse, return_counts);
}

Distinct unique_consecutive(const Tensor& self, bool return_inverse, bool return_counts,
                            std::optional<int64_t> dim) {
  return merge_equals(self, dim, /*sorts=*/false, return_inverse, return_counts);
}

Tensor bincount(const Tensor& self, const std::optional<Tensor>& weights, int64_t minlength) {
  check_has_elements(self);
  check_rank(self, 1, "self");
  TORCH_CHECK(minlength >= 0, "`minlength` cannot be ", minlength);
  check_domain(Domain::Integers, self.scalar_type());
  const Tensor bins = as_dtype(self, kLong);
  if (self.numel() == 0) return bins.new_zeros(minlength);
  const auto lowest = bins.min().item<int64_t>();
  const auto highest = bins.max().item<int64_t>();
  TORCH_CHECK(lowest >= 0 && highest < INT64_MAX, "there is no bin for ",
              lowest < 0 ? lowest : highest);

  Tensor amounts = bins.new_ones({}).expand(self.sizes());
  if (is_given(weights)) {
    amounts = weights.value();
    TORCH_CHECK(amounts.sizes() == self.sizes(), "the weights have sizes ", amounts.sizes(),
                ", not ", self.sizes());
    if (amounts.scalar_type() != kFloat) amounts = as_dtype(amounts, kDouble);
  }
  return amounts.new_zeros(std::max(highest + 1, minlength)).index_add_(0, bins, amounts);
}

Tensor histc(const Tensor& self, int64_t bins, const Scalar& min, const Scalar& max) {
  check_domain(Domain::Reals, self.scalar_type());
  TORCH_CHECK(bins > 0, "there should be at least one bin, not ", bins);
  if (self.is_meta()) return self.new_empty(bins);
  const Tensor x = widened(self).view(-1);
  double low = min.toDouble();
  double high = max.toDouble();
  if (low == high && x.numel() > 0)
    std::tie(low, high) = std::pair(x.min().item<double>(), x.max().item<double>());
  if (low == high) std::tie(low, high) = std::pair(low - 1, high + 1);
  TORCH_CHECK(std::isfinite(low) && std::isfinite(high) && low <= high, "the range from ", low,
              " to ", high, " cannot be cut into bins");
  const Tensor places = (x.masked_select((x >= low) & (x <= high)) - low) * bins / (high - low);
  return places.nan_to_num_(0, 0, 0)
      .to(kLong)
      .clamp_(0, bins - 1)
      .bincount(std::nullopt, bins)
      .to(self.scalar_type());
}

Tensor isin(const Tensor& elements, const Tensor& test_elements, bool /*assume_unique*/,
            bool invert) {
  const ScalarType dtype = native::result_type(elements, test_elements);
  if (test_elements.numel() == 0) return elements.new_full(elements.sizes(), invert, kBool);
  const Tensor wanted = as_dtype(elements, dtype);
  Tensor known = test_elements.to(elements.device(), dtype).flatten();
  // A NaN equals nothing, and would mislead the search, so a copy of some number takes its place.
  const Tensor sorted = std::get<0>(known.sort());
  known = std::get<0>(at::where(sorted.isnan(), sorted[0], sorted).sort());
  const Tensor nearest = known.take(at::searchsorted(known, wanted).clamp_max_(known.numel() - 1));
  return invert ? nearest != wanted : nearest == wanted;
}

Tensor isin(const Tensor& elements, const Scalar& test_element, bool /*assume_unique*/,
            bool invert) {
  return invert ? elements != test_element : elements == test_element;
}

}  // namespace at::native
