/// \file
/// The formulas of normalization/derivatives.yaml that would not fit on a line.
#pragma once

#include <autograd/derivatives/Formulas.h>

namespace torch::autograd::formulas {

LayerGradients batch_norm_second_gradients(const variable_list& grads, const Tensor& grad_output,
                                           const Tensor& input, const Tensor& weight,
                                           const Tensor& mean, const Tensor& rstd, bool training);
/// `grouped` is [batch, groups, channels in a group, length].
LayerGradients group_norm_second_gradients(const variable_list& grads, const Tensor& grad_output,
                                           const Tensor& input, const Tensor& weight,
                                           const Tensor& rstd, IntArrayRef grouped);
LayerGradients layer_norm_second_gradients(const variable_list& grads, const Tensor& grad_output,
                                           const Tensor& input, const Tensor& weight,
                                           const Tensor& rstd, IntArrayRef normalized_shape);
LayerGradients rms_norm_second_gradients(const variable_list& grads, const Tensor& grad_output,
                                         const Tensor& input, const Tensor& weight,
                                         const Tensor& rstd, IntArrayRef normalized_shape);

}  // namespace torch::autograd::formulas
