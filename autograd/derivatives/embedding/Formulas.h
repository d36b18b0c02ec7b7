/// \file
/// The formulas of embedding/derivatives.yaml that would not fit on a line.
#pragma once

#include <autograd/derivatives/Formulas.h>

namespace torch::autograd::formulas {

Tensor embedding_second_gradient(const Tensor& grad, const Tensor& indices, int64_t padding_idx,
                                 bool scale_grad_by_freq);
/// `table`, with each row divided by how often the first `bags` bags hold it, if `scales` is set.
Tensor scaled_by_frequency(const Tensor& table, const Tensor& indices, const Tensor& offset2bag,
                           int64_t bags, bool scales);
/// The bags of `table`, where a maximum comes from the row that had it in the first place.
Tensor bag_second_gradient(const Tensor& table, const Tensor& indices, const Tensor& offsets,
                           const Tensor& bag_size, const Tensor& maximum_indices, int64_t mode,
                           const std::optional<Tensor>& per_sample_weights, int64_t padding_idx);

}  // namespace torch::autograd::formulas
