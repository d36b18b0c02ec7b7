/// \file
/// What all optimizers share: groups of parameters with their settings, and state for each.
///
/// In PyTorch: torch/csrc/api/include/torch/optim/optimizer.h.
#pragma once

#include <torch/arg.h>
#include <torch/types.h>

#include <functional>
#include <memory>
#include <unordered_map>
#include <vector>

/// Optimizers: rules that move parameters against their gradients.
namespace torch::optim {

/// What an optimizer remembers about one parameter.
class OptimizerParamState {
 public:
  virtual ~OptimizerParamState() = default;
};

/// The settings of one group. Each optimizer has a subclass.
class OptimizerOptions {
 public:
  virtual ~OptimizerOptions() = default;
  /// A copy.
  virtual std::unique_ptr<OptimizerOptions> clone() const = 0;
  /// The learning rate.
  virtual double get_lr() const = 0;
  /// Changes the learning rate.
  virtual void set_lr(double lr) = 0;
};

/// Supplies `clone` for the settings class `Derived`.
template <class Derived>
class OptimizerCloneableOptions : public OptimizerOptions {
 public:
  std::unique_ptr<OptimizerOptions> clone() const override {
    return std::make_unique<Derived>(static_cast<const Derived&>(*this));
  }
};

/// Parameters that share settings.
class OptimizerParamGroup {
 public:
  /// A group that takes the optimizer's settings, unless it is given its own.
  OptimizerParamGroup(std::vector<Tensor> params,
                      std::unique_ptr<OptimizerOptions> options = nullptr)
      : params_(std::move(params)), options_(std::move(options)) {}
  /// Shares the parameters, and copies the settings.
  OptimizerParamGroup(const OptimizerParamGroup& other)
      : params_(other.params_), options_(other.has_options() ? other.options_->clone() : nullptr) {}
  /// Takes over from another.
  OptimizerParamGroup(OptimizerParamGroup&&) = default;
  /// Takes over from another.
  OptimizerParamGroup& operator=(OptimizerParamGroup&&) = default;
  ~OptimizerParamGroup() = default;

  /// Whether it has settings of its own.
  bool has_options() const { return options_ != nullptr; }
  /// Its settings.
  OptimizerOptions& options() const;
  /// Replaces its settings.
  void set_options(std::unique_ptr<OptimizerOptions> options) { options_ = std::move(options); }
  /// Its parameters.
  std::vector<Tensor>& params() { return params_; }
  /// Its parameters.
  const std::vector<Tensor>& params() const { return params_; }

 private:
  std::vector<Tensor> params_;
  std::unique_ptr<OptimizerOptions> options_;
};

/// The base of every optimizer.
class Optimizer {
 public:
  /// Works out the loss again, with its gradients.
  using LossClosure = std::function<Tensor()>;
  /// The state of each parameter, by the address of its TensorImpl.
  using State = std::unordered_map<void*, std::unique_ptr<OptimizerParamState>>;

  /// An optimizer of these groups. Those with no settings get `defaults`.
  Optimizer(const std::vector<OptimizerParamGroup>& param_groups,
            std::unique_ptr<OptimizerOptions> defaults);
  /// Takes over from another.
  Optimizer(Optimizer&&) = default;
  /// Takes over from another.
  Optimizer& operator=(Optimizer&&) = default;
  virtual ~Optimizer() = default;

  /// Updates every parameter that has a gradient. Calls `closure` first, and returns its loss.
  virtual Tensor step(LossClosure closure = nullptr) = 0;
  /// Forgets the gradients, or sets them to zero.
  void zero_grad(bool set_to_none = true);
  /// Adds parameters, which must be leaves that no other group has.
  void add_param_group(const OptimizerParamGroup& param_group);

  /// The settings that a group gets if it has none.
  OptimizerOptions& defaults() const { return *defaults_; }
  /// The groups.
  std::vector<OptimizerParamGroup>& param_groups() { return param_groups_; }
  /// The groups.
  const std::vector<OptimizerParamGroup>& param_groups() const { return param_groups_; }
  /// What it remembers.
  State& state() { return state_; }
  /// What it remembers.
  const State& state() const { return state_; }

 protected:
  std::vector<OptimizerParamGroup> param_groups_;  ///< The groups.
  State state_;                                    ///< What it remembers.
  std::unique_ptr<OptimizerOptions> defaults_;     ///< The settings of groups that bring none.
};

}  // namespace torch::optim
