// Reading along one dimension: by a vector of slices, or by an index for each element.
//
// Each operator makes an IndexedView and copies it. The kernels are in cpu/IndexedKernel.cpp and
// cuda/Indexed.cu. Scatter.cpp writes where these read.
//
// In PyTorch: ATen/native/TensorAdvancedIndexing.cpp.
#include <ATen/ExpandUtils.h>
#include <ATen/native/Checks.h>
#include <ATen/native/indexing/IndexedView.h>
#include <ATen/native/views/ViewGeometry.h>
#include <ATen/ops/indexing_native.h>
#include <ATen/ops/pointwise.h>

namespace at::meta {

void index_select(const Tensor& self, int64_t dim, const Tensor& index, Output& result) {
  dim = maybe_wrap_dim(dim, self.dim());
  TORCH_CHECK(self.dim() > 0 || index.numel() == 1, "a 0-dim tensor takes one index, not ",
              index.numel());
  const DimVector sizes = check_slice_index(self, dim, index);
  result.set(self.dim() == 0 ? IntArrayRef() : IntArrayRef(sizes), self);
}

void gather(const Tensor& self, int64_t dim, const Tensor& index, bool /*sparse_grad*/,
            Output& result) {
  dim = maybe_wrap_dim(dim, self.dim());
  if (index.numel() > 0) check_element_index(self, dim, index);
  result.set(index.sizes(), self);
}

void take(const Tensor& self, const Tensor& index, Output& result) {
  check_long_index(index);
  if (!index.is_cpu()) check_same_device(self, index, "index");
  result.set(index.sizes(), self);
}

}  // namespace at::meta

namespace at::native {
namespace {

// Those that are out of range stay as they are, for the error to quote.
Tensor counted_from_start(const Tensor& index, int64_t size) {
  return at::where((index < 0) & (index >= -size), index + size, index);
}

}  // namespace

void index_select_out(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& result) {
  select_slices(self, maybe_wrap_dim(dim, self.dim()), index).read(at_least_vector(result));
}

void gather_out(const Tensor& self, int64_t dim, const Tensor& index, bool /*sparse_grad*/,
                const Tensor& result) {
  if (index.numel() == 0) return;
  select_elements(self, maybe_wrap_dim(dim, self.dim()), index).read(at_least_vector(result));
}

void take_out(const Tensor& self, const Tensor& index, const Tensor& result) {
  const Tensor flat = self.flatten();
  Places places(index.sizes());
  places.add(flat, 0, index, /*allows_negative=*/true, /*raises_index_error=*/true);
  // Every offset counts from the first element.
  const DimVector still(index.dim(), 0);
  IndexedView{alias_with_geometry(flat, index.sizes(), still, flat.storage_offset()),
              std::move(places)}
      .read(result);
}

Tensor take_along_dim(const Tensor& self, const Tensor& indices, std::optional<int64_t> dim) {
  check_long_index(indices);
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

}  // namespace at::native
