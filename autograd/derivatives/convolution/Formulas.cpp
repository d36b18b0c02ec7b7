#include <ATen/ops/convolution.h>
#include <autograd/derivatives/convolution/Formulas.h>

namespace torch::autograd::formulas {

// A convolution is linear in its input and in its weight, so each term is another convolution.
LayerGradients convolution_second_gradients(const variable_list& grads, const Tensor& grad_output,
                                            const Tensor& input, const Tensor& weight,
                                            const ConvolutionSettings& settings,
                                            std::array<bool, 3> wanted) {
  const ConvolutionSettings& s = settings;
  const auto forward = [&](const Tensor& x, const Tensor& w) {
    return convolution(x, w, std::nullopt, s.stride, s.padding, s.dilation, s.transposed,
                       s.output_padding, s.groups);
  };
  const auto backward = [&](const Tensor& x, const Tensor& w, std::array<bool, 3> mask) {
    return convolution_backward(grad_output, x, w, std::nullopt, s.stride, s.padding, s.dilation,
                                s.transposed, s.output_padding, s.groups, mask);
  };

  Tensor for_grad;
  Tensor for_input;
  Tensor for_weight;
  if (grads[0].defined()) {
    if (wanted[0]) add_term(for_grad, forward(grads[0], weight));
    if (wanted[2]) for_weight = std::get<1>(backward(grads[0], weight, {false, true, false}));
  }
  if (grads[1].defined()) {
    if (wanted[0]) add_term(for_grad, forward(input, grads[1]));
    if (wanted[1]) for_input = std::get<0>(backward(input, grads[1], {true, false, false}));
  }
  if (grads[2].defined() && wanted[0] && grad_output.numel() > 0) {
    DimVector along_channels(input.dim() - 1, 1);
    along_channels[0] = grad_output.size(1);
    add_term(for_grad, grads[2].reshape(along_channels).expand(grad_output.sizes()));
  }
  return {for_grad, for_input, for_weight};
}

}  // namespace torch::autograd::formulas
