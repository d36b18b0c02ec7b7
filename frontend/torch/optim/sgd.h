/// \file
/// Stochastic gradient descent, with momentum.
#pragma once

#include <torch/optim/impl/BuiltIn.h>

namespace torch::optim {

/// The settings of SGD.
struct SGDOptions : impl::BuiltInOptions<SGDOptions> {
  /// The usual settings, at this learning rate.
  SGDOptions(double lr) : lr_(lr) {}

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
  /// Whether to climb the gradient. libtorch lacks this.
  TORCH_ARG(bool, maximize) = false;

  std::vector<impl::Field> list_fields() override;  ///< For saving and comparing.
};

/// What SGD remembers about a parameter.
struct SGDParamState : impl::BuiltInState<SGDParamState> {
  /// The running sum of its gradients.
  TORCH_ARG(Tensor, momentum_buffer);

  std::vector<impl::Field> list_fields() override;  ///< For saving and comparing.
};

/// Moves each parameter against its gradient.
class SGD : public impl::BuiltInOptimizer {
 public:
  /// An optimizer of several groups.
  explicit SGD(const std::vector<OptimizerParamGroup>& param_groups, const SGDOptions& defaults);
  /// An optimizer of one group.
  explicit SGD(std::vector<Tensor> params, const SGDOptions& defaults);

 private:
  void update(TensorList parameters, TensorList grads, const OptimizerOptions& settings) override;
};

}  // namespace torch::optim
