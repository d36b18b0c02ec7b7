#include <torch/optim/schedulers/step_lr.h>

namespace torch::optim {

StepLR::StepLR(Optimizer& optimizer, unsigned step_size, double gamma)
    : LRScheduler(optimizer), step_size_(step_size), gamma_(gamma) {
  TORCH_CHECK(step_size > 0, "StepLR: step_size cannot be 0");
}

std::vector<double> StepLR::get_lrs() {
  return scaled_lrs(step_count_ > 0 && step_count_ % step_size_ == 0 ? gamma_ : 1);
}

}  // namespace torch::optim
