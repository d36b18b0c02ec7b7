/// \file
/// Adadelta, of Zeiler. Python's PyTorch has it, and libtorch does not.
#pragma once

#include <torch/optim/impl/BuiltIn.h>

namespace torch::optim {

/// The settings of Adadelta.
struct AdadeltaOptions : impl::BuiltInOptions<AdadeltaOptions> {
  /// The usual settings, at this learning rate.
  AdadeltaOptions(double lr = 1.0) : lr_(lr) {}

  /// The learning rate.
  TORCH_ARG(double, lr);
  /// How much of each mean square a step keeps.
  TORCH_ARG(double, rho) = 0.9;
  /// What keeps the divisor from being zero.
  TORCH_ARG(double, eps) = 1e-6;
  /// The multiple of a parameter that is added to its gradient.
  TORCH_ARG(double, weight_decay) = 0;
  /// Whether to climb the gradient. libtorch lacks this.
  TORCH_ARG(bool, maximize) = false;

  std::vector<impl::Field> list_fields() override;  ///< For saving and comparing.
};

/// What Adadelta remembers about a parameter.
struct AdadeltaParamState : impl::BuiltInState<AdadeltaParamState> {
  /// How many steps it has taken.
  TORCH_ARG(int64_t, step) = 0;
  /// The running mean of the squares of its gradients.
  TORCH_ARG(Tensor, square_avg);
  /// The running mean of the squares of its steps.
  TORCH_ARG(Tensor, acc_delta);

  std::vector<impl::Field> list_fields() override;  ///< For saving and comparing.
};

/// Scales each gradient by the size of recent steps over the size of recent gradients.
class Adadelta : public impl::BuiltInOptimizer {
 public:
  /// An optimizer of several groups.
  explicit Adadelta(const std::vector<OptimizerParamGroup>& param_groups,
                    const AdadeltaOptions& defaults = {});
  /// An optimizer of one group.
  explicit Adadelta(std::vector<Tensor> params, const AdadeltaOptions& defaults = {});

 private:
  void update(TensorList parameters, TensorList grads, const OptimizerOptions& settings) override;
};

}  // namespace torch::optim
