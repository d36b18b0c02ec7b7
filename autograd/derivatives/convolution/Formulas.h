/// \file
/// The formulas of convolution/derivatives.yaml that would not fit on a line.
#pragma once

#include <autograd/derivatives/Formulas.h>

namespace torch::autograd::formulas {

/// The arguments of a convolution that are not tensors.
struct ConvolutionSettings {
  IntArrayRef stride;
  IntArrayRef padding;
  IntArrayRef dilation;
  bool transposed;
  IntArrayRef output_padding;
  int64_t groups;
};

LayerGradients convolution_second_gradients(const variable_list& grads, const Tensor& grad_output,
                                            const Tensor& input, const Tensor& weight,
                                            const ConvolutionSettings& settings,
                                            std::array<bool, 3> wanted);

}  // namespace torch::autograd::formulas
