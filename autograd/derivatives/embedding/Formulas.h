/// \file
/// The formulas of embedding/derivatives.yaml that would not fit on a line.
#pragma once

#include <autograd/derivatives/Formulas.h>

namespace torch::autograd::formulas {

Tensor embedding_second_gradient(const Tensor& grad, const Tensor& indices, int64_t padding_idx,
                                 bool scale_grad_by_freq);

}  // namespace torch::autograd::formulas
