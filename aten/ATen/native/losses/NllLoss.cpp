// The loss that picks each row's log-probability of its class. ClassLosses.cpp builds on it.
#include <ATen/native/Checks.h>
#include <ATen/native/Operands.h>
#include <ATen/native/stubs/Softmax.h>
#include <ATen/ops/losses.h>
#include <ATen/ops/losses_native.h>

namespace at::native {
namespace {

// Holds the checked and converted arguments that the forward and backward kernels share.
struct NllArguments {
  NllArguments(const Tensor& self, const Tensor& target, const std::optional<Tensor>& weight,
               int64_t reduction, int64_t ignore_index) {
    TORCH_CHECK(self.dim() == 1 || self.dim() == 2,
                "the scores should have sizes [classes] or [rows, classes], not ", self.sizes());
    const int64_t rows = self.dim() == 2 ? self.size(0) : 1;
    TORCH_CHECK(target.dim() <= 1,
                "the targets should be a vector of classes, but their sizes are ", target.sizes());
    TORCH_CHECK_VALUE(target.numel() == rows, "there are ", rows, " rows of scores, but ",
                      target.numel(), " targets");
    TORCH_CHECK(target.scalar_type() == kLong || target.scalar_type() == kByte,
                "the targets must be of Long, not ", target.scalar_type());
    TORCH_CHECK(reduction >= Reduction::None && reduction <= Reduction::Sum,
                "there is no reduction ", reduction);
    check_domain(Domain::Reals, self.scalar_type());
    check_same_device(self, target, "target");
    targets = as_dtype(target, kLong).contiguous();
    if (is_given(weight)) {
      check_alike(self, *weight, "weight");
      TORCH_CHECK(weight->dim() == 1 && weight->numel() == self.size(-1), "there are ",
                  self.size(-1), " classes, but the weights have sizes ", weight->sizes());
      weights = widened(*weight);
    }
    if (reduction == Reduction::None && self.dim() == 2) loss_sizes.push_back(rows);
    problem = {self.scalar_type() == kDouble ? kDouble : kFloat,
               rows,
               self.size(-1),
               reduction,
               ignore_index,
               targets.data_ptr<int64_t>(),
               weights.defined() ? weights.data_ptr() : nullptr,
               nullptr,
               nullptr,
               nullptr};
  }

  const NllProblem& with(const Tensor& scores, const Tensor& loss, const Tensor& total_weight) {
    problem.scores = scores.data_ptr();
    problem.loss = loss.data_ptr();
    problem.total_weight = total_weight.data_ptr();
    return problem;
  }

  Tensor targets;
  Tensor weights;
  DimVector loss_sizes;
  NllProblem problem{};
};

}  // namespace

Tensor nll_loss(const Tensor& self, const Tensor& target, const std::optional<Tensor>& weight,
                int64_t reduction, int64_t ignore_index) {
  return std::get<0>(at::nll_loss_forward(self, target, weight, reduction, ignore_index));
}

std::tuple<Tensor, Tensor> nll_loss_forward(const Tensor& self, const Tensor& target,
                                            const std::optional<Tensor>& weight, int64_t reduction,
                                            int64_t ignore_index) {
  check_is_constant(weight, "weight");
  NllArguments arguments(self, target, weight, reduction, ignore_index);
  const Tensor scores = widened(self);
  const Tensor loss = detail::empty_as(scores, arguments.loss_sizes);
  const Tensor total_weight = detail::empty_as(scores, {});
  nll_forward_stub(self.device(), arguments.with(scores, loss, total_weight));
  return {as_dtype(loss, self.scalar_type()), as_dtype(total_weight, self.scalar_type())};
}

Tensor nll_loss_backward(const Tensor& grad_output, const Tensor& self, const Tensor& target,
                         const std::optional<Tensor>& weight, int64_t reduction,
                         int64_t ignore_index, const Tensor& total_weight) {
  NllArguments arguments(self, target, weight, reduction, ignore_index);
  check_alike(self, grad_output, "grad_output");
  check_alike(self, total_weight, "total_weight");
  check_rank(total_weight, 0, "total_weight");
  TORCH_CHECK(grad_output.sizes() == arguments.loss_sizes, "the gradient has sizes ",
              grad_output.sizes(), ", not ", arguments.loss_sizes);
  const Tensor grad = widened(grad_output);
  const Tensor divisor = widened(total_weight);
  const Tensor result = grad.new_zeros(self.sizes());
  nll_backward_stub(self.device(), arguments.with(result, grad, divisor));
  return as_dtype(result, self.scalar_type());
}

}  // namespace at::native
