/// \file
/// The base of the schedules, which change an optimizer's learning rates as training goes on.
#pragma once

#include <torch/optim/optimizer.h>

namespace torch::optim {

/// Sets the learning rate of each group whenever it is stepped. The optimizer must outlive it.
class LRScheduler {
 public:
  /// A schedule for `optimizer`.
  LRScheduler(Optimizer& optimizer) : optimizer_(optimizer) {}
  virtual ~LRScheduler() = default;

  /// Gives the optimizer the rates of get_lrs(), and then counts the step.
  void step();

  /// Saves how far it has come. The rates are saved with the optimizer. libtorch lacks this.
  virtual void save(serialize::OutputArchive& archive) const;
  /// Goes on from where save() left off.
  virtual void load(serialize::InputArchive& archive);

 protected:
  /// The next rate of each group.
  virtual std::vector<double> get_lrs() = 0;
  /// The rate that each group has now.
  std::vector<double> get_current_lrs() const;
  /// Internal: the rate that each group has now, times `factor`.
  std::vector<double> scaled_lrs(double factor) const;
  /// Internal: gives each group its rate.
  void set_lrs(const std::vector<double>& rates);

  unsigned step_count_ = 0;  ///< How many calls of step() have ended.

 private:
  Optimizer& optimizer_;
};

/// Calls LRScheduler::save(), so that `torch::save` takes a schedule.
serialize::OutputArchive& operator<<(serialize::OutputArchive& archive,
                                     const LRScheduler& schedule);
/// Calls LRScheduler::load(), so that `torch::load` takes one.
serialize::InputArchive& operator>>(serialize::InputArchive& archive, LRScheduler& schedule);

}  // namespace torch::optim
