// NumPy's advanced indexing, by a tensor of indices or a mask for each of several dimensions.
//
// The indices broadcast together, and their offsets add up to one IndexedView. A mask stands for
// the coordinates of its true elements, so the sizes of a result may depend on the data, and these
// operators have no meta function. The kernels are in cpu/IndexedKernel.cpp and cuda/Indexed.cu.
//
// In PyTorch: ATen/native/TensorAdvancedIndexing.cpp.
#include <ATen/ExpandUtils.h>
#include <ATen/MemoryOverlap.h>
#include <ATen/native/Checks.h>
#include <ATen/native/indexing/IndexedView.h>
#include <ATen/native/views/ViewGeometry.h>
#include <ATen/ops/indexing_native.h>
#include <ATen/ops/views_native.h>

#include <algorithm>

namespace at::native {
namespace {

using Indices = List<std::optional<Tensor>>;

struct IndexedDimension {
  int64_t dim;
  Tensor indices;
};

// Pairs each index with its dimension. A mask stands for the coordinates of its true elements.
std::vector<IndexedDimension> line_up(const Tensor& self, const Indices& indices) {
  std::vector<IndexedDimension> lined_up;
  int64_t dim = 0;
  for (const std::optional<Tensor>& index : indices) {
    const ScalarType dtype = is_given(index) ? index->scalar_type() : kLong;
    const bool is_mask = dtype == kBool || dtype == kByte;
    TORCH_CHECK_INDEX(is_mask || dtype == kLong || dtype == kInt,
                      "an index must be of Long, Int or Bool, not ", dtype);
    TORCH_CHECK_INDEX(dim + (is_mask ? index->dim() : 1) <= self.dim(),
                      "there are too many indices for the sizes ", self.sizes());
    if (is_mask) {
      TORCH_CHECK_INDEX(index->sizes() == self.sizes().slice(dim, index->dim()),
                        "a mask with sizes ", index->sizes(), " does not fit the sizes ",
                        self.sizes(), " from dimension ", dim);
      for (Tensor& coordinate : index->nonzero().unbind(1))
        lined_up.push_back({dim++, std::move(coordinate)});
    } else {
      if (is_given(index)) lined_up.push_back({dim, *index});
      ++dim;
    }
  }
  return lined_up;
}

DimVector broadcast_indices(const std::vector<IndexedDimension>& lined_up) {
  DimVector sizes;
  try {
    for (const auto& [dim, indices] : lined_up)
      sizes = infer_size_dimvector(sizes, indices.sizes());
  } catch (const Error& error) {
    C10_THROW_ERROR(IndexError, "among the indices, ", error.msg());
  }
  return sizes;
}

IndexedView select_by(const Tensor& self, const Indices& indices) {
  const std::vector<IndexedDimension> lined_up = line_up(self, indices);
  const DimVector sizes = broadcast_indices(lined_up);
  Tensor offsets = zero_offsets(self, sizes);
  ViewGeometry origin(self);
  for (size_t i = lined_up.size(); i-- > 0;) {
    add_offsets(offsets, self, lined_up[i].dim, lined_up[i].indices, /*allows_negative=*/true,
                /*raises_index_error=*/true);
    origin.remove(lined_up[i].dim);
  }

  // The picked dimensions stand where the indices stood, if those were neighbours, and else first.
  const bool neighbours =
      !lined_up.empty() && lined_up.back().dim - lined_up[0].dim + 1 == std::ssize(lined_up);
  const int64_t place = neighbours ? lined_up[0].dim : 0;
  DimVector offset_sizes = sizes;
  offset_sizes.resize(sizes.size() + origin.sizes.size() - place, 1);
  for (size_t d = sizes.size(); d-- > 0;) origin.insert(place, sizes[d], 0);
  return {origin.view_of(self), native::view(offsets, offset_sizes)};
}

bool is_one_mask(const Indices& indices) {
  const auto given = [](const std::optional<Tensor>& index) { return is_given(index); };
  if (std::ranges::count_if(indices, given) != 1) return false;
  const ScalarType dtype = (*std::ranges::find_if(indices, given))->scalar_type();
  return dtype == kBool || dtype == kByte;
}

}  // namespace

Tensor index(const Tensor& self, const Indices& indices) {
  return select_by(self, indices).read(Tensor());
}

Tensor& index_put_(Tensor& self, const Indices& indices, const Tensor& values, bool accumulate) {
  // One number that is written under one mask is converted, as masked_fill_() converts it.
  const bool is_fill =
      !accumulate && values.numel() == 1 && values.is_cpu() && is_one_mask(indices);
  Tensor source = is_fill ? as_dtype(values, self.scalar_type()) : values;
  if (source.is_cpu() && (is_fill || source.dim() == 0)) source = source.to(self.device());
  check_alike(self, source, "values");
  assert_no_overlap(self, source);
  const IndexedView selection = select_by(self, indices);
  if (is_fill) source = native::view(source, IntArrayRef());
  TORCH_CHECK(is_expandable_to(source.sizes(), selection.origin.sizes()), "values with sizes ",
              values.sizes(), " do not broadcast to the ", selection.origin.sizes(),
              " that the indices pick");
  selection.write(source, accumulate ? Indexed::Accumulate : Indexed::Write);
  return self;
}

Tensor index_put(const Tensor& self, const Indices& indices, const Tensor& values,
                 bool accumulate) {
  return self.clone().index_put_(indices, values, accumulate);
}

Tensor nonzero(const Tensor& self) {
  check_has_elements(self);
  // The host must wait for the count, since it decides the size of the result.
  const Tensor mask = as_dtype(self, kBool).contiguous();
  Tensor result =
      detail::empty({self.dim(), mask.sum().item<int64_t>()}, kLong, self.device()).t_();
  if (result.numel() > 0)
    nonzero_stub(self.device(), result.data_ptr<int64_t>(), result.size(0), mask.data_ptr<bool>(),
                 DimVector(self.sizes()));
  return result;
}

Tensor argwhere(const Tensor& self) { return self.nonzero(); }

}  // namespace at::native
