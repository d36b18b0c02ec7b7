/// \file
/// Adagrad, of Duchi, Hazan and Singer.
#pragma once

#include <torch/optim/impl/BuiltIn.h>

namespace torch::optim {

/// The settings of Adagrad.
struct AdagradOptions : impl::BuiltInOptions<AdagradOptions> {
  /// The usual settings, at this learning rate.
  AdagradOptions(double lr = 1e-2) : lr_(lr) {}

  /// The learning rate.
  TORCH_ARG(double, lr);
  /// After n steps, the learning rate is divided by `1 + n * lr_decay`.
  TORCH_ARG(double, lr_decay) = 0;
  /// The multiple of a parameter that is added to its gradient.
  TORCH_ARG(double, weight_decay) = 0;
  /// What the sum starts from.
  TORCH_ARG(double, initial_accumulator_value) = 0;
  /// What keeps the divisor from being zero.
  TORCH_ARG(double, eps) = 1e-10;
  /// Whether to climb the gradient. libtorch lacks this.
  TORCH_ARG(bool, maximize) = false;

  std::vector<impl::Field> list_fields() override;  ///< For saving and comparing.
};

/// What Adagrad remembers about a parameter.
struct AdagradParamState : impl::BuiltInState<AdagradParamState> {
  /// How many steps it has taken.
  TORCH_ARG(int64_t, step) = 0;
  /// The sum of the squares of its gradients.
  TORCH_ARG(Tensor, sum);

  std::vector<impl::Field> list_fields() override;  ///< For saving and comparing.
};

/// Divides each gradient by the root of the sum of all its squares so far.
class Adagrad : public impl::BuiltInOptimizer {
 public:
  /// An optimizer of several groups.
  explicit Adagrad(const std::vector<OptimizerParamGroup>& param_groups,
                   const AdagradOptions& defaults = {});
  /// An optimizer of one group.
  explicit Adagrad(std::vector<Tensor> params, const AdagradOptions& defaults = {});

 private:
  void update(TensorList parameters, TensorList grads, const OptimizerOptions& settings) override;
};

}  // namespace torch::optim
