#include <ATen/native/functors/Losses.h>
#include <ATen/ops/activation.h>
#include <ATen/ops/pointwise.h>
#include <autograd/derivatives/losses/Formulas.h>

namespace torch::autograd::formulas {

Tensor loss_gradient(const Tensor& grad, const Tensor& slopes, const Tensor& weight,
                     int64_t reduction) {
  const Tensor weighted = weight.defined() ? slopes * weight : slopes;
  const bool divides = reduction == Reduction::Mean && slopes.numel() > 1;
  return weighted * (divides ? grad / slopes.numel() : grad);
}

Tensor binary_spread(const Tensor& p) {
  return (p * (1 - p)).clamp_min(native::functors::kLeastSpread);
}

Tensor binary_curvature(const Tensor& p, const Tensor& target) {
  const Tensor t = target.reshape(p.sizes());
  const Tensor spread = binary_spread(p);
  return (p * p - 2 * p * t + t) / spread / spread;
}

// In 16 bits, σ(x) - 1 would be 0 from about x = 6 on, whereas σ(-x) keeps its digits.
Tensor slope_in_logits(const Tensor& logits, const Tensor& target, const Tensor& pos_weight) {
  const Tensor p = sigmoid(logits);
  if (!pos_weight.defined() && !isReducedFloatingType(p.scalar_type())) return p - target;
  const Tensor positive = pos_weight.defined() ? pos_weight * target : target;
  return at::addcmul(at::addcmul(p, target, p, -1), positive, sigmoid(-logits), -1);
}

Tensor slope_in_targets(const Tensor& logits, const Tensor& pos_weight) {
  if (!pos_weight.defined()) return -logits;
  return log_sigmoid(-logits) - pos_weight * log_sigmoid(logits);
}

}  // namespace torch::autograd::formulas
