/// \file
/// The formulas of attention/derivatives.yaml that would not fit on a line.
#pragma once

#include <autograd/derivatives/Formulas.h>

#include <array>

namespace torch::autograd::formulas {

/// The gradients of the query, the key and the mask, as far as they are `wanted`.
std::tuple<Tensor, Tensor, Tensor> attention_weights_gradients(const Tensor& grad,
                                                               const Tensor& query,
                                                               const Tensor& key,
                                                               const Tensor& weights, double scale,
                                                               std::array<bool, 3> wanted);

}  // namespace torch::autograd::formulas
