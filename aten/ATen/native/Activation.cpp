// Activation functions and their gradients. Their arithmetic is in functors/Activation.h.
#include <ATen/NativeFunctions.h>
#include <ATen/native/PointwiseOp.h>

namespace at::native {

void relu(const Tensor& self, Output& into) { pointwise(Pointwise::Relu, into, {self}); }

void threshold_backward(const Tensor& grad_output, const Tensor& self, const Scalar& threshold,
                        Output& into) {
  pointwise(Pointwise::ThresholdBackward, into, {self, grad_output}, {threshold});
}

void sigmoid(const Tensor& self, Output& into) { pointwise(Pointwise::Sigmoid, into, {self}); }

void sigmoid_backward(const Tensor& grad_output, const Tensor& output, Output& into) {
  pointwise(Pointwise::SigmoidBackward, into, {grad_output, output});
}

void tanh_backward(const Tensor& grad_output, const Tensor& output, Output& into) {
  pointwise(Pointwise::TanhBackward, into, {grad_output, output});
}

}  // namespace at::native
