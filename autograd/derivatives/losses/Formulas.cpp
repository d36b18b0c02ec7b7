#include <ATen/native/losses/Losses.h>
#include <ATen/ops/activation.h>
#include <ATen/ops/pointwise.h>
#include <autograd/derivatives/losses/Formulas.h>

namespace torch::autograd::formulas {

Tensor loss_gradient(const Tensor& grad, const Tensor& slopes, const Tensor& weight,
                     int64_t reduction) {
  return native::through_reduction(grad, weight.defined() ? slopes * weight : slopes, reduction);
}

Tensor slope_in_logits(const Tensor& logits, const Tensor& target, const Tensor& pos_weight) {
  const Tensor p = sigmoid(native::in_full_precision(logits));
  if (!pos_weight.defined()) return p - target;
  return (1 - target) * p - pos_weight * target * (1 - p);
}

Tensor slope_in_targets(const Tensor& logits, const Tensor& pos_weight) {
  if (!pos_weight.defined()) return -logits;
  return log_sigmoid(-logits) - pos_weight * log_sigmoid(logits);
}

}  // namespace torch::autograd::formulas
