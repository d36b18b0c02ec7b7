/// \file
/// The schedule that cuts the learning rate at even intervals.
#pragma once

#include <torch/optim/schedulers/lr_scheduler.h>

namespace torch::optim {

/// Multiplies the rates by `gamma` every `step_size` steps. As in libtorch, the first cut comes at
/// step `step_size + 1`, which is one later than in Python.
class StepLR : public LRScheduler {
 public:
  /// A schedule for `optimizer`.
  StepLR(Optimizer& optimizer, unsigned step_size, double gamma = 0.1);

 private:
  std::vector<double> get_lrs() override;

  unsigned step_size_;
  double gamma_;
};

}  // namespace torch::optim
