// Indexing along one dimension: by a vector of slices, or by an index for each element.
#include <ATen/ExpandUtils.h>
#include <ATen/MemoryOverlap.h>
#include <ATen/native/Checks.h>
#include <ATen/native/LineLayout.h>
#include <ATen/native/indexing/IndexedView.h>
#include <ATen/native/views/ViewGeometry.h>
#include <ATen/ops/factories.h>
#include <ATen/ops/factories_native.h>
#include <ATen/ops/indexing.h>
#include <ATen/ops/indexing_native.h>
#include <ATen/ops/pointwise.h>
#include <ATen/ops/views_native.h>

namespace at::native {
namespace {

Tensor at_least_vector(const Tensor& tensor) {
  return tensor.dim() == 0 ? native::unsqueeze(tensor, 0) : tensor;
}

void check_index(const Tensor& index) {
  TORCH_CHECK(index.scalar_type() == kLong || index.scalar_type() == kInt || index.numel() == 0,
              "the index must be of Long or Int, not ", index.scalar_type());
}

// `sizes` are those of the selection, and `index` broadcasts to them.
IndexedView select_along(const Tensor& self, int64_t dim, const Tensor& index, IntArrayRef sizes,
                         bool raises_index_error) {
  const Tensor offsets = at::zeros(index.sizes(), self.options().dtype(kLong));
  add_offsets(offsets, self, dim, index, /*allows_negative=*/false, raises_index_error);
  ViewGeometry origin(at_least_vector(self));
  origin.sizes = DimVector(sizes);
  origin.strides[dim] = 0;
  return {origin.view_of(self), offsets};
}

IndexedView select_slices(const Tensor& self, int64_t dim, const Tensor& index) {
  check_index(index);
  TORCH_CHECK_INDEX(index.dim() <= 1, "the index must be a vector, but its sizes are ",
                    index.sizes());
  DimVector sizes(at_least_vector(self).sizes());
  sizes[dim] = index.numel();
  DimVector index_sizes(sizes.size() - dim, 1);
  index_sizes[0] = index.numel();
  return select_along(self, dim, native::view(index, index_sizes), sizes,
                      /*raises_index_error=*/size_or_one(self, dim) > 0);
}

// `index` may be no larger than `tensor`, which is called `name`, except along `free_dim`.
void check_covers(const Tensor& tensor, const Tensor& index, int64_t free_dim, const char* name) {
  bool covers = std::max<int64_t>(tensor.dim(), 1) == std::max<int64_t>(index.dim(), 1);
  for (int64_t d = 0; covers && d < index.dim(); ++d)
    covers = d == free_dim || index.size(d) <= size_or_one(tensor, d);
  TORCH_CHECK(covers, "an index with sizes ", index.sizes(), " does not fit within `", name,
              "`, which has sizes ", tensor.sizes());
}

IndexedView select_elements(const Tensor& self, int64_t dim, const Tensor& index) {
  check_index(index);
  check_covers(self, index, dim, "self");
  const Tensor indices = at_least_vector(index);
  return select_along(self, dim, indices, indices.sizes(), /*raises_index_error=*/false);
}

void check_writable(const Tensor& self, const Tensor& index, const Tensor& source,
                    const char* name) {
  check_alike(self, source, name);
  assert_no_internal_overlap(self);
  assert_no_overlap(self, index);
  assert_no_overlap(self, source);
}

Tensor& scatter_into(Tensor& self, int64_t dim, const Tensor& index, const Tensor& src,
                     Indexed access) {
  dim = maybe_wrap_dim(dim, self.dim());
  check_writable(self, index, src, "src");
  if (index.numel() == 0) return self;
  check_covers(src, index, -1, "src");
  const IndexedView selection = select_elements(self, dim, index);
  ViewGeometry part(at_least_vector(src));
  part.sizes = DimVector(selection.origin.sizes());
  selection.write(part.view_of(src), access);
  return self;
}

Indexed access_for(std::string_view reduce) {
  TORCH_CHECK(reduce == "add" || reduce == "multiply",
              "`reduce` should be 'add' or 'multiply', not '", reduce, "'");
  return reduce == "add" ? Indexed::Accumulate : Indexed::Multiply;
}

void check_long(const Tensor& index) {
  TORCH_CHECK(index.scalar_type() == kLong, "the index must be of Long, not ", index.scalar_type());
}

// Those that are out of range stay as they are, for the error to quote.
Tensor counted_from_start(const Tensor& index, int64_t size) {
  return at::where((index < 0) & (index >= -size), index + size, index);
}

}  // namespace

Tensor index_select(const Tensor& self, int64_t dim, const Tensor& index) {
  dim = maybe_wrap_dim(dim, self.dim());
  TORCH_CHECK(self.dim() > 0 || index.numel() == 1, "a 0-dim tensor takes one index, not ",
              index.numel());
  const IndexedView selection = select_slices(self, dim, index);
  Tensor result =
      detail::empty_as(self, self.dim() == 0 ? IntArrayRef() : selection.origin.sizes());
  selection.read(at_least_vector(result));
  return result;
}

Tensor& index_add_(Tensor& self, int64_t dim, const Tensor& index, const Tensor& source,
                   const Scalar& alpha) {
  dim = maybe_wrap_dim(dim, self.dim());
  check_writable(self, index, source, "source");
  const IndexedView selection = select_slices(self, dim, index);
  TORCH_CHECK(at_least_vector(source).sizes() == selection.origin.sizes(), "`source` has sizes ",
              source.sizes(), ", but the index picks ", selection.origin.sizes());
  selection.write(
      alpha.equal(1) ? source : source * native::scalar_tensor(alpha, source.scalar_type()),
      Indexed::Accumulate);
  return self;
}

Tensor index_add(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source,
                 const Scalar& alpha) {
  return self.clone(MemoryFormat::Contiguous).index_add_(dim, index, source, alpha);
}

Tensor& index_copy_(Tensor& self, int64_t dim, const Tensor& index, const Tensor& source) {
  dim = maybe_wrap_dim(dim, self.dim());
  check_long(index);
  check_writable(self, index, source, "source");
  const IndexedView selection = select_slices(self, dim, index);
  const Tensor slices = at_least_vector(source);
  TORCH_CHECK_INDEX(slices.dim() == selection.origin.dim() && slices.size(dim) == index.numel(),
                    "`source` has sizes ", source.sizes(), ", but the index picks ",
                    selection.origin.sizes());
  TORCH_CHECK(slices.sizes() == selection.origin.sizes(), "`source` has sizes ", source.sizes(),
              ", but the index picks ", selection.origin.sizes());
  selection.write(slices);
  return self;
}

Tensor index_copy(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source) {
  return self.clone(MemoryFormat::Contiguous).index_copy_(dim, index, source);
}

Tensor& index_fill_(Tensor& self, int64_t dim, const Tensor& index, const Tensor& value) {
  dim = maybe_wrap_dim(dim, self.dim());
  TORCH_CHECK_INDEX(index.scalar_type() == kLong, "the index must be of Long, not ",
                    index.scalar_type());
  TORCH_CHECK(index.dim() <= 1, "the index must be a vector, but its sizes are ", index.sizes());
  assert_no_overlap(self, index);
  select_slices(self, dim, counted_from_start(index, size_or_one(self, dim)))
      .write(self.new_empty({}).fill_(value));
  return self;
}

Tensor& index_fill_(Tensor& self, int64_t dim, const Tensor& index, const Scalar& value) {
  return native::index_fill_(self, dim, index, native::scalar_tensor(value, self.options()));
}

Tensor index_fill(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& value) {
  return self.clone().index_fill_(dim, index, value);
}

Tensor index_fill(const Tensor& self, int64_t dim, const Tensor& index, const Scalar& value) {
  return self.clone().index_fill_(dim, index, value);
}

Tensor take(const Tensor& self, const Tensor& index) {
  check_long(index);
  return at::index(self.flatten(), {index}).contiguous();
}

Tensor take_along_dim(const Tensor& self, const Tensor& indices, std::optional<int64_t> dim) {
  check_long(indices);
  if (!dim)
    return self.reshape(-1).gather(0, counted_from_start(indices.reshape(-1), self.numel()));
  TORCH_CHECK(self.dim() == indices.dim(), "indices with sizes ", indices.sizes(),
              " need as many dimensions as the tensor, which has sizes ", self.sizes());
  const int64_t along = maybe_wrap_dim(*dim, self.dim());
  if (self.dim() == 0) return self.gather(0, counted_from_start(indices, 1));

  // The other dimensions broadcast.
  DimVector sizes(self.sizes());
  sizes[along] = indices.size(along);
  sizes = infer_size_dimvector(sizes, indices.sizes());
  const Tensor places = counted_from_start(indices, self.size(along)).expand(sizes);
  sizes[along] = self.size(along);
  return self.expand(sizes).gather(along, places);
}

Tensor gather(const Tensor& self, int64_t dim, const Tensor& index, bool sparse_grad) {
  if (sparse_grad) c10::impl::check_has_backend(kSparse);
  dim = maybe_wrap_dim(dim, self.dim());
  Tensor result = detail::empty_as(self, index.sizes());
  if (index.numel() > 0) select_elements(self, dim, index).read(at_least_vector(result));
  return result;
}

Tensor& scatter_(Tensor& self, int64_t dim, const Tensor& index, const Tensor& src) {
  return scatter_into(self, dim, index, src, Indexed::Write);
}

Tensor& scatter_(Tensor& self, int64_t dim, const Tensor& index, const Scalar& value) {
  return native::scatter_(self, dim, index,
                          native::scalar_tensor(value, self.options()).expand(index.sizes()));
}

Tensor& scatter_(Tensor& self, int64_t dim, const Tensor& index, const Tensor& src,
                 std::string_view reduce) {
  return scatter_into(self, dim, index, src, access_for(reduce));
}

Tensor& scatter_(Tensor& self, int64_t dim, const Tensor& index, const Scalar& value,
                 std::string_view reduce) {
  return native::scatter_(
      self, dim, index, native::scalar_tensor(value, self.options()).expand(index.sizes()), reduce);
}

Tensor& scatter_add_(Tensor& self, int64_t dim, const Tensor& index, const Tensor& src) {
  return scatter_into(self, dim, index, src, Indexed::Accumulate);
}

Tensor scatter(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src) {
  return self.clone(MemoryFormat::Contiguous).scatter_(dim, index, src);
}

Tensor scatter(const Tensor& self, int64_t dim, const Tensor& index, const Scalar& value) {
  return self.clone(MemoryFormat::Contiguous).scatter_(dim, index, value);
}

Tensor scatter(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src,
               std::string_view reduce) {
  return self.clone(MemoryFormat::Contiguous).scatter_(dim, index, src, reduce);
}

Tensor scatter(const Tensor& self, int64_t dim, const Tensor& index, const Scalar& value,
               std::string_view reduce) {
  return self.clone(MemoryFormat::Contiguous).scatter_(dim, index, value, reduce);
}

Tensor scatter_add(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src) {
  return self.clone(MemoryFormat::Contiguous).scatter_add_(dim, index, src);
}

Tensor scatter_reduce(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src,
                      std::string_view reduce, bool include_self) {
  const bool adds = reduce == "sum" || reduce == "mean";
  const bool picks = reduce == "amax" || reduce == "amin";
  TORCH_CHECK(adds || picks || reduce == "prod",
              "`reduce` should be 'sum', 'prod', 'mean', 'amax' or 'amin', not '", reduce, "'");
  check_alike(self, src, "src");
  Tensor result = in_line_dtype(self).clone();
  const Tensor values = in_line_dtype(src);

  // To leave `self` out, a place starts from what changes nothing, as any of the values does for an
  // extreme.
  if (!include_self && picks) result.scatter_(dim, index, values);
  if (!include_self && !picks) result.scatter_(dim, index, adds ? 0 : 1);
  const Indexed extreme = reduce == "amax" ? Indexed::Maximum : Indexed::Minimum;
  scatter_into(result, dim, index, values,
               picks ? extreme : (adds ? Indexed::Accumulate : Indexed::Multiply));
  if (reduce == "mean") {
    const Tensor counts = result.new_full(self.sizes(), include_self ? 1 : 0, kLong);
    counts.scatter_add_(dim, index, counts.new_ones({}).expand(index.sizes())).clamp_min_(1);
    result = self.is_floating_point() ? result / counts : result.floor_divide(counts);
  }
  return as_dtype(result, self.scalar_type());
}

Tensor index_reduce(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source,
                    std::string_view reduce, bool include_self) {
  TORCH_CHECK(reduce == "prod" || reduce == "mean" || reduce == "amax" || reduce == "amin",
              "`reduce` should be 'prod', 'mean', 'amax' or 'amin', not '", reduce, "'");
  dim = maybe_wrap_dim(dim, self.dim());
  const IndexedView selection = select_slices(self, dim, index);
  const Tensor slices = at_least_vector(source);
  TORCH_CHECK(slices.sizes() == selection.origin.sizes(), "`source` has sizes ", source.sizes(),
              ", but the index picks ", selection.origin.sizes());
  const Tensor places = index.reshape(selection.offsets.sizes()).expand(slices.sizes());
  return native::scatter_reduce(self, dim, places, slices, reduce, include_self);
}

}  // namespace at::native
