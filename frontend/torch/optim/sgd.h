/// \file
/// Stochastic gradient descent, with momentum.
#pragma once

#include <torch/optim/optimizer.h>

namespace torch::optim {

/// The settings of SGD.
struct SGDOptions : OptimizerCloneableOptions<SGDOptions> {
  /// Plain descent at this learning rate.
  SGDOptions(double lr) : lr_(lr) {}
  double get_lr() const override { return lr(); }
  void set_lr(double rate) override { lr(rate); }

  /// The learning rate.
  TORCH_ARG(double, lr);
  /// How much of the last step is kept.
  TORCH_ARG(double, momentum) = 0;
  /// How much of each new gradient is held back from the momentum.
  TORCH_ARG(double, dampening) = 0;
  /// The multiple of a parameter that is added to its gradient.
  TORCH_ARG(double, weight_decay) = 0;
  /// Whether to look ahead along the momentum, as Nesterov's method does.
  TORCH_ARG(bool, nesterov) = false;
};

/// What SGD remembers about a parameter.
struct SGDParamState : OptimizerParamState {
  /// The running sum of its gradients.
  TORCH_ARG(Tensor, momentum_buffer);
};

/// Moves each parameter against its gradient.
class SGD : public Optimizer {
 public:
  /// An optimizer of several groups.
  explicit SGD(const std::vector<OptimizerParamGroup>& param_groups, const SGDOptions& defaults);
  /// An optimizer of one group.
  explicit SGD(std::vector<Tensor> params, const SGDOptions& defaults)
      : SGD(std::vector{OptimizerParamGroup(std::move(params))}, defaults) {}

  Tensor step(LossClosure closure = nullptr) override;

 private:
  void update(const Tensor& parameter, const SGDOptions& options);
};

}  // namespace torch::optim
