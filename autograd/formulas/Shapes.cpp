#include <ATen/ExpandUtils.h>
#include <autograd/formulas/Formulas.h>
#include <c10/core/impl/Strides.h>

#include <algorithm>

namespace torch::autograd::formulas {
namespace {

// It cannot if each stride clears everything that the smaller ones reach.
bool may_overlap_itself(const TensorGeometry& geometry) {
  SmallVector<std::pair<int64_t, int64_t>, 5> by_stride;
  for (size_t d = 0; d < geometry.sizes.size(); ++d)
    by_stride.emplace_back(geometry.strides[d], geometry.sizes[d]);
  std::ranges::sort(by_stride);
  int64_t reach = 0;
  for (const auto& [stride, size] : by_stride) {
    if (size > 1 && stride <= reach) return true;
    reach += (size - 1) * stride;
  }
  return false;
}

Tensor look_at(const Tensor& flat, const TensorGeometry& geometry) {
  return flat.as_strided(geometry.sizes, geometry.strides, geometry.offset);
}

// A storage of `length` in which each element has the sum of the `values` that `geometry` puts
// there.
Tensor summed_into_storage(const Tensor& values, const TensorGeometry& geometry, int64_t length) {
  Tensor flat = values.new_zeros(length);
  if (may_overlap_itself(geometry)) {
    const Tensor places = look_at(at::arange(length, values.options().dtype(kLong)), geometry);
    return flat.index_add(0, places.flatten(), values.flatten());
  }
  look_at(flat, geometry).copy_(values);
  return flat;
}

}  // namespace

TensorGeometry geometry_of(const Tensor& tensor) {
  return {DimVector(tensor.sizes()), DimVector(tensor.strides()), tensor.storage_offset()};
}

std::vector<DimVector> sizes_of(TensorList tensors) {
  std::vector<DimVector> sizes;
  sizes.reserve(tensors.size());
  for (const Tensor& tensor : tensors) sizes.emplace_back(tensor.sizes());
  return sizes;
}

DimVector inverse_permutation(IntArrayRef dims) {
  DimVector inverse(dims.size());
  for (int64_t d = 0; d < std::ssize(dims); ++d)
    inverse[maybe_wrap_dim(dims[d], std::ssize(dims))] = d;
  return inverse;
}

// The gradient goes by way of the storage: into it as the view sees it, and out as the input does.
Tensor as_strided_gradient(const Tensor& grad, const TensorGeometry& input, IntArrayRef sizes,
                           IntArrayRef strides, std::optional<int64_t> offset) {
  if (grad.numel() == 0 || std::ranges::count(input.sizes, 0) > 0)
    return grad.new_zeros(input.sizes);
  const int64_t first = std::min(input.offset, offset.value_or(input.offset));
  const TensorGeometry source{input.sizes, input.strides, input.offset - first};
  const TensorGeometry view{DimVector(sizes), DimVector(strides),
                            offset.value_or(input.offset) - first};
  const auto end_of = [](const TensorGeometry& g) {
    return c10::impl::bytes_spanned(g.sizes, g.strides, g.offset, 1);
  };
  const int64_t length = std::max(end_of(source), end_of(view));

  Tensor flat = summed_into_storage(grad, view, length);
  // Where several elements of the input are one in memory, they share its gradient.
  if (may_overlap_itself(source))
    flat = flat / summed_into_storage(grad.new_ones(source.sizes), source, length).clamp_min(1);
  return look_at(flat, source);
}

variable_list materialized(const variable_list& grads, const Node& node) {
  variable_list all = grads;
  for (size_t i = 0; i < all.size(); ++i) {
    if (!all[i].defined()) all[i] = node.input_metadata(i).zeros();
  }
  return all;
}

variable_list cat_gradients(const Tensor& grad, const std::vector<DimVector>& sizes, int64_t dim) {
  variable_list parts;
  int64_t start = 0;
  for (const DimVector& part : sizes) {
    if (part == DimVector{0}) {
      parts.push_back(grad.new_zeros(0));
    } else {
      const int64_t length = part[maybe_wrap_dim(dim, grad.dim())];
      parts.push_back(grad.narrow(dim, std::exchange(start, start + length), length));
    }
  }
  return parts;
}

Tensor scattered_gradient(const Tensor& grad, int64_t dim, const Tensor& index,
                          IntArrayRef src_sizes) {
  if (index.numel() == 0) return grad.new_zeros(src_sizes);
  Tensor used = grad.gather(dim, index);
  if (used.numel() == c10::impl::checked_numel(src_sizes))
    return used.sizes() == src_sizes ? used : used.view(src_sizes);
  Tensor whole = grad.new_zeros(src_sizes);
  Tensor corner = whole;
  for (int64_t d = 0; d < whole.dim(); ++d)
    corner = corner.narrow(d, 0, used.dim() == 0 ? 1 : used.size(d));
  corner.copy_(used);
  return whole;
}

Tensor selected_gradient(const Tensor& grad, IntArrayRef sizes, const Tensor& mask) {
  const Tensor whole =
      with_rank_at_least(grad.new_zeros(infer_size_dimvector(sizes, mask.sizes())), 1);
  return whole.index_put({mask.expand(whole.sizes())}, grad);
}

Tensor with_rank_at_least(Tensor tensor, int64_t rank) {
  while (tensor.dim() < rank) tensor = tensor.unsqueeze(0);
  return tensor;
}

DimVector negated(IntArrayRef numbers) {
  DimVector result(numbers);
  for (int64_t& number : result) number = static_cast<int64_t>(-static_cast<uint64_t>(number));
  return result;
}

Tensor repeat_gradient(const Tensor& grad, IntArrayRef sizes, IntArrayRef repeats) {
  const int64_t added = std::ssize(repeats) - std::ssize(sizes);
  Tensor total = grad;
  for (int64_t d = 0; d < std::ssize(repeats); ++d) {
    if (repeats[d] != 1)
      total = total.unflatten(d, {repeats[d], d < added ? 1 : sizes[d - added]}).sum(d);
  }
  return total.reshape(sizes);
}

Tensor masked_source_gradient(const Tensor& grad, const Tensor& mask, IntArrayRef source_sizes) {
  if (grad.is_meta()) return grad.new_empty(source_sizes);
  const Tensor used = grad.masked_select(mask);
  const int64_t unused = c10::impl::checked_numel(source_sizes) - used.numel();
  return at::constant_pad_nd(used, {0, unused}).view(source_sizes);
}

Tensor to_maxima(const Tensor& grad, IntArrayRef sizes, const Tensor& indices, int64_t axes) {
  const Tensor zeros = grad.new_zeros(sizes).flatten(-axes);
  return zeros.scatter_add(-1, indices.flatten(-axes), grad.flatten(-axes)).view(sizes);
}

}  // namespace torch::autograd::formulas
