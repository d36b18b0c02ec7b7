#include <torch/optim/schedulers/schedules.h>
#include <torch/serialize/archive.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace torch::optim {
namespace {

std::vector<double> read_base_lrs(serialize::InputArchive& archive, size_t groups) {
  serialize::InputArchive list;
  archive.read("base_lrs", list);
  std::vector<double> rates;
  for (const std::string& place : list.keys()) {
    IValue rate;
    list.read(place, rate);
    rates.push_back(rate.toDouble());
  }
  TORCH_CHECK(rates.size() == groups, archive.origin(), " has ", rates.size(),
              " learning rates, but the optimizer has ", groups, " parameter groups");
  return rates;
}

}  // namespace

MultiStepLR::MultiStepLR(Optimizer& optimizer, std::vector<unsigned> milestones, double gamma)
    : LRScheduler(optimizer), milestones_(std::move(milestones)), gamma_(gamma) {
  set_lrs(lrs_at(0));
}

std::vector<double> MultiStepLR::lrs_at(unsigned step) const {
  return scaled_lrs(std::pow(gamma_, std::ranges::count(milestones_, step)));
}

LambdaLR::LambdaLR(Optimizer& optimizer, const Function& lr_lambda)
    : LambdaLR(optimizer, std::vector(optimizer.param_groups().size(), lr_lambda)) {}

LambdaLR::LambdaLR(Optimizer& optimizer, std::vector<Function> lr_lambdas)
    : LRScheduler(optimizer), base_lrs_(get_current_lrs()), functions_(std::move(lr_lambdas)) {
  TORCH_CHECK(functions_.size() == base_lrs_.size(), "LambdaLR: there are ", functions_.size(),
              " functions for ", base_lrs_.size(), " parameter groups");
  for (const Function& function : functions_)
    TORCH_CHECK(function, "LambdaLR: a function is empty");
  set_lrs(lrs_at(0));
}

std::vector<double> LambdaLR::lrs_at(unsigned step) const {
  std::vector<double> rates = base_lrs_;
  for (size_t i = 0; i < rates.size(); ++i) rates[i] *= functions_[i](step);
  return rates;
}

void LambdaLR::save(serialize::OutputArchive& archive) const {
  LRScheduler::save(archive);
  archive.write("base_lrs", IValue(base_lrs_));
}

void LambdaLR::load(serialize::InputArchive& archive) {
  std::vector<double> rates = read_base_lrs(archive, base_lrs_.size());
  LRScheduler::load(archive);
  base_lrs_ = std::move(rates);
  set_lrs(lrs_at(step_count_));  // The constructor may have overwritten rates that were loaded.
}

CosineAnnealingLR::CosineAnnealingLR(Optimizer& optimizer, unsigned T_max, double eta_min)
    : LRScheduler(optimizer), base_lrs_(get_current_lrs()), half_period_(T_max), lowest_(eta_min) {
  TORCH_CHECK(T_max > 0, "CosineAnnealingLR: T_max cannot be 0");
}

std::vector<double> CosineAnnealingLR::get_lrs() {
  const auto height = [&](double step) {
    return (1 + std::cos(std::numbers::pi * step / half_period_)) / 2;
  };
  // Each rate is scaled from where it is, so that other schedules may act on it too. At the bottom
  // of the curve there is nothing to scale, and the climb is measured from the first rate.
  const bool is_at_bottom = step_count_ % (2 * uint64_t{half_period_}) == half_period_;
  const double next = height(step_count_ + 1.0);
  std::vector<double> rates = get_current_lrs();
  TORCH_CHECK(rates.size() == base_lrs_.size(),
              "CosineAnnealingLR: a parameter group was added after the schedule was made");
  for (size_t i = 0; i < rates.size(); ++i) {
    rates[i] = is_at_bottom ? rates[i] + (base_lrs_[i] - lowest_) * next
                            : lowest_ + (rates[i] - lowest_) * next / height(step_count_);
  }
  return rates;
}

void CosineAnnealingLR::save(serialize::OutputArchive& archive) const {
  LRScheduler::save(archive);
  archive.write("base_lrs", IValue(base_lrs_));
}

void CosineAnnealingLR::load(serialize::InputArchive& archive) {
  std::vector<double> rates = read_base_lrs(archive, base_lrs_.size());
  LRScheduler::load(archive);
  base_lrs_ = std::move(rates);
}

}  // namespace torch::optim
