// The losses that compare each element with its own target.
//
// 16-bit inputs are widened first, so that neither a square nor a long sum overflows.
#include <ATen/ExpandUtils.h>
#include <ATen/native/losses/Losses.h>
#include <ATen/native/pointwise/PointwisePlan.h>
#include <ATen/ops/activation.h>
#include <ATen/ops/copy.h>
#include <ATen/ops/losses_native.h>
#include <ATen/ops/pointwise.h>

namespace at::native {
namespace {

using Optional = std::optional<Tensor>;

// The floor under a logarithm, and under the product that its derivative divides by.
constexpr double kLeastLogarithm = -100;
constexpr double kLeastSpread = 1e-12;

ScalarType real_common_dtype(const Tensor& self, const Tensor& target) {
  const ScalarType dtype = at::result_type(self, target);
  check_domain(Domain::Reals, dtype);
  return dtype;
}

Tensor difference(const Tensor& self, const Tensor& target) {
  return in_full_precision(self) - in_full_precision(target);
}

Tensor huber(const Tensor& self, const Tensor& target, double knee, double divisor = 1) {
  const Tensor wide_self = in_full_precision(self);
  const Tensor wide_target = in_full_precision(target);
  return pointwise(Pointwise::Huber, {wide_self, wide_target}, {knee, divisor});
}

void check_weight(const Tensor& self, const Optional& weight, const char* name) {
  check_is_constant(weight, name);
  if (!weight || !weight->defined()) return;
  TORCH_CHECK(is_expandable_to(weight->sizes(), self.sizes()), "`", name, "` has sizes ",
              weight->sizes(), ", which do not broadcast to the input's ", self.sizes());
}

Tensor weighted(const Tensor& losses, const Optional& weight) {
  return weight && weight->defined() ? losses * *weight : losses;
}

void check_probabilities(const Tensor& tensor, const char* name) {
  if (tensor.is_meta() || tensor.numel() == 0) return;
  const auto least = tensor.min().item<double>();
  const auto most = tensor.max().item<double>();
  TORCH_CHECK(least >= 0 && most <= 1, "`", name, "` should hold probabilities, but it goes from ",
              least, " to ", most);
}

}  // namespace

Tensor l1_loss(const Tensor& self, const Tensor& target, int64_t reduction) {
  return reduced_loss((self - target).abs(), reduction);
}

Tensor mse_loss(const Tensor& self, const Tensor& target, int64_t reduction) {
  const ScalarType dtype = real_common_dtype(self, target);
  const Tensor errors = difference(self, target);
  return as_dtype(reduced_loss(errors.mul_(errors), reduction), dtype);
}

Tensor mse_loss_backward(const Tensor& grad_output, const Tensor& self, const Tensor& target,
                         int64_t reduction) {
  return as_dtype(through_reduction(grad_output, difference(self, target), reduction, 2),
                  real_common_dtype(self, target));
}

Tensor smooth_l1_loss(const Tensor& self, const Tensor& target, int64_t reduction, double beta) {
  TORCH_CHECK(beta >= 0, "`beta` may not be negative, but it is ", beta);
  const ScalarType dtype = real_common_dtype(self, target);
  const Tensor losses =
      beta == 0 ? difference(self, target).abs_() : huber(self, target, beta, beta);
  return as_dtype(reduced_loss(losses, reduction), dtype);
}

Tensor smooth_l1_loss_backward(const Tensor& grad_output, const Tensor& self, const Tensor& target,
                               int64_t reduction, double beta) {
  const Tensor errors = difference(self, target);
  const Tensor slopes = beta == 0 ? errors.sign() : at::hardtanh(errors / beta, -1, 1);
  return as_dtype(through_reduction(grad_output, slopes, reduction),
                  real_common_dtype(self, target));
}

Tensor huber_loss(const Tensor& self, const Tensor& target, int64_t reduction, double delta) {
  TORCH_CHECK(delta > 0, "`delta` should be positive, not ", delta);
  check_domain(Domain::Reals, self.scalar_type());
  return as_dtype(reduced_loss(huber(self, target, delta), reduction), self.scalar_type());
}

Tensor huber_loss_backward(const Tensor& grad_output, const Tensor& self, const Tensor& target,
                           int64_t reduction, double delta) {
  const Tensor slopes = difference(self, target).clamp(-delta, delta);
  return as_dtype(through_reduction(grad_output, slopes, reduction),
                  real_common_dtype(self, target));
}

Tensor binary_cross_entropy(const Tensor& self, const Tensor& target, const Optional& weight,
                            int64_t reduction) {
  check_domain(Domain::Reals, self.scalar_type());
  check_alike(self, target, "target");
  check_sizes(target, self.sizes(), "target");
  check_weight(self, weight, "weight");
  check_probabilities(self, "input");
  check_probabilities(target, "target");
  const Tensor p = in_full_precision(self);
  const Tensor t = in_full_precision(target);
  const Tensor log_yes = p.log().clamp_min_(kLeastLogarithm);
  const Tensor log_no = p.neg().log1p_().clamp_min_(kLeastLogarithm);
  const Tensor losses = log_no.mul_(t - 1).sub_(log_yes.mul_(t));
  return as_dtype(reduced_loss(weighted(losses, weight), reduction), self.scalar_type());
}

Tensor binary_cross_entropy_backward(const Tensor& grad_output, const Tensor& self,
                                     const Tensor& target, const Optional& weight,
                                     int64_t reduction) {
  const Tensor p = in_full_precision(self);
  const Tensor slopes = (p - target) / (p * (1 - p)).clamp_min(kLeastSpread);
  return as_dtype(through_reduction(grad_output, weighted(slopes, weight), reduction),
                  self.scalar_type());
}

Tensor binary_cross_entropy_with_logits(const Tensor& self, const Tensor& target,
                                        const Optional& weight, const Optional& pos_weight,
                                        int64_t reduction) {
  TORCH_CHECK(target.is_floating_point(), "`target` should be real, not ", target.scalar_type(),
              "; convert it with to()");
  check_sizes(target, self.sizes(), "target");
  check_weight(self, weight, "weight");
  check_weight(self, pos_weight, "pos_weight");
  const Tensor x = in_full_precision(self);
  const Tensor t = in_full_precision(target);

  // The logarithm of 1 - sigmoid(x) is that of sigmoid(x), less x.
  const Tensor log_yes = at::log_sigmoid(x);
  const Tensor losses = (t - 1) * (log_yes - x) - weighted(t, pos_weight) * log_yes;
  return as_dtype(reduced_loss(weighted(losses, weight), reduction), target.scalar_type());
}

Tensor kl_div(const Tensor& self, const Tensor& target, int64_t reduction, bool log_target) {
  TORCH_CHECK(self.is_floating_point() && target.is_floating_point(),
              "both distributions should be real, not ", self.scalar_type(), " and ",
              target.scalar_type());
  if (log_target) return reduced_loss(target.exp() * (target - self), reduction);
  return reduced_loss(at::xlogy(target, target) - target * self, reduction);
}

}  // namespace at::native
