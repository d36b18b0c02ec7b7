/// \file
/// The formulas of losses/derivatives.yaml that would not fit on a line.
#pragma once

#include <autograd/derivatives/Formulas.h>

namespace torch::autograd::formulas {

/// The gradient of a loss whose elements have these slopes before they are weighted and reduced.
Tensor loss_gradient(const Tensor& grad, const Tensor& slopes, const Tensor& weight,
                     int64_t reduction);
/// `p (1 - p)`, with binary_cross_entropy's floor under it, and that loss's second derivative in p.
Tensor binary_spread(const Tensor& p);
Tensor binary_curvature(const Tensor& p, const Tensor& target);
/// The slopes of binary_cross_entropy_with_logits.
Tensor slope_in_logits(const Tensor& logits, const Tensor& target, const Tensor& pos_weight);
Tensor slope_in_targets(const Tensor& logits, const Tensor& pos_weight);

}  // namespace torch::autograd::formulas
