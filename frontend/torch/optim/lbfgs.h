/// \file
/// Limited-memory BFGS, of Liu and Nocedal.
///
/// It estimates the curvature of the loss from how the gradient changed over the last few moves.
/// One step() makes many moves, and so needs a closure that works out the loss and its gradients
/// again. The loss should be the same function each time: no dropout, and no fresh batch.
#pragma once

#include <torch/optim/optimizer.h>

namespace torch::optim {

/// The settings of LBFGS.
struct LBFGSOptions : OptimizerCloneableOptions<LBFGSOptions> {
  /// The usual settings, at this learning rate.
  LBFGSOptions(double lr = 1);

  /// The length of a move, or with a line search the length that is tried first.
  TORCH_ARG(double, lr);
  /// The most moves in one step.
  TORCH_ARG(int64_t, max_iter) = 20;
  /// A step ends once it has called the closure so often; by default, a quarter over `max_iter`.
  TORCH_ARG(std::optional<int64_t>, max_eval);
  /// A step ends when no element of the gradient is larger.
  TORCH_ARG(double, tolerance_grad) = 1e-7;
  /// A step ends when the loss or the parameters change by less.
  TORCH_ARG(double, tolerance_change) = 1e-9;
  /// How many moves it remembers. Each takes twice the memory of the parameters.
  TORCH_ARG(int64_t, history_size) = 100;
  /// "strong_wolfe", to search for a good length for each move.
  TORCH_ARG(std::optional<std::string>, line_search_fn);

  std::vector<impl::Field> list_fields() override;  ///< The settings that always have a value.

 public:
  void serialize(torch::serialize::InputArchive& archive) override;
  void serialize(torch::serialize::OutputArchive& archive) const override;
  double get_lr() const override { return lr_; }
  void set_lr(double lr) override { lr_ = lr; }
  /// Whether all the settings are equal.
  bool operator==(const LBFGSOptions& other) const;
};

/// What LBFGS remembers. It is about all the parameters as one vector, and is kept under the first.
struct LBFGSParamState : OptimizerCloneableParamState<LBFGSParamState> {
  /// How often it has called the closure.
  TORCH_ARG(int64_t, func_evals) = 0;
  /// How many moves it has begun.
  TORCH_ARG(int64_t, n_iter) = 0;
  /// The multiple of `d` that the last move was.
  TORCH_ARG(double, t) = 0;
  /// The loss before the last move.
  TORCH_ARG(double, prev_loss) = 0;
  /// The direction of the last move.
  TORCH_ARG(Tensor, d);
  /// The inverse curvature that is assumed where the history tells nothing.
  TORCH_ARG(Tensor, H_diag);
  /// The gradient before the last move.
  TORCH_ARG(Tensor, prev_flat_grad);
  /// What each remembered move did to the gradient, oldest first.
  TORCH_ARG(std::vector<Tensor>, old_dirs);
  /// The remembered moves.
  TORCH_ARG(std::vector<Tensor>, old_stps);
  /// For each, one over the dot product of those two.
  TORCH_ARG(std::vector<Tensor>, ro);

 public:
  void serialize(torch::serialize::InputArchive& archive) override;
  void serialize(torch::serialize::OutputArchive& archive) const override;
};

/// A quasi-Newton method, for smooth losses that are known exactly.
class LBFGS : public Optimizer {
 public:
  /// An optimizer of exactly one group.
  explicit LBFGS(const std::vector<OptimizerParamGroup>& param_groups,
                 const LBFGSOptions& defaults = {});
  /// An optimizer of these parameters, which must be on one device.
  explicit LBFGS(std::vector<Tensor> params, const LBFGSOptions& defaults = {});

  /// Moves until it converges or reaches a limit. Returns the loss from before the first move.
  Tensor step(LossClosure closure) override;
  void load(torch::serialize::InputArchive& archive) override;
};

}  // namespace torch::optim
