#include <torch/optim/schedulers/reduce_on_plateau_scheduler.h>

#include <cstdio>
#include <iostream>
#include <limits>

namespace torch::optim {

ReduceLROnPlateauScheduler::ReduceLROnPlateauScheduler(Optimizer& optimizer, SchedulerMode mode,
                                                       float factor, int patience, double threshold,
                                                       ThresholdMode threshold_mode, int cooldown,
                                                       const std::vector<float>& min_lr, double eps,
                                                       bool verbose)
    : optimizer_(optimizer),
      sign_(mode == max ? 1 : -1),
      factor_(factor),
      patience_(patience),
      threshold_(threshold),
      threshold_mode_(threshold_mode),
      cooldown_(cooldown),
      floors_(min_lr),
      eps_(eps),
      verbose_(verbose) {
  TORCH_CHECK(min_lr.empty() || min_lr.size() == optimizer.param_groups().size(), "there are ",
              min_lr.size(), " values of min_lr for ", optimizer.param_groups().size(),
              " parameter groups");
  progress_.best = -sign_ * std::numeric_limits<double>::infinity();
}

bool ReduceLROnPlateauScheduler::improves(double metric) const {
  const double margin = sign_ * threshold_;
  const double best = progress_.best;
  return sign_ * metric > sign_ * (threshold_mode_ == rel ? best * (1 + margin) : best + margin);
}

void ReduceLROnPlateauScheduler::step(float metric) {
  ++progress_.steps;
  const bool is_best = improves(metric);
  if (is_best) progress_.best = metric;
  progress_.bad_steps = is_best || progress_.resting > 0 ? 0 : progress_.bad_steps + 1;
  if (progress_.resting > 0) --progress_.resting;
  if (progress_.bad_steps <= patience_) return;
  cut_rates();
  progress_.bad_steps = 0;
  progress_.resting = cooldown_;
}

void ReduceLROnPlateauScheduler::cut_rates() {
  const std::vector<OptimizerParamGroup>& groups = optimizer_.param_groups();
  for (size_t i = 0; i < groups.size(); ++i) {
    const double rate = groups[i].options().get_lr();
    const double cut = std::max<double>(rate * factor_, i < floors_.size() ? floors_[i] : 0);
    if (rate - cut <= eps_) continue;
    groups[i].options().set_lr(cut);
    if (!verbose_) continue;
    char digits[32];
    std::snprintf(digits, sizeof digits, "%.4g", cut);
    std::cout << "Epoch " << progress_.steps << ": reducing learning rate of group " << i << " to "
              << digits << '\n';
  }
}

std::vector<impl::Field> ReduceLROnPlateauScheduler::Progress::list_fields() {
  return {{"best", &best},
          {"last_epoch", &steps},
          {"num_bad_epochs", &bad_steps},
          {"cooldown_counter", &resting}};
}

serialize::OutputArchive& operator<<(serialize::OutputArchive& archive,
                                     const ReduceLROnPlateauScheduler& schedule) {
  impl::write_fields(schedule.progress_, archive);
  return archive;
}

serialize::InputArchive& operator>>(serialize::InputArchive& archive,
                                    ReduceLROnPlateauScheduler& schedule) {
  ReduceLROnPlateauScheduler::Progress loaded;
  impl::read_fields(loaded, archive);
  schedule.progress_ = loaded;
  return archive;
}

}  // namespace torch::optim
