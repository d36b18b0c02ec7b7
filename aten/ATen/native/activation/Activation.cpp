// Activation functions and their gradients.
//
// Each is pointwise, with its arithmetic in functors/Activation.h: see pointwise/PointwisePlan.h.
// Most have a `_backward` operator too, so that the gradient takes one pass over memory, where its
// formula written with plain operators would take several.
//
// In PyTorch: ATen/native/Activation.cpp, with its kernels in cpu/Activation.cpp.
#include <ATen/native/Checks.h>
#include <ATen/native/pointwise/PointwisePlan.h>
#include <ATen/ops/activation.h>
#include <ATen/ops/activation_native.h>
#include <ATen/ops/pointwise.h>
#include <ATen/ops/rearrange.h>

namespace at::native {
namespace {

// The constants of Klambauer and others, "Self-Normalizing Neural Networks".
constexpr double kSeluAlpha = 1.6732632423543772;
constexpr double kSeluScale = 1.0507009873554805;

bool uses_tanh(std::string_view approximate) {
  TORCH_CHECK(approximate == "none" || approximate == "tanh",
              "`approximate` should be 'none' or 'tanh', not '", approximate, "'");
  return approximate == "tanh";
}

// The derivative compares the input with this limit in the input's dtype, and so must the kernel.
Scalar rounded_to(const Scalar& limit, ScalarType dtype) {
  if (dtype == kHalf) return static_cast<float>(Half(static_cast<float>(limit.toDouble())));
  if (dtype == kBFloat16) return static_cast<float>(BFloat16(static_cast<float>(limit.toDouble())));
  return limit;
}

// A gated linear unit multiplies the first half of a dimension by the sigmoid of the second.
std::pair<Tensor, Tensor> value_and_gate(const Tensor& self, int64_t dim) {
  TORCH_CHECK(self.dim() > 0 && self.size(dim) % 2 == 0, "dimension ", dim, " of the sizes ",
              self.sizes(), " cannot be cut in half");
  const int64_t half = self.size(dim) / 2;
  return {self.narrow(dim, 0, half), self.narrow(dim, half, half)};
}

}  // namespace
}  // namespace at::native

