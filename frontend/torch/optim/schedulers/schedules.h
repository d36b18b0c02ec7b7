/// \file
/// Schedules that Python's PyTorch has and libtorch lacks. After n steps, each gives Python's rate.
#pragma once

#include <torch/optim/schedulers/lr_scheduler.h>

namespace torch::optim {

/// Multiplies the rates by `gamma` at each of the steps in `milestones`.
class MultiStepLR : public LRScheduler {
 public:
  /// A schedule for `optimizer`. A milestone that is listed twice counts twice.
  MultiStepLR(Optimizer& optimizer, std::vector<unsigned> milestones, double gamma = 0.1);

 private:
  std::vector<double> get_lrs() override { return lrs_at(step_count_ + 1); }
  std::vector<double> lrs_at(unsigned step) const;

  std::vector<unsigned> milestones_;
  double gamma_;
};

/// Multiplies the rates by `gamma` at every step.
class ExponentialLR : public LRScheduler {
 public:
  /// A schedule for `optimizer`.
  ExponentialLR(Optimizer& optimizer, double gamma) : LRScheduler(optimizer), gamma_(gamma) {}

 private:
  std::vector<double> get_lrs() override { return scaled_lrs(gamma_); }

  double gamma_;
};

/// Sets each rate to its first value times a function of the number of steps.
class LambdaLR : public LRScheduler {
 public:
  /// The factor after so many steps.
  using Function = std::function<double(unsigned)>;

  /// One function for all groups. Its value at 0 applies at once.
  LambdaLR(Optimizer& optimizer, const Function& lr_lambda);
  /// One function for each group.
  LambdaLR(Optimizer& optimizer, std::vector<Function> lr_lambdas);

  void save(serialize::OutputArchive& archive) const override;
  void load(serialize::InputArchive& archive) override;

 private:
  std::vector<double> get_lrs() override { return lrs_at(step_count_ + 1); }
  std::vector<double> lrs_at(unsigned step) const;

  std::vector<double> base_lrs_;
  std::vector<Function> functions_;
};

/// Lowers each rate from its first value to `eta_min` along half a cosine of `T_max` steps.
class CosineAnnealingLR : public LRScheduler {
 public:
  /// A schedule for `optimizer`.
  CosineAnnealingLR(Optimizer& optimizer, unsigned T_max, double eta_min = 0);

  void save(serialize::OutputArchive& archive) const override;
  void load(serialize::InputArchive& archive) override;

 private:
  std::vector<double> get_lrs() override;

  std::vector<double> base_lrs_;
  unsigned half_period_;
  double lowest_;
};

}  // namespace torch::optim
