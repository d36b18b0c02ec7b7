#include <ATen/native/Checks.h>
#include <ATen/native/indexing/FreshScatter.h>
#include <ATen/ops/pointwise.h>
#include <autograd/derivatives/Formulas.h>
#include <c10/core/DualLevel.h>
#include <c10/core/GradMode.h>

namespace torch::autograd::formulas {

using native::DimSet;

bool is_differentiated() { return GradMode::is_enabled() || c10::impl::is_dual_level_open(); }

void add_term(Tensor& sum, const Tensor& term) { sum = sum.defined() ? sum + term : term; }

Tensor scaled(const Tensor& grad, const Scalar& factor) {
  return factor.equal(1) ? grad : grad * factor;
}

Tensor only_where(const Tensor& mask, const Tensor& grad) { return at::where(mask, grad, 0); }

Tensor quotient_or_zero(const Tensor& a, const Tensor& b) {
  const Tensor is_zero = b == 0;
  return at::where(is_zero, 0, a / at::where(is_zero, 1, b));
}

variable_list materialized(const variable_list& grads, const Node& node) {
  variable_list all = grads;
  Tensor zeros;
  for (size_t i = 0; i < all.size(); ++i) {
    if (all[i].defined()) continue;
    const impl::InputMetadata& input = node.input_metadata(i);
    if (!zeros.defined() || zeros.sizes() != input.sizes) zeros = input.zeros();
    all[i] = zeros;
  }
  return all;
}

Tensor added_to_zeros(const Tensor& grad, IntArrayRef sizes, int64_t dim, const Tensor& indices) {
  const at::native::FreshScatter fresh;
  return grad.new_zeros(sizes).scatter_add_(dim, indices, grad);
}

Tensor with_rank_at_least(Tensor tensor, int64_t rank) {
  while (tensor.dim() < rank) tensor = tensor.unsqueeze(0);
  return tensor;
}

DimVector last_sizes(IntArrayRef sizes, size_t count) {
  return DimVector(sizes.slice(sizes.size() - count));
}

TensorGeometry geometry_of(const Tensor& tensor) {
  return {DimVector(tensor.sizes()), DimVector(tensor.strides()), tensor.storage_offset()};
}

std::vector<DimVector> sizes_of(TensorList tensors) {
  std::vector<DimVector> sizes;
  sizes.reserve(tensors.size());
  for (const Tensor& tensor : tensors) sizes.emplace_back(tensor.sizes());
  return sizes;
}

Tensor with_reduced_dims(const Tensor& reduced, int64_t rank, OptionalIntArrayRef dims,
                         bool keepdim) {
  if (keepdim || !dims || dims->empty()) return reduced;
  const DimSet set(*dims, rank);
  Tensor result = reduced;
  for (int64_t d = 0; d < rank; ++d) {
    if (set.has(d)) result = result.unsqueeze(d);
  }
  return result;
}

Tensor spread(const Tensor& grad, IntArrayRef sizes, OptionalIntArrayRef dims, bool keepdim) {
  return with_reduced_dims(grad, std::ssize(sizes), dims, keepdim).expand(sizes);
}

Tensor to_picked(const Tensor& grad, IntArrayRef sizes, int64_t dim, const Tensor& indices,
                 bool keepdim) {
  const int64_t rank = std::ssize(sizes);
  const Tensor values = with_reduced_dims(grad, rank, dim, keepdim);
  const Tensor places = with_reduced_dims(indices, rank, dim, keepdim);
  const at::native::FreshScatter fresh;
  return grad.new_zeros(sizes).scatter_(dim, places, values);
}

}  // namespace torch::autograd::formulas
