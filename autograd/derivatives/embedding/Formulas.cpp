#include <ATen/native/stubs/Bags.h>
#include <ATen/ops/embedding.h>
#include <ATen/ops/factories.h>
#include <autograd/derivatives/embedding/Formulas.h>

namespace torch::autograd::formulas {

Tensor embedding_second_gradient(const Tensor& grad, const Tensor& indices, int64_t padding_idx,
                                 bool scale_grad_by_freq) {
  // The same weights as in the first derivative: none for padding, and less for a frequent row.
  Tensor rows = only_where((indices != padding_idx).unsqueeze(-1), embedding(grad, indices));
  if (!scale_grad_by_freq) return rows;
  const Tensor ones = ones_like(indices, kFloat).unsqueeze(-1);
  return rows /
         embedding(embedding_dense_backward(ones, indices, grad.size(0), -1, false), indices);
}

Tensor scaled_by_frequency(const Tensor& table, const Tensor& indices, const Tensor& offset2bag,
                           int64_t bags, bool scales) {
  if (!scales) return table;
  const Tensor is_held = offset2bag < bags;
  const Tensor uses =
      indices.new_zeros(table.size(0), kLong).index_add_(0, indices * is_held, is_held.to(kLong));
  return table / uses.clamp_min(1).unsqueeze(1);
}

Tensor bag_second_gradient(const Tensor& table, const Tensor& indices, const Tensor& offsets,
                           const Tensor& bag_size, const Tensor& maximum_indices, int64_t mode,
                           const std::optional<Tensor>& per_sample_weights, int64_t padding_idx) {
  if (mode == native::kBagMax)
    return only_where((bag_size > 0).unsqueeze(1), table.gather(0, maximum_indices));
  const bool include_last_offset = offsets.numel() > bag_size.numel();
  return std::get<0>(_embedding_bag(table, indices, offsets, false, mode, false, per_sample_weights,
                                    include_last_offset, padding_idx));
}

}  // namespace torch::autograd::formulas
