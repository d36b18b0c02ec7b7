// Turns indices into views of a tensor, and launches the kernels that go by them.
//
// In PyTorch: `AdvancedIndex`, in ATen/native/TensorAdvancedIndexing.cpp.
#include <ATen/Context.h>
#include <ATen/ExpandUtils.h>
#include <ATen/TensorIterator.h>
#include <ATen/native/Checks.h>
#include <ATen/native/indexing/IndexedView.h>
#include <ATen/native/views/ViewGeometry.h>
#include <ATen/ops/indexing_native.h>
#include <ATen/ops/views_native.h>

#include <algorithm>

namespace at::native {
namespace {

TensorIterator iterate(const Tensor& to, const Tensor& from, const Tensor& places) {
  TensorIteratorConfig config;
  config.add_output(to).add_input(from).add_unpromoted_input(places);
  return config.resize_outputs(false).set_check_mem_overlap(false).build();
}

// Whether one offset finds the same position in both.
bool lie_alike(const Tensor& a, const Tensor& b) {
  bool alike = a.scalar_type() == b.scalar_type();
  for (int64_t d = 0; alike && d < a.dim(); ++d)
    alike = a.size(d) == 1 || a.stride(d) == b.stride(d);
  return alike;
}

void check_index(const Tensor& self, const Tensor& index) {
  TORCH_CHECK(index.scalar_type() == kLong || index.scalar_type() == kInt || index.numel() == 0,
              "the index must be of Long or Int, not ", index.scalar_type());
  if (!index.is_cpu()) check_same_device(self, index, "index");
}

DimVector sizes_of_slices(const Tensor& self, int64_t dim, int64_t count) {
  DimVector sizes = self.dim() == 0 ? DimVector(1) : DimVector(self.sizes());
  sizes[dim] = count;
  return sizes;
}

// `sizes` are those of the selection, and `index` broadcasts to them.
IndexedView select_along(const Tensor& self, int64_t dim, const Tensor& index, IntArrayRef sizes,
                         bool allows_negative, bool raises_index_error) {
  Places places(index.sizes());
  places.add(self, dim, index, allows_negative, raises_index_error);
  ViewGeometry origin(at_least_vector(self));
  origin.sizes = DimVector(sizes);
  origin.strides[dim] = 0;
  return {origin.view_of(self), std::move(places)};
}

// An index that was expanded, as a graph network's is over its features, is cut back. Whole rows
// then share an offset.
Tensor without_repeats(const Tensor& index) {
  if (index.is_contiguous()) return index;
  ViewGeometry distinct(index);
  for (int64_t d = 0; d < index.dim(); ++d) {
    if (index.stride(d) == 0) distinct.sizes[d] = 1;
  }
  return distinct.view_of(index);
}

}  // namespace

void Places::add(const Tensor& self, int64_t dim, const Tensor& indices, bool allows_negative,
                 bool raises_index_error) {
  const int64_t stride = self.dim() == 0 ? 0 : self.stride(dim) * self.element_size();
  const IndexedDim target{dim, size_or_one(self, dim), stride, allows_negative, raises_index_error};
  const Tensor moved =
      indices.device() == self.device()
          ? indices
          : indices.to(self.device(), kLong, /*non_blocking=*/self.device().is_accelerator());
  // The kernel may be writing to `self` as it reads these.
  const Tensor own = moved.is_alias_of(self) ? moved.clone() : moved;
  indices_.push_back(own.sizes() == sizes_ ? own : native::expand(own, sizes_, false));
  dims_.push_back({target, 0});
}

void Places::append_dims(int64_t count) {
  sizes_.resize(sizes_.size() + count, 1);
  for (Tensor& index : indices_) index = native::view(index, sizes_);
}

Tensor Places::move(Indexed access, const Tensor& to, const Tensor& from,
                    const IndexedOptions& options) const {
  if (C10_UNLIKELY(!c10::impl::is_basic(from.scalar_type())))
    return move_extended(access, to, from, options);

  // The kernel walks all the indices with one set of strides. With none, it is given a lone 0.
  std::vector<Tensor> indices = indices_;
  std::vector<PickedDim> dims = dims_;
  if (indices.empty()) {
    indices.push_back(from.new_zeros({}, kLong));
    dims.push_back({{0, 1, 0, false, false}, 0});
  }
  const bool are_alike = std::ranges::all_of(
      indices, [&](const Tensor& index) { return lie_alike(indices[0], index); });
  for (size_t k = 0; k < indices.size(); ++k) {
    if (!are_alike) indices[k] = as_dtype(indices[k], kLong).contiguous();
    dims[k].distance = reinterpret_cast<intptr_t>(indices[k].data_ptr()) -
                       reinterpret_cast<intptr_t>(indices[0].data_ptr());
  }
  const TensorIterator iter = iterate(to, from, indices[0]);
  indexed_stub(iter.device(), access, iter.plan(), dims, options);
  // Indices that pick empty slices were not read, and must still be in range.
  if (iter.plan().numel() == 0 && indices[0].numel() > 0) check(iter.device());
  return iter.output();
}

// Each index reads one stand-in element.
void Places::check(Device device) const {
  Places still = *this;
  for (PickedDim& dim : still.dims_) dim.byte_stride = 0;
  still.move(Indexed::Read, Tensor(), detail::empty({}, kByte, device), {});
}

// The kernels know the basic dtypes. To them, an element that is only moved is an integer of its
// width, and so is an unsigned one in a sum or a product, which wrap around alike. Complex numbers
// that are added, or are too wide to move as integers, are pairs of reals.
Tensor Places::move_extended(Indexed access, Tensor to, Tensor from, IndexedOptions options) const {
  const ScalarType dtype = from.scalar_type();
  const bool only_moves = access == Indexed::Read || access == Indexed::Write;
  if (!to.defined()) to = detail::empty_as(from, infer_size_dimvector(from.sizes(), sizes_));
  check_alike(to, from, "values");
  const bool wraps = isBarebonesUnsignedType(dtype) &&
                     (access == Indexed::Accumulate || access == Indexed::Multiply);
  if (wraps && !options.alpha.equal(1)) from = from.mul(std::exchange(options.alpha, 1));
  if (const size_t width = from.itemsize(); (only_moves || wraps) && width <= sizeof(int64_t)) {
    const ScalarType bits = width == 8 ? kLong : width == 4 ? kInt : width == 2 ? kShort : kByte;
    move(access, native::view(to, bits), native::view(from, bits), options);
    return to;
  }
  const bool adds = access == Indexed::Accumulate || access == Indexed::Mean;
  check_domain(Domain::All, only_moves || adds ? toRealValueType(dtype) : dtype);
  if (options.alpha.isComplex()) from = from.mul(std::exchange(options.alpha, 1));
  Places of_pairs = *this;
  of_pairs.append_dims(1);
  of_pairs.move(access, native::view_as_real(to), native::view_as_real(from), options);
  return to;
}

Tensor IndexedView::read(const Tensor& result) const {
  return places.move(Indexed::Read, result, origin, {});
}

void IndexedView::write(const Tensor& values, Indexed access, IndexedOptions options) const {
  options.is_ordered = options.is_ordered || globalContext().deterministicAlgorithms();
  places.move(access, origin, values, options);
}

DimVector check_slice_index(const Tensor& self, int64_t dim, const Tensor& index) {
  check_index(self, index);
  TORCH_CHECK_INDEX(index.dim() <= 1, "the index must be a vector, but its sizes are ",
                    index.sizes());
  return sizes_of_slices(self, dim, index.numel());
}

IndexedView select_slices(const Tensor& self, int64_t dim, const Tensor& index,
                          bool allows_negative) {
  // The index stands along `dim`, and broadcasts over the dimensions after it.
  const DimVector sizes = sizes_of_slices(self, dim, index.numel());
  DimVector index_sizes(sizes.size() - dim, 1);
  index_sizes[0] = index.numel();
  return select_along(self, dim, native::view(index, index_sizes), sizes, allows_negative,
                      /*raises_index_error=*/size_or_one(self, dim) > 0);
}

void check_element_index(const Tensor& self, int64_t dim, const Tensor& index) {
  check_index(self, index);
  check_covers(self, index, dim, "self");
}

IndexedView select_elements(const Tensor& self, int64_t dim, const Tensor& index) {
  const Tensor indices = at_least_vector(index);
  return select_along(self, dim, without_repeats(indices), indices.sizes(),
                      /*allows_negative=*/false, /*raises_index_error=*/false);
}

void check_covers(const Tensor& tensor, const Tensor& index, int64_t free_dim, const char* name) {
  bool covers = std::max<int64_t>(tensor.dim(), 1) == std::max<int64_t>(index.dim(), 1);
  for (int64_t d = 0; covers && d < index.dim(); ++d)
    covers = d == free_dim || index.size(d) <= size_or_one(tensor, d);
  TORCH_CHECK(covers, "an index with sizes ", index.sizes(), " does not fit within `", name,
              "`, which has sizes ", tensor.sizes());
}

void check_long_index(const Tensor& index) {
  TORCH_CHECK(index.scalar_type() == kLong, "the index must be of Long, not ", index.scalar_type());
}

Tensor at_least_vector(const Tensor& tensor) {
  return tensor.dim() == 0 ? native::unsqueeze(tensor, 0) : tensor;
}

}  // namespace at::native
