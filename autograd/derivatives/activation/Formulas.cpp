#include <ATen/native/functors/Activation.h>
#include <ATen/ops/activation.h>
#include <autograd/derivatives/activation/Formulas.h>

#include <cmath>

namespace torch::autograd::formulas {

// Each of these is x * g(x) for some gate g, so its second derivative is 2 g' + x g''.
Tensor gelu_curvature(const Tensor& x, std::string_view approximate) {
  const Tensor square = x.square();
  if (approximate == "none")
    return (square * -0.5).exp() * (2 - square) * native::functors::kNormalPeak<double>;
  constexpr double kLinear = native::functors::kGeluLinear<double>;
  constexpr double kCubic = native::functors::kGeluCubic<double>;
  const Tensor gate = (x * (kLinear + kCubic * square)).sigmoid();
  const Tensor slope = kLinear + 3 * kCubic * square;
  return gate * (1 - gate) *
         (2 * slope + x * (1 - 2 * gate) * slope.square() + 6 * kCubic * square);
}

Tensor silu_curvature(const Tensor& x) {
  const Tensor gate = x.sigmoid();
  return gate * (1 - gate) * (2 + x * (1 - 2 * gate));
}

Tensor mish_curvature(const Tensor& x) {
  const Tensor gate = at::softplus(x).tanh();
  const Tensor slope = x.sigmoid();
  return (1 - gate.square()) * slope * (2 + x * (1 - slope - 2 * gate * slope));
}

}  // namespace torch::autograd::formulas
