/// \file
/// Adam, of Kingma and Ba.
#pragma once

#include <torch/optim/impl/BuiltIn.h>

namespace torch::optim {

/// The settings of Adam.
struct AdamOptions : impl::BuiltInOptions<AdamOptions> {
  /// The type of betas().
  using betas_t = std::tuple<double, double>;
  /// The usual settings, at this learning rate.
  AdamOptions(double lr = 1e-3) : lr_(lr) {}

  /// The learning rate.
  TORCH_ARG(double, lr);
  /// How much of the mean gradient, and of its mean square, each step keeps.
  TORCH_ARG(betas_t, betas) = { 0.9, 0.999 };
  /// What keeps the divisor from being zero.
  TORCH_ARG(double, eps) = 1e-8;
  /// The multiple of a parameter that is added to its gradient.
  TORCH_ARG(double, weight_decay) = 0;
  /// Whether to divide by the largest mean square so far.
  TORCH_ARG(bool, amsgrad) = false;
  /// Whether to climb the gradient. libtorch lacks this.
  TORCH_ARG(bool, maximize) = false;

  std::vector<impl::Field> list_fields() override;  ///< For saving and comparing.
};

/// What Adam remembers about a parameter.
struct AdamParamState : impl::BuiltInState<AdamParamState> {
  /// How many steps it has taken.
  TORCH_ARG(int64_t, step) = 0;
  /// The running mean of its gradients.
  TORCH_ARG(Tensor, exp_avg);
  /// The running mean of their squares.
  TORCH_ARG(Tensor, exp_avg_sq);
  /// The largest of those so far, with `amsgrad`.
  TORCH_ARG(Tensor, max_exp_avg_sq);

  std::vector<impl::Field> list_fields() override;  ///< For saving and comparing.
};

/// Moves each element by its mean gradient over the root of its mean square.
class Adam : public impl::BuiltInOptimizer {
 public:
  /// An optimizer of several groups.
  explicit Adam(const std::vector<OptimizerParamGroup>& param_groups,
                const AdamOptions& defaults = {});
  /// An optimizer of one group.
  explicit Adam(std::vector<Tensor> params, const AdamOptions& defaults = {});

 private:
  void update(TensorList parameters, TensorList grads, const OptimizerOptions& settings) override;
};

}  // namespace torch::optim
