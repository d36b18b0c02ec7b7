// Operators that order the elements along a dimension, or search among ordered ones.
#include <ATen/native/Checks.h>
#include <ATen/native/LineLayout.h>
#include <ATen/ops/copy_native.h>
#include <ATen/ops/factories.h>
#include <ATen/ops/pointwise.h>
#include <ATen/ops/sorting.h>
#include <ATen/ops/sorting_native.h>

#include <cmath>

namespace at::native {
namespace {

using Picked = std::tuple<Tensor, Tensor>;

// The places along `dim` of the elements that have these ranks.
Tensor places_of(const Tensor& self, int64_t dim, Ranks ranks) {
  if (self.dim() == 0) return at::zeros({}, self.options().dtype(kLong));
  const Tensor rows = in_line_dtype(self.transpose(dim, -1));
  DimVector sizes(rows.sizes());
  sizes.back() = ranks.count;
  const Tensor places = detail::empty(sizes, kLong, self.device());
  order_stub(self.device(), lines_of(rows, rows.dim() - 1), ranks, places.data_ptr<int64_t>());
  return places.transpose_(dim, -1).contiguous();
}

Picked picked(const Tensor& self, int64_t dim, const Tensor& places, bool keepdim = true) {
  const Tensor values = self.gather(dim, places);
  return keepdim ? Picked(values, places) : Picked(values.squeeze_(dim), places.squeeze_(dim));
}

// The size of `dim`, from which one element is to be picked.
int64_t length_to_pick_from(const Tensor& self, int64_t dim) {
  const int64_t length = size_or_one(self, maybe_wrap_dim(dim, self.dim()));
  TORCH_CHECK_INDEX(length > 0, "dimension ", dim, " of the sizes ", self.sizes(),
                    " is empty, so there is no element to pick");
  check_domain(Domain::Numbers, self.scalar_type());
  return length;
}

Tensor in_order(const Tensor& sequence, const std::optional<Tensor>& sorter) {
  if (!is_given(sorter)) return sequence;
  const Tensor& order = sorter.value();
  check_same_device(sequence, order, "sorter");
  TORCH_CHECK(order.scalar_type() == kLong && order.sizes() == sequence.sizes(),
              "`sorter` should be of Long with sizes ", sequence.sizes(), ", but it is of ",
              order.scalar_type(), " with ", order.sizes());
  return sequence.gather(-1, order);
}

}  // namespace

Picked sort(const Tensor& self, std::optional<bool> /*stable*/, int64_t dim, bool descending) {
  dim = maybe_wrap_dim(dim, self.dim());
  const auto [values, places] =
      picked(self, dim, places_of(self, dim, {0, size_or_one(self, dim), descending}));
  if (self.is_contiguous()) return {values, places};
  return {at::empty_like(self).copy_(values), at::empty_like(self, kLong).copy_(places)};
}

Picked sort(const Tensor& self, int64_t dim, bool descending) {
  return self.sort(/*stable=*/true, dim, descending);
}

Tensor argsort(const Tensor& self, int64_t dim, bool descending) {
  return std::get<1>(self.sort(dim, descending));
}

Tensor argsort(const Tensor& self, bool stable, int64_t dim, bool descending) {
  return std::get<1>(self.sort(stable, dim, descending));
}

Picked topk(const Tensor& self, int64_t k, int64_t dim, bool largest, bool /*sorted*/) {
  dim = maybe_wrap_dim(dim, self.dim());
  check_domain(Domain::Numbers, self.scalar_type());
  TORCH_CHECK(k >= 0 && k <= size_or_one(self, dim), "there are no top ", k, " along dimension ",
              dim, " of the sizes ", self.sizes());
  return picked(self, dim, places_of(self, dim, {0, k, largest}));
}

Picked kthvalue(const Tensor& self, int64_t k, int64_t dim, bool keepdim) {
  const int64_t length = length_to_pick_from(self, dim);
  TORCH_CHECK(k >= 1 && k <= length, "`k` must be from 1 to ", length, ", not ", k);
  return picked(self, dim, places_of(self, dim, {k - 1, 1, false}), keepdim);
}

Picked median(const Tensor& self, int64_t dim, bool keepdim) {
  Tensor places = places_of(self, dim, {(length_to_pick_from(self, dim) - 1) / 2, 1, false});
  if (self.is_floating_point()) {
    const auto [largest, first_nan] = self.max(dim, /*keepdim=*/true);
    places = at::where(largest.isnan(), first_nan, places);
  }
  return picked(self, dim, places, keepdim);
}

Tensor median(const Tensor& self) {
  if (self.numel() > 0) return std::get<0>(self.flatten().median(0));
  return self.new_full({}, NAN, kDouble).to(self.scalar_type());
}

Tensor searchsorted(const Tensor& sorted_sequence, const Tensor& self, bool out_int32, bool right,
                    std::optional<std::string_view> side, const std::optional<Tensor>& sorter) {
  TORCH_CHECK(!side || side == "left" || side == "right",
              "`side` should be 'left' or 'right', not '", *side, "'");
  TORCH_CHECK(!right || side != "left", "`right` is set, but `side` is 'left'");
  check_same_device(sorted_sequence, self, "self");
  const int64_t last = sorted_sequence.dim() - 1;
  TORCH_CHECK(last == 0 || (last > 0 && self.dim() == last + 1 &&
                            self.sizes().slice(0, last) == sorted_sequence.sizes().slice(0, last)),
              "the sorted sequence should be a vector, or have a row for each row of the values, "
              "but the sizes are ",
              sorted_sequence.sizes(), " and ", self.sizes());
  TORCH_CHECK(!out_int32 || sorted_sequence.size(last) < INT32_MAX,
              "an Int cannot hold a place among ", sorted_sequence.size(last), " elements");

  const ScalarType dtype = native::result_type(sorted_sequence, self);
  const Tensor sorted = in_line_dtype(as_dtype(in_order(sorted_sequence, sorter), dtype));
  const Tensor wanted = in_line_dtype(as_dtype(self, dtype));
  const Tensor places = detail::empty(self.sizes(), kLong, self.device());
  search_stub(self.device(), lines_of(sorted, last), lines_of(wanted, last, wanted.dim() - last),
              right || side == "right", places.data_ptr<int64_t>());
  return as_dtype(places, out_int32 ? kInt : kLong);
}

Tensor searchsorted(const Tensor& sorted_sequence, const Scalar& self, bool out_int32, bool right,
                    std::optional<std::string_view> side, const std::optional<Tensor>& sorter) {
  const TensorOptions options =
      sorted_sequence.options().dtype(native::result_type(sorted_sequence, self));
  return at::searchsorted(sorted_sequence, at::scalar_tensor(self, options), out_int32, right, side,
                          sorter);
}

Tensor bucketize(const Tensor& self, const Tensor& boundaries, bool out_int32, bool right) {
  check_rank(boundaries, 1, "boundaries");
  return at::searchsorted(boundaries, self, out_int32, right);
}

}  // namespace at::native
