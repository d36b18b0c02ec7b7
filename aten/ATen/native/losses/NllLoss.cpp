// The negative log-likelihood, which picks each target's log-probability. ClassLosses.cpp builds on
// it.
//
// Rows and images are both [batch, classes, inner], and share a kernel. The total weight of 16-bit
// scores is in Float: it counts the targets, and Half cannot count past 65,504.
//
// The kernels are cpu/LossKernels.cpp and cuda/Losses.cu. In PyTorch: ATen/native/LossNLL.cpp and
// LossNLL2d.cpp.
#include <ATen/native/RealArrays.h>
#include <ATen/native/losses/Losses.h>
#include <ATen/native/losses/NllPlan.h>
#include <ATen/native/stubs/Losses.h>
#include <ATen/ops/losses.h>
#include <ATen/ops/losses_native.h>

namespace at::native {
namespace {

using Optional = std::optional<Tensor>;

// Checks all but the sizes of the targets.
NllPlan checked_nll(NllPlan plan, const Tensor& self) {
  TORCH_CHECK(plan.target.scalar_type() == kLong || plan.target.scalar_type() == kByte,
              "the targets must be of Long, not ", plan.target.scalar_type());
  check_reduction(plan.reduction);
  check_domain(Domain::Reals, self.scalar_type());
  check_same_device(self, plan.target, "target");
  if (plan.weight.defined()) {
    check_alike(self, plan.weight, "weight");
    TORCH_CHECK(plan.weight.dim() == 1 && plan.weight.numel() == plan.classes, "there are ",
                plan.classes, " classes, but the weights have sizes ", plan.weight.sizes());
  }
  return plan;
}

NllPlan nll_over_images(const Tensor& self, const Tensor& target, const Optional& weight,
                        int64_t reduction, int64_t ignore_index) {
  check_rank(self, 4, "self");
  check_one_target_each(self, target);
  return checked_nll({self.size(0), self.size(1), self.size(2) * self.size(3), reduction,
                      ignore_index, target, weight.value_or(Tensor())},
                     self);
}

IntArrayRef nll_sizes(const NllPlan& plan, const Tensor& self) {
  if (plan.reduction != Reduction::None || self.dim() == 1) return {};
  return self.dim() == 2 ? self.sizes().slice(0, 1) : plan.target.sizes();
}

NllPlan describe_nll(NllPlan plan, const Tensor& self, Output& loss, Output& total_weight) {
  if (plan.weight.defined()) check_is_constant(plan.weight, "weight");
  loss.set(nll_sizes(plan, self), self);
  total_weight.set({}, opmath_dtype(self.scalar_type()), self.device());
  plan.scores = &self;
  plan.loss = &loss.tensor();
  plan.total_weight = &total_weight.tensor();
  return plan;
}

NllPlan describe_nll_gradient(NllPlan plan, const Tensor& grad_output, const Tensor& self,
                              const Tensor& total_weight, Output& grad_input) {
  check_gradient(grad_output, self, nll_sizes(plan, self));
  check_same_device(self, total_weight, "total_weight");
  check_domain(Domain::Reals, total_weight.scalar_type());
  check_rank(total_weight, 0, "total_weight");
  grad_input.set(self.sizes(), self);
  plan.scores = &grad_input.tensor();
  plan.loss = &grad_output;
  plan.total_weight = &total_weight;
  return plan;
}

void launch_nll(const DispatchStub<const NllProblem&>& stub, const NllPlan& plan) {
  const Tensor targets = as_dtype(plan.target, kLong).contiguous();
  const Tensor weights = contiguous_if_defined(plan.weight);
  const Tensor scores = plan.scores->contiguous();
  const Tensor loss = plan.loss->contiguous();
  stub(scores.device(), {plan.batch, plan.classes, plan.inner, plan.reduction, plan.ignore_index,
                         targets.data_ptr<int64_t>(), real_array(weights), real_array(scores),
                         real_array(loss), real_array(*plan.total_weight)});
}

}  // namespace

NllPlan nll_over_rows(const Tensor& self, const Tensor& target, const Optional& weight,
                      int64_t reduction, int64_t ignore_index) {
  TORCH_CHECK(self.dim() == 1 || self.dim() == 2,
              "the scores should have sizes [classes] or [rows, classes], not ", self.sizes());
  const int64_t rows = self.dim() == 2 ? self.size(0) : 1;
  TORCH_CHECK(target.dim() <= 1, "the targets should be a vector of classes, but their sizes are ",
              target.sizes());
  TORCH_CHECK_VALUE(target.numel() == rows, "there are ", rows, " rows of scores, but ",
                    target.numel(), " targets");
  return checked_nll(
      {rows, self.size(-1), 1, reduction, ignore_index, target, weight.value_or(Tensor())}, self);
}

void run_nll(const NllPlan& plan) { launch_nll(nll_forward_stub, plan); }

void run_nll_backward(const NllPlan& plan) {
  plan.scores->zero_();
  launch_nll(nll_backward_stub, plan);
}

Tensor nll_loss(const Tensor& self, const Tensor& target, const Optional& weight, int64_t reduction,
                int64_t ignore_index) {
  return std::get<0>(at::nll_loss_forward(self, target, weight, reduction, ignore_index));
}

Tensor nll_loss2d(const Tensor& self, const Tensor& target, const Optional& weight,
                  int64_t reduction, int64_t ignore_index) {
  return std::get<0>(at::nll_loss2d_forward(self, target, weight, reduction, ignore_index));
}

}  // namespace at::native

namespace at::meta {

NllPlan nll_loss_forward(const Tensor& self, const Tensor& target, const Optional& weight,
                         int64_t reduction, int64_t ignore_index, Output& output,
                         Output& total_weight) {
  return describe_nll(nll_over_rows(self, target, weight, reduction, ignore_index), self, output,
                      total_weight);
}

NllPlan nll_loss2d_forward(const Tensor& self, const Tensor& target, const Optional& weight,
                           int64_t reduction, int64_t ignore_index, Output& output,
                           Output& total_weight) {
  return describe_nll(nll_over_images(self, target, weight, reduction, ignore_index), self, output,
                      total_weight);
}

NllPlan nll_loss_backward(const Tensor& grad_output, const Tensor& self, const Tensor& target,
                          const Optional& weight, int64_t reduction, int64_t ignore_index,
                          const Tensor& total_weight, Output& grad_input) {
  return describe_nll_gradient(nll_over_rows(self, target, weight, reduction, ignore_index),
                               grad_output, self, total_weight, grad_input);
}

NllPlan nll_loss2d_backward(const Tensor& grad_output, const Tensor& self, const Tensor& target,
                            const Optional& weight, int64_t reduction, int64_t ignore_index,
                            const Tensor& total_weight, Output& grad_input) {
  return describe_nll_gradient(nll_over_images(self, target, weight, reduction, ignore_index),
                               grad_output, self, total_weight, grad_input);
}

}  // namespace at::meta
