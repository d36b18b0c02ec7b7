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

void check_index_count(const Tensor& self, int64_t count) {
  TORCH_CHECK_INDEX(count <= self.dim(), "there are too many indices for the sizes ", self.sizes());
}

void check_mask_fits(const Tensor& self, const Tensor& mask, int64_t dim) {
  TORCH_CHECK_INDEX(mask.sizes() == self.sizes().slice(dim, mask.dim()), "a mask with sizes ",
                    mask.sizes(), " does not fit the sizes ", self.sizes(), " from dimension ",
                    dim);
}

// Whether one stride steps through `count` dimensions of `self`, from `dim`.
bool are_one_run(const Tensor& self, int64_t dim, int64_t count) {
  for (int64_t d = dim; d + 1 < dim + count; ++d) {
    if (self.stride(d) != self.stride(d + 1) * self.size(d + 1)) return false;
  }
  return true;
}

// Pairs each index with its dimension. A mask stands for the coordinates of its true elements.
std::vector<IndexedDimension> line_up(const Tensor& self, const Indices& indices) {
  std::vector<IndexedDimension> lined_up;
  int64_t dim = 0;
  for (const std::optional<Tensor>& index : indices) {
    const ScalarType dtype = is_given(index) ? index->scalar_type() : kLong;
    const bool is_mask = dtype == kBool || dtype == kByte;
    TORCH_CHECK_INDEX(is_mask || dtype == kLong || dtype == kInt,
                      "an index must be of Long, Int or Bool, not ", dtype);
    check_index_count(self, dim + (is_mask ? index->dim() : 1));
    if (is_mask) {
      check_mask_fits(self, *index, dim);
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
  // A short path for one mask over dimensions that flatten: an element then needs one coordinate.
  if (indices.size() == 1 && is_given(indices[0]) && indices[0]->scalar_type() == kBool) {
    const Tensor& mask = *indices[0];
    if (mask.dim() > 1 && mask.dim() <= self.dim() && are_one_run(self, 0, mask.dim())) {
      check_mask_fits(self, mask, 0);
      ViewGeometry flat(self);
      for (int64_t d = 1; d < mask.dim(); ++d) flat.remove(0);
      flat.sizes[0] = mask.numel();
      return select_by(flat.view_of(self), Indices{mask.flatten()});
    }
  }
  const std::vector<IndexedDimension> lined_up = line_up(self, indices);
  const DimVector sizes = broadcast_indices(lined_up);
  Places places(sizes);
  ViewGeometry origin(self);
  for (size_t i = lined_up.size(); i-- > 0;) {
    places.add(self, lined_up[i].dim, lined_up[i].indices, /*allows_negative=*/true,
               /*raises_index_error=*/true);
    origin.remove(lined_up[i].dim);
  }

  // The picked dimensions stand where the indices stood, if those were neighbours, and else first.
  const bool neighbours =
      !lined_up.empty() && lined_up.back().dim - lined_up[0].dim + 1 == std::ssize(lined_up);
  const int64_t place = neighbours ? lined_up[0].dim : 0;
  places.append_dims(std::ssize(origin.sizes) - place);
  for (size_t d = sizes.size(); d-- > 0;) origin.insert(place, sizes[d], 0);
  return {origin.view_of(self), std::move(places)};
}

bool is_one_mask(const Indices& indices) {
  const auto given = [](const std::optional<Tensor>& index) { return is_given(index); };
  if (std::ranges::count_if(indices, given) != 1) return false;
  const ScalarType dtype = (*std::ranges::find_if(indices, given))->scalar_type();
  return dtype == kBool || dtype == kByte;
}

// The only index, which is a mask, with a dimension of size 1 for each of `self` that follows it.
Tensor mask_over(const Tensor& self, const Indices& indices) {
  const auto given = std::ranges::find_if(indices, is_given);
  const Tensor& mask = **given;
  const int64_t dim = given - indices.begin();
  check_index_count(self, std::ssize(indices) - 1 + mask.dim());
  check_mask_fits(self, mask, dim);
  DimVector sizes(mask.sizes());
  sizes.resize(self.dim() - dim, 1);
  return native::view(mask.to(self.device(), kBool, /*non_blocking=*/true), sizes);
}

}  // namespace

Tensor index(const Tensor& self, const Indices& indices) {
  return select_by(self, indices).read(Tensor());
}

Tensor& index_put_(Tensor& self, const Indices& indices, const Tensor& values, bool accumulate) {
  // One number that is written under one mask is converted, as masked_fill_() converts it.
  const bool is_one_under_mask = !accumulate && values.numel() == 1 && is_one_mask(indices);
  const bool is_fill = is_one_under_mask && values.is_cpu();
  Tensor source = is_fill ? as_dtype(values, self.scalar_type()) : values;
  if (source.is_cpu() && !self.is_cpu() && (is_fill || source.dim() == 0)) {
    // A fill takes the number along with it, where a copy from the host would wait.
    source = self.new_full({}, source.item(), source.scalar_type());
  }
  check_alike(self, source, "values");
  assert_no_overlap(self, source);
  if (is_one_under_mask && source.dim() == 0 && self.device().is_accelerator()) {
    // The coordinates of the true elements are not needed, and counting them would be a wait.
    return self.masked_fill_(mask_over(self, indices), source);
  }
  const IndexedView selection = select_by(self, indices);
  if (is_fill) source = native::view(source, IntArrayRef());
  TORCH_CHECK(is_expandable_to(source.sizes(), selection.origin.sizes()), "values with sizes ",
              values.sizes(), " do not broadcast to the ", selection.origin.sizes(),
              " that the indices pick");
  // As in PyTorch, these sums are the same in every run, even on a GPU.
  selection.write(source, accumulate ? Indexed::Accumulate : Indexed::Write,
                  {.is_ordered = accumulate});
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
