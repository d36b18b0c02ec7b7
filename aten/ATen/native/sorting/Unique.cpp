// Operators that merge equal elements: sort them, and keep the first of each run.
//
// They are made of other operators. The sizes of their results depend on the data, so the host
// waits for the number of runs, and they do not work on Meta.
//
// In PyTorch: ATen/native/Unique.cpp.
#include <ATen/native/Checks.h>
#include <ATen/ops/factories.h>
#include <ATen/ops/scans.h>
#include <ATen/ops/sorting_native.h>

#include <algorithm>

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

  // Each slice becomes a row. A run starts at a row that differs from the one before it.
  const Tensor unsorted = source.movedim(along, 0).reshape({length, -1});
  const Tensor order = sorts ? dictionary_order(unsorted) : at::arange(length, longs);
  const Tensor rows = unsorted.index_select(0, order);
  const Tensor starts_run = at::ones(length, longs.dtype(kBool));
  starts_run.slice(0, 1).copy_(rows.slice(0, 1).ne(rows.slice(0, 0, -1)).any(1));
  const Tensor starts = starts_run.nonzero().view(-1);

  // A row is in the run that started last, and a run lasts until the next one starts.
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

}  // namespace at::native
