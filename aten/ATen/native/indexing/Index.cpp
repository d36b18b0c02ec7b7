// NumPy's indexing by tensors and masks.
#include <ATen/ExpandUtils.h>
#include <ATen/MemoryOverlap.h>
#include <ATen/native/Checks.h>
#include <ATen/native/indexing/IndexedView.h>
#include <ATen/native/pointwise/PointwisePlan.h>
#include <ATen/native/views/ViewGeometry.h>
#include <ATen/ops/factories.h>
#include <ATen/ops/factories_native.h>
#include <ATen/ops/indexing.h>
#include <ATen/ops/indexing_native.h>
#include <ATen/ops/views.h>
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
  Tensor offsets = at::zeros(sizes, self.options().dtype(kLong));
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

void check_mask(const Tensor& mask) {
  TORCH_CHECK(mask.scalar_type() == kBool, "the mask must be of Bool, not ", mask.scalar_type());
}

Tensor broadcast_copy(const Tensor& self, const Tensor& mask) {
  return self.expand(infer_size_dimvector(self.sizes(), mask.sizes()))
      .clone(MemoryFormat::Contiguous);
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
  const Tensor mask = as_dtype(self, kBool).contiguous();
  Tensor result =
      detail::empty({self.dim(), mask.sum().item<int64_t>()}, kLong, self.device()).t_();
  if (result.numel() > 0)
    nonzero_stub(self.device(), result.data_ptr<int64_t>(), result.size(0), mask.data_ptr<bool>(),
                 DimVector(self.sizes()));
  return result;
}

Tensor argwhere(const Tensor& self) { return self.nonzero(); }

Tensor masked_select(const Tensor& self, const Tensor& mask) {
  check_mask(mask);
  const std::vector<Tensor> both =
      at::broadcast_tensors({self.dim() == 0 ? self.view(1) : self, mask});
  return at::index(both[0], {both[1]});
}

Tensor& masked_fill_(Tensor& self, const Tensor& mask, const Tensor& value) {
  check_mask(mask);
  check_rank(value, 0, "value");
  if (value.is_cpu()) value.item().check_fits(self.scalar_type());
  const Tensor converted = as_dtype(value, self.scalar_type());
  // An element that an expanded tensor repeats is filled if the mask picks any of its repeats.
  ViewGeometry distinct(self);
  Tensor picked = mask;
  for (int64_t d = 0; d < self.dim() && !self.is_contiguous(); ++d) {
    if (self.stride(d) != 0 || self.size(d) == 1) continue;
    picked = picked.expand(distinct.sizes).any(d, /*keepdim=*/true);
    distinct.sizes[d] = 1;
  }
  Tensor target = picked.is_same(mask) ? self : distinct.view_of(self);
  Output into = Output::in_place(target);
  run_pointwise(pointwise(Pointwise::Where, into, {picked, converted, target}));
  return self;
}

Tensor& masked_fill_(Tensor& self, const Tensor& mask, const Scalar& value) {
  return native::masked_fill_(self, mask, native::scalar_tensor(value, self.scalar_type()));
}

Tensor masked_fill(const Tensor& self, const Tensor& mask, const Tensor& value) {
  return broadcast_copy(self, mask).masked_fill_(mask, value);
}

Tensor masked_fill(const Tensor& self, const Tensor& mask, const Scalar& value) {
  return broadcast_copy(self, mask).masked_fill_(mask, value);
}

Tensor& masked_scatter_(Tensor& self, const Tensor& mask, const Tensor& source) {
  check_mask(mask);
  check_same_device(self, mask, "mask");
  check_alike(self, source, "source");
  assert_no_internal_overlap(self);
  const Tensor target = at::atleast_1d(self);
  const Tensor chosen = at::atleast_1d(mask.expand(self.sizes()));
  if (self.is_meta()) return self;
  const auto count = chosen.sum().item<int64_t>();
  TORCH_CHECK(count <= source.numel(), "the mask picks ", count,
              " elements, but `source` has only ", source.numel());
  select_by(target, {chosen}).write(source.flatten().narrow(0, 0, count).clone());
  return self;
}

Tensor masked_scatter(const Tensor& self, const Tensor& mask, const Tensor& source) {
  return broadcast_copy(self, mask).masked_scatter_(mask, source);
}

}  // namespace at::native
