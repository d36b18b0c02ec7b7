// `rrelu`: a leaky ReLU whose slope, in training, is drawn anew for each element.
//
// The slopes are called the noise. The backward pass needs them, so the operator that autograd
// records writes them into an argument.
//
// In PyTorch: ATen/native/Activation.cpp.
#include <ATen/MemoryOverlap.h>
#include <ATen/core/RandomSource.h>
#include <ATen/native/Operands.h>
#include <ATen/ops/activation.h>
#include <ATen/ops/activation_native.h>

#include <cmath>

namespace at::native {
namespace {

using MaybeGenerator = std::optional<Generator>;

void check_arguments(const Tensor& self, const Scalar& lower, const Scalar& upper) {
  check_domain(Domain::Reals, self.scalar_type());
  TORCH_CHECK(lower.toDouble() <= upper.toDouble(), "the lower bound ", lower,
              " is above the upper bound ", upper);
  TORCH_CHECK(std::isfinite(upper.toDouble() - lower.toDouble()), "the bounds ", lower, " and ",
              upper, " should be finite");
}

// The slope outside training.
double middle_of(const Scalar& lower, const Scalar& upper) {
  return (lower.toDouble() + upper.toDouble()) / 2;
}

// Only the elements that are not above 0 take a draw, which makes a seed give PyTorch's values.
void draw_on_host(const Tensor& is_low, const Tensor& slopes, double lower, double upper,
                  const MaybeGenerator& generator) {
  const bool* takes_draw = is_low.const_data_ptr<bool>();
  impl::RandomSource source(generator);
  c10::impl::visit_dtype(slopes.scalar_type(), [&]<class T>() {
    std::transform(takes_draw, takes_draw + is_low.numel(), slopes.data_ptr<T>(), [&](bool draws) {
      return convert<T>(draws ? source.uniform() * (upper - lower) + lower : 1);
    });
  });
}

// Fills `noise` with a slope for each element of `self`: 1 where that is above 0.
Tensor draw_slopes(const Tensor& self, const Tensor& noise, double lower, double upper,
                   const MaybeGenerator& generator) {
  check_alike(self, noise, "noise");
  check_sizes(noise, self.sizes(), "noise");
  assert_no_internal_overlap(noise);
  assert_no_overlap(noise, self);
  const Tensor is_low = self <= 0;

  // A GPU draws for all elements at once, and on Meta there are none to look at.
  if (self.is_cuda() || self.is_meta()) {
    noise.uniform_(lower, upper, generator).masked_fill_(~is_low, 1);
    return noise;
  }
  const bool is_direct = noise.is_cpu() && noise.is_contiguous();
  const Tensor slopes = is_direct ? noise : detail::empty(self.sizes(), self.scalar_type(), kCPU);
  draw_on_host(is_low.cpu().contiguous(), slopes, lower, upper, generator);
  if (!is_direct) noise.copy_(slopes);
  return noise;
}

}  // namespace

Tensor rrelu(const Tensor& self, const Scalar& lower, const Scalar& upper, bool training,
             MaybeGenerator generator) {
  Tensor noise = self.new_empty(self.sizes());
  return at::rrelu_with_noise(self, noise, lower, upper, training, std::move(generator));
}

Tensor& rrelu_(Tensor& self, const Scalar& lower, const Scalar& upper, bool training,
               MaybeGenerator generator) {
  Tensor noise = self.new_empty(self.sizes());
  return at::rrelu_with_noise_(self, noise, lower, upper, training, std::move(generator));
}

Tensor rrelu_with_noise(const Tensor& self, Tensor& noise, const Scalar& lower, const Scalar& upper,
                        bool training, MaybeGenerator generator) {
  check_arguments(self, lower, upper);
  if (!training) return at::leaky_relu(self, middle_of(lower, upper));
  return self * draw_slopes(self, noise, lower.toDouble(), upper.toDouble(), generator);
}

Tensor& rrelu_with_noise_(Tensor& self, Tensor& noise, const Scalar& lower, const Scalar& upper,
                          bool training, MaybeGenerator generator) {
  check_arguments(self, lower, upper);
  if (!training) return at::leaky_relu_(self, middle_of(lower, upper));
  return self.mul_(draw_slopes(self, noise, lower.toDouble(), upper.toDouble(), generator));
}

Tensor rrelu_with_noise_backward(const Tensor& grad_output, const Tensor& self, const Tensor& noise,
                                 const Scalar& lower, const Scalar& upper, bool training,
                                 bool self_is_result) {
  if (training) return grad_output * noise;
  return at::leaky_relu_backward(grad_output, self, middle_of(lower, upper), self_is_result);
}

}  // namespace at::native