namespace at::meta {

PointwisePlan relu(const Tensor& self, Output& into) {
  return pointwise(Pointwise::Relu, into, {self});
}

// The gradient where `self` is above the threshold, and 0 elsewhere. It serves `relu` too.
PointwisePlan threshold_backward(const Tensor& grad_output, const Tensor& self,
                                 const Scalar& threshold, Output& into) {
  return pointwise(Pointwise::ThresholdBackward, into, {self, grad_output}, {threshold});
}

PointwisePlan threshold(const Tensor& self, const Scalar& threshold, const Scalar& value,
                        Output& into) {
  for (const Scalar& number : {threshold, value}) check_parameter(number, self.scalar_type());
  return pointwise(Pointwise::Threshold, into, {self}, {threshold, value});
}

PointwisePlan hardtanh(const Tensor& self, const Scalar& min_val, const Scalar& max_val,
                       Output& into) {
  for (const Scalar& bound : {min_val, max_val}) {
    TORCH_CHECK(self.scalar_type() != kByte || bound.toDouble() > -1,
                "a tensor of Byte cannot have the negative bound ", bound);
    check_parameter(bound, self.scalar_type());
  }
  return pointwise(Pointwise::Hardtanh, into, {self}, {min_val, max_val});
}

PointwisePlan hardtanh_backward(const Tensor& grad_output, const Tensor& self,
                                const Scalar& min_val, const Scalar& max_val, Output& into) {
  return pointwise(Pointwise::HardtanhBackward, into, {grad_output, self}, {min_val, max_val});
}

PointwisePlan leaky_relu(const Tensor& self, const Scalar& negative_slope, Output& into) {
  return pointwise(Pointwise::LeakyRelu, into, {self}, {negative_slope});
}

// After an in-place forward only the result is left, which has the sign of the input if the slope
// is not negative.
PointwisePlan leaky_relu_backward(const Tensor& grad_output, const Tensor& self,
                                  const Scalar& negative_slope, bool self_is_result, Output& into) {
  TORCH_CHECK(!self_is_result || negative_slope.toDouble() >= 0, "with the slope ", negative_slope,
              " the result does not tell the sign of the input");
  return pointwise(Pointwise::LeakyReluBackward, into, {grad_output, self}, {negative_slope});
}

PointwisePlan elu(const Tensor& self, const Scalar& alpha, const Scalar& scale,
                  const Scalar& input_scale, Output& into) {
  return pointwise(Pointwise::Elu, into, {self}, {alpha, scale, input_scale});
}

PointwisePlan elu_backward(const Tensor& grad_output, const Scalar& alpha, const Scalar& scale,
                           const Scalar& input_scale, bool is_result, const Tensor& self_or_result,
                           Output& into) {
  TORCH_CHECK(!is_result || alpha.toDouble() >= 0, "with an alpha of ", alpha,
              " the result does not tell the sign of the input");
  return pointwise(is_result ? Pointwise::EluBackwardFromResult : Pointwise::EluBackward, into,
                   {grad_output, self_or_result}, {alpha, scale, input_scale});
}

// celu is elu with its input divided by alpha, which makes the slope continuous at zero.
PointwisePlan celu(const Tensor& self, const Scalar& alpha, Output& into) {
  TORCH_CHECK(alpha.toDouble() != 0, "`alpha` divides the input, so it cannot be zero");
  return meta::elu(self, alpha, 1, 1 / alpha.toDouble(), into);
}

PointwisePlan _prelu_kernel(const Tensor& self, const Tensor& weight, Output& into) {
  return pointwise(Pointwise::Prelu, into, {self, weight});
}

PointwisePlan hardshrink(const Tensor& self, const Scalar& lambd, Output& into) {
  return pointwise(Pointwise::Hardshrink, into, {self}, {rounded_to(lambd, self.scalar_type())});
}

PointwisePlan softshrink(const Tensor& self, const Scalar& lambd, Output& into) {
  TORCH_CHECK(lambd.toDouble() >= 0, "`lambd` cannot be negative, but it is ", lambd);
  return pointwise(Pointwise::Softshrink, into, {self}, {rounded_to(lambd, self.scalar_type())});
}

// x · Φ(x), where Φ is the normal distribution function, or else an approximation of it by tanh.
PointwisePlan gelu(const Tensor& self, std::string_view approximate, Output& into) {
  return pointwise(uses_tanh(approximate) ? Pointwise::GeluTanh : Pointwise::Gelu, into, {self});
}

PointwisePlan gelu_backward(const Tensor& grad_output, const Tensor& self,
                            std::string_view approximate, Output& into) {
  return pointwise(uses_tanh(approximate) ? Pointwise::GeluTanhBackward : Pointwise::GeluBackward,
                   into, {grad_output, self});
}

PointwisePlan silu(const Tensor& self, Output& into) {
  return pointwise(Pointwise::Silu, into, {self});
}

PointwisePlan silu_backward(const Tensor& grad_output, const Tensor& self, Output& into) {
  return pointwise(Pointwise::SiluBackward, into, {grad_output, self});
}

PointwisePlan mish(const Tensor& self, Output& into) {
  return pointwise(Pointwise::Mish, into, {self});
}

PointwisePlan mish_backward(const Tensor& grad_output, const Tensor& self, Output& into) {
  return pointwise(Pointwise::MishBackward, into, {grad_output, self});
}

PointwisePlan hardsigmoid(const Tensor& self, Output& into) {
  return pointwise(Pointwise::Hardsigmoid, into, {self});
}

PointwisePlan hardsigmoid_backward(const Tensor& grad_output, const Tensor& self, Output& into) {
  return pointwise(Pointwise::HardsigmoidBackward, into, {grad_output, self});
}

PointwisePlan hardswish(const Tensor& self, Output& into) {
  return pointwise(Pointwise::Hardswish, into, {self});
}

PointwisePlan hardswish_backward(const Tensor& grad_output, const Tensor& self, Output& into) {
  return pointwise(Pointwise::HardswishBackward, into, {grad_output, self});
}

PointwisePlan softplus(const Tensor& self, const Scalar& beta, const Scalar& threshold,
                       Output& into) {
  return pointwise(Pointwise::Softplus, into, {self}, {beta, threshold});
}

PointwisePlan softplus_backward(const Tensor& grad_output, const Tensor& self, const Scalar& beta,
                                const Scalar& threshold, Output& into) {
  return pointwise(Pointwise::SoftplusBackward, into, {grad_output, self}, {beta, threshold});
}

// PyTorch's CPU kernel keeps exp(-|x|) in `buffer` for backward. Ours works that out again.
PointwisePlan log_sigmoid_forward(const Tensor& self, Output& output, Output& buffer) {
  check_domain(Domain::Reals, self.scalar_type());
  output.set(self.sizes(), self);
  buffer.set({0}, self);
  Output contiguous = Output::in_place(output.tensor());
  return pointwise(Pointwise::LogSigmoid, contiguous, {self});
}

PointwisePlan log_sigmoid_backward(const Tensor& grad_output, const Tensor& self,
                                   const Tensor& /*buffer*/, Output& into) {
  return pointwise(Pointwise::LogSigmoidBackward, into, {grad_output, self});
}

PointwisePlan glu(const Tensor& self, int64_t dim, Output& into) {
  const auto [value, gate] = value_and_gate(self, dim);
  return pointwise(Pointwise::Glu, into, {value, gate});
}

}  // namespace at::meta

namespace at::native {

// The composites.

Tensor relu6(const Tensor& self) { return at::hardtanh(self, 0, 6); }
Tensor& relu6_(Tensor& self) { return at::hardtanh_(self, 0, 6); }

Tensor selu(const Tensor& self) { return at::elu(self, kSeluAlpha, kSeluScale); }
Tensor& selu_(Tensor& self) { return at::elu_(self, kSeluAlpha, kSeluScale); }

// The slopes belong to the channels, so they are reshaped to [1, channels, 1, ...] and broadcast.
Tensor prelu(const Tensor& self, const Tensor& weight) {
  check_alike(self, weight, "weight");
  const int64_t channels = self.dim() > 1 ? self.size(1) : 1;
  TORCH_CHECK(weight.dim() <= 1 && (weight.numel() == 1 || weight.numel() == channels),
              "there should be one slope, or one for each of the ", channels,
              " channels, but the weight's sizes are ", weight.sizes());
  DimVector sizes;
  sizes.resize(self.sizes().size(), 1);
  if (self.dim() > 1) sizes[1] = weight.numel();
  return at::_prelu_kernel(self, weight.reshape(sizes));
}

Tensor log_sigmoid(const Tensor& self) { return std::get<0>(at::log_sigmoid_forward(self)); }

// With y = a · σ(b):  da = g · σ(b)  and  db = g · a · σ′(b).
Tensor glu_backward(const Tensor& grad_output, const Tensor& self, int64_t dim) {
  const auto [value, gate] = value_and_gate(self, dim);
  const Tensor open = gate.sigmoid();
  return at::cat({grad_output * open, at::sigmoid_backward(grad_output * value, open)}, dim);
}

}  // namespace at::native
