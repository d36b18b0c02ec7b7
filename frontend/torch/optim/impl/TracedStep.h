/// \file
/// What an optimizer tells a trace: that it has stepped, and which tensors it keeps.
#pragma once

#include <c10/trace/Steps.h>
#include <torch/optim/optimizer.h>

namespace torch::optim::impl {

/// Lasts for one call of an optimizer's `step`.
class TracedStep {
 public:
  explicit TracedStep(const Optimizer& optimizer,
                      c10::impl::trace::Source source = c10::impl::trace::Source::here());
  /// The call has succeeded.
  void finish();

 private:
  const Optimizer& optimizer_;
  std::optional<c10::impl::trace::OptimizerStep> call_;
};

/// Is called before the gradients are dropped, which the trace might otherwise never have seen.
/// For an optimizer of the user's, whose `step` we cannot see, this also ends the step.
void trace_zero_grad(const Optimizer& optimizer);

}  // namespace torch::optim::impl
