/// \file
/// The schedule that watches a measure, such as the loss on held-out data.
#pragma once

#include <torch/optim/schedulers/lr_scheduler.h>

namespace torch::optim {

/// Multiplies the rates by `factor` when a measure has not improved for more than `patience` steps.
class ReduceLROnPlateauScheduler {
 public:
  /// Which way is better.
  enum SchedulerMode {
    min,  ///< Lower.
    max,  ///< Higher.
  };
  /// How `threshold` is meant.
  enum ThresholdMode {
    rel,  ///< As a share of the best value so far.
    abs,  ///< In the measure's own units.
  };

  /// A schedule for `optimizer`, which must outlive it. A gain below `threshold` does not count,
  /// nor do the `cooldown` steps after a cut. `min_lr` is empty or has a floor for each group. A
  /// cut smaller than `eps` is skipped. With `verbose`, each cut is printed.
  ReduceLROnPlateauScheduler(Optimizer& optimizer, SchedulerMode mode = min, float factor = 0.1,
                             int patience = 10, double threshold = 1e-4,
                             ThresholdMode threshold_mode = rel, int cooldown = 0,
                             const std::vector<float>& min_lr = {}, double eps = 1e-8,
                             bool verbose = false);
  virtual ~ReduceLROnPlateauScheduler() = default;

  /// Takes the latest value of the measure.
  void step(float metric);

  /// Saves the best value and the counts, for `torch::save`. libtorch lacks this.
  friend serialize::OutputArchive& operator<<(serialize::OutputArchive& archive,
                                              const ReduceLROnPlateauScheduler& schedule);
  /// Loads them, for `torch::load`.
  friend serialize::InputArchive& operator>>(serialize::InputArchive& archive,
                                             ReduceLROnPlateauScheduler& schedule);

 private:
  struct Progress : impl::HasFields {
    std::vector<impl::Field> list_fields() override;

    double best = 0;
    int64_t steps = 0;
    int64_t bad_steps = 0;
    int64_t resting = 0;
  };

  bool improves(double metric) const;
  void cut_rates();

  Optimizer& optimizer_;
  double sign_;  // 1 if higher is better, and -1 if lower is.
  float factor_;
  int patience_;
  double threshold_;
  ThresholdMode threshold_mode_;
  int cooldown_;
  std::vector<float> floors_;
  double eps_;
  bool verbose_;
  Progress progress_;
};

}  // namespace torch::optim
