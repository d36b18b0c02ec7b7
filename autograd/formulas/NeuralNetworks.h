/// \file
/// The formulas for the layers and losses of neural networks. Formulas.h includes this.
///
/// A layer's first derivative is a kernel, so most of these are second derivatives. Their `grads`
/// are those of the kernel's results: the gradients of the input, the weight and the bias. Any of
/// those may be undefined. They return the gradients of the kernel's own gradient, input and
/// weight.
#pragma once

#include <ATen/Functions.h>
#include <autograd/Node.h>

namespace torch::autograd::formulas {

using namespace at;
using LayerGradients = std::tuple<Tensor, Tensor, Tensor>;

/// The last `count` of `sizes`.
DimVector last_sizes(IntArrayRef sizes, size_t count);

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

/// The pixels of each plane of `images` that max pooling's `indices` name; zero for -1.
Tensor picked_from_planes(const Tensor& images, const Tensor& indices);

Tensor embedding_second_gradient(const Tensor& grad, const Tensor& indices, int64_t padding_idx,
                                 bool scale_grad_by_freq);

/// The gradient of a loss whose elements have these slopes before they are weighted and reduced.
Tensor loss_gradient(const Tensor& grad, const Tensor& slopes, const Tensor& weight,
                     int64_t reduction);
/// \name The slopes of binary_cross_entropy_with_logits
/// @{
Tensor slope_in_logits(const Tensor& logits, const Tensor& target, const Tensor& pos_weight);
Tensor slope_in_targets(const Tensor& logits, const Tensor& pos_weight);
/// @}

}  // namespace torch::autograd::formulas
