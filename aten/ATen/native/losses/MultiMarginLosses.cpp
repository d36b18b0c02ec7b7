// The hinge losses over classes: each right class should lead each wrong one by a margin.
//
// multi_margin_loss has one right class in each row, and multilabel_margin_loss has a list, which a
// -1 ends. Written with tensors, the second would need [rows, classes, classes] of them.
//
// The arithmetic is in functors/Margins.h, and the kernels are cpu/LossKernels.cpp and
// cuda/Losses.cu. In PyTorch: ATen/native/LossMultiMargin.cpp and LossMultiLabelMargin.cpp.
#include <ATen/native/RealArrays.h>
#include <ATen/native/losses/Losses.h>
#include <ATen/native/losses/MultiMarginPlan.h>
#include <ATen/native/stubs/Losses.h>
#include <ATen/ops/losses.h>
#include <ATen/ops/losses_native.h>

namespace at::native {

void run_multi_margin(const MultiMarginPlan& plan) {
  const Tensor scores = plan.scores.contiguous();
  const Tensor target = plan.target.contiguous();
  const Tensor weight = contiguous_if_defined(plan.weight);
  const Tensor is_target = contiguous_if_defined(plan.is_target);
  const Tensor loss = plan.loss.contiguous();
  const int64_t classes = size_or_one(scores, -1);
  (plan.grad_scores.defined() ? margin_loss_backward_stub : margin_loss_stub)(
      scores.device(),
      {plan.is_multilabel, scores.numel() / classes, classes, plan.reduction, plan.squares,
       plan.margin, target.data_ptr<int64_t>(), real_array(scores), real_array(weight),
       real_array(is_target), real_array(loss), real_array(plan.grad_scores)});
}

Tensor multilabel_margin_loss(const Tensor& self, const Tensor& target, int64_t reduction) {
  return std::get<0>(at::multilabel_margin_loss_forward(self, target, reduction));
}

}  // namespace at::native

namespace at::meta {
namespace {

void check_scores_and_classes(const Tensor& self, const Tensor& target, int64_t reduction) {
  TORCH_CHECK(self.dim() <= 2 && size_or_one(self, -1) > 0,
              "the scores should be [classes] or [rows, classes], with at least one class, but "
              "their sizes are ",
              self.sizes());
  check_domain(Domain::Reals, self.scalar_type());
  TORCH_CHECK(target.scalar_type() == kLong, "the targets must be of Long, not ",
              target.scalar_type());
  check_same_device(self, target, "target");
  check_reduction(reduction);
}

MultiMarginPlan with_one_class(const Tensor& self, const Tensor& target, const Scalar& p,
                               const Scalar& margin, const std::optional<Tensor>& weight,
                               int64_t reduction) {
  TORCH_CHECK(p.equal(1) || p.equal(2), "`p` should be 1 or 2, not ", p.toDouble());
  check_scores_and_classes(self, target, reduction);
  TORCH_CHECK(target.dim() <= 1 && target.numel() == (self.dim() == 2 ? self.size(0) : 1),
              "scores with sizes ", self.sizes(), " need a class for each row, but the targets ",
              "have sizes ", target.sizes());
  MultiMarginPlan plan{/*is_multilabel=*/false, reduction, self, target};
  if (reduction == Reduction::None) plan.loss_sizes = DimVector(target.sizes());
  plan.squares = p.equal(2);
  plan.margin = margin.toDouble();
  if (is_given(weight)) {
    check_is_constant(weight, "weight");
    check_alike(self, *weight, "weight");
    TORCH_CHECK(weight->dim() <= 1 && weight->numel() == size_or_one(self, -1), "there are ",
                size_or_one(self, -1), " classes, but the weights have sizes ", weight->sizes());
    plan.weight = *weight;
  }
  return plan;
}

MultiMarginPlan with_lists(const Tensor& self, const Tensor& target, int64_t reduction) {
  check_scores_and_classes(self, target, reduction);
  // One score and its one class may each be a number or a vector.
  if (self.dim() > 1 || target.dim() > 1 || self.numel() != target.numel()) {
    check_sizes(target, self.sizes(), "target");
  }
  MultiMarginPlan plan{/*is_multilabel=*/true, reduction, self, target};
  if (reduction == Reduction::None && self.dim() == 2) plan.loss_sizes = {self.size(0)};
  return plan;
}

MultiMarginPlan with_loss(MultiMarginPlan plan, Output& loss) {
  loss.set(plan.loss_sizes, plan.scores);
  plan.loss = loss.tensor();
  return plan;
}

MultiMarginPlan with_gradient(MultiMarginPlan plan, const Tensor& grad_output, Output& grad_input) {
  check_gradient(grad_output, plan.scores, plan.loss_sizes);
  grad_input.set(plan.scores.sizes(), plan.scores);
  plan.loss = grad_output;
  plan.grad_scores = grad_input.tensor();
  return plan;
}

}  // namespace

MultiMarginPlan multi_margin_loss(const Tensor& self, const Tensor& target, const Scalar& p,
                                  const Scalar& margin, const std::optional<Tensor>& weight,
                                  int64_t reduction, Output& result) {
  return with_loss(with_one_class(self, target, p, margin, weight, reduction), result);
}

MultiMarginPlan multi_margin_loss_backward(const Tensor& grad_output, const Tensor& self,
                                           const Tensor& target, const Scalar& p,
                                           const Scalar& margin,
                                           const std::optional<Tensor>& weight, int64_t reduction,
                                           Output& grad_input) {
  return with_gradient(with_one_class(self, target, p, margin, weight, reduction), grad_output,
                       grad_input);
}

MultiMarginPlan multilabel_margin_loss_forward(const Tensor& self, const Tensor& target,
                                               int64_t reduction, Output& output,
                                               Output& is_target) {
  MultiMarginPlan plan = with_loss(with_lists(self, target, reduction), output);
  is_target.set(target.sizes(), self);
  plan.is_target = is_target.tensor();
  return plan;
}

MultiMarginPlan multilabel_margin_loss_backward(const Tensor& grad_output, const Tensor& self,
                                                const Tensor& target, int64_t reduction,
                                                const Tensor& is_target, Output& grad_input) {
  MultiMarginPlan plan = with_lists(self, target, reduction);
  check_alike(self, is_target, "is_target");
  check_sizes(is_target, target.sizes(), "is_target");
  plan.is_target = is_target;
  return with_gradient(std::move(plan), grad_output, grad_input);
}

}  // namespace at::meta
