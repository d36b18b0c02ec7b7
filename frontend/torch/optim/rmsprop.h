/// \file
/// RMSprop, of Tieleman and Hinton.
#pragma once

#include <torch/optim/impl/BuiltIn.h>

namespace torch::optim {

/// The settings of RMSprop.
struct RMSpropOptions : impl::BuiltInOptions<RMSpropOptions> {
  /// The usual settings, at this learning rate.
  RMSpropOptions(double lr = 1e-2) : lr_(lr) {}

  /// The learning rate.
  TORCH_ARG(double, lr);
  /// How much of the mean square each step keeps.
  TORCH_ARG(double, alpha) = 0.99;
  /// What keeps the divisor from being zero.
  TORCH_ARG(double, eps) = 1e-8;
  /// The multiple of a parameter that is added to its gradient.
  TORCH_ARG(double, weight_decay) = 0;
  /// How much of the last step is kept.
  TORCH_ARG(double, momentum) = 0;
  /// Whether to divide by the gradient's deviation about its running mean.
  TORCH_ARG(bool, centered) = false;
  /// Whether to climb the gradient. libtorch lacks this.
  TORCH_ARG(bool, maximize) = false;

  std::vector<impl::Field> list_fields() override;  ///< For saving and comparing.
};

/// What RMSprop remembers about a parameter.
struct RMSpropParamState : impl::BuiltInState<RMSpropParamState> {
  /// How many steps it has taken.
  TORCH_ARG(int64_t, step) = 0;
  /// The running mean of the squares of its gradients.
  TORCH_ARG(Tensor, square_avg);
  /// The running sum of its steps, with `momentum`.
  TORCH_ARG(Tensor, momentum_buffer);
  /// The running mean of its gradients, with `centered`.
  TORCH_ARG(Tensor, grad_avg);

  std::vector<impl::Field> list_fields() override;  ///< For saving and comparing.
};

/// Divides each gradient by the root of its running mean square.
class RMSprop : public impl::BuiltInOptimizer {
 public:
  /// An optimizer of several groups.
  explicit RMSprop(const std::vector<OptimizerParamGroup>& param_groups,
                   const RMSpropOptions& defaults = {});
  /// An optimizer of one group.
  explicit RMSprop(std::vector<Tensor> params, const RMSpropOptions& defaults = {});

 private:
  void update(TensorList parameters, TensorList grads, const OptimizerOptions& settings) override;
};

}  // namespace torch::optim
