#include <torch/optim/schedulers/lr_scheduler.h>
#include <torch/serialize/archive.h>

namespace torch::optim {

void LRScheduler::step() {
  set_lrs(get_lrs());
  ++step_count_;
}

std::vector<double> LRScheduler::get_current_lrs() const { return scaled_lrs(1); }

std::vector<double> LRScheduler::scaled_lrs(double factor) const {
  std::vector<double> rates;
  for (const OptimizerParamGroup& group : optimizer_.param_groups()) {
    rates.push_back(group.options().get_lr() * factor);
  }
  return rates;
}

void LRScheduler::set_lrs(const std::vector<double>& rates) {
  std::vector<OptimizerParamGroup>& groups = optimizer_.param_groups();
  TORCH_CHECK(rates.size() == groups.size(), "the schedule gave ", rates.size(),
              " learning rates for ", groups.size(), " parameter groups");
  for (size_t i = 0; i < groups.size(); ++i) groups[i].options().set_lr(rates[i]);
}

void LRScheduler::save(serialize::OutputArchive& archive) const {
  archive.write("last_epoch", IValue(step_count_));
}

void LRScheduler::load(serialize::InputArchive& archive) {
  IValue count;
  archive.read("last_epoch", count);
  TORCH_CHECK(count.isInt() && std::in_range<unsigned>(count.toInt()), archive.origin(), " has ",
              count, " for a count of steps");
  step_count_ = static_cast<unsigned>(count.toInt());
}

serialize::OutputArchive& operator<<(serialize::OutputArchive& archive,
                                     const LRScheduler& schedule) {
  schedule.save(archive);
  return archive;
}

serialize::InputArchive& operator>>(serialize::InputArchive& archive, LRScheduler& schedule) {
  schedule.load(archive);
  return archive;
}

}  // namespace torch::optim
