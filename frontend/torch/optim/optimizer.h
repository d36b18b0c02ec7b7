/// \file
/// What all optimizers share: groups of parameters with their settings, and state for each.
///
/// See \ref book_optimizers. In PyTorch: torch/csrc/api/include/torch/optim/optimizer.h.
#pragma once

#include <torch/arg.h>
#include <torch/optim/impl/Fields.h>
#include <torch/types.h>

#include <functional>
#include <memory>
#include <unordered_map>
#include <vector>

/// Optimizers: rules that move parameters against their gradients.
namespace torch::optim {

/// What an optimizer remembers about one parameter.
class OptimizerParamState : public impl::HasFields {
 public:
  /// A copy. Deriving from OptimizerCloneableParamState supplies this.
  virtual std::unique_ptr<OptimizerParamState> clone() const;
  /// Loads it. A subclass of your own that is loaded must override this.
  virtual void serialize(torch::serialize::InputArchive& archive);
  /// Saves it. A subclass of your own that is saved must override this.
  virtual void serialize(torch::serialize::OutputArchive& archive) const;
};

/// The settings of one group. Each optimizer has a subclass.
class OptimizerOptions : public impl::HasFields {
 public:
  /// A copy. Deriving from OptimizerCloneableOptions supplies this.
  virtual std::unique_ptr<OptimizerOptions> clone() const;
  /// Loads them. A subclass of your own that is loaded must override this.
  virtual void serialize(torch::serialize::InputArchive& archive);
  /// Saves them. A subclass of your own that is saved must override this.
  virtual void serialize(torch::serialize::OutputArchive& archive) const;
  /// The learning rate. A subclass of your own that is scheduled must override this.
  virtual double get_lr() const;
  /// Changes the learning rate. The same goes for this.
  virtual void set_lr(double lr);

 private:
  friend class Optimizer;
  virtual void inherit_from(const OptimizerOptions& /*defaults*/) {}
};

// These two spell out `new`: a `unique_ptr<Derived>` for each optimizer would slow every build.

/// Supplies `clone` for the state class `Derived`.
template <class Derived>
class OptimizerCloneableParamState : public OptimizerParamState {
 public:
  std::unique_ptr<OptimizerParamState> clone() const override {
    return std::unique_ptr<OptimizerParamState>(new Derived(static_cast<const Derived&>(*this)));
  }
};

/// Supplies `clone` for the settings class `Derived`.
template <class Derived>
class OptimizerCloneableOptions : public OptimizerOptions {
 public:
  std::unique_ptr<OptimizerOptions> clone() const override {
    return std::unique_ptr<OptimizerOptions>(new Derived(static_cast<const Derived&>(*this)));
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
  /// An optimizer of one group.
  Optimizer(std::vector<Tensor> parameters, std::unique_ptr<OptimizerOptions> defaults);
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
  ///
  /// As in libtorch, a setting that has its class's default value counts as not given, and takes
  /// the optimizer's. To set a group's `weight_decay` to 0, do so through param_groups()
  /// afterwards.
  void add_param_group(const OptimizerParamGroup& param_group);

  /// Saves the settings and the state, laid out as Python's `state_dict()` is.
  virtual void save(serialize::OutputArchive& archive) const;
  /// Loads what save(), Python or libtorch saved. After an error, nothing has changed. An optimizer
  /// of your own that keeps state overrides this to call torch::optim::serialize().
  virtual void load(serialize::InputArchive& archive);

  /// The settings that a group gets if it has none.
  OptimizerOptions& defaults() const { return *defaults_; }
  /// \name The groups, and what it remembers
  /// @{
  std::vector<OptimizerParamGroup>& param_groups() { return param_groups_; }
  const std::vector<OptimizerParamGroup>& param_groups() const { return param_groups_; }
  State& state() { return state_; }
  const State& state() const { return state_; }
  /// @}

  /// \name The first group's parameters, for programs that are older than groups
  /// @{
  std::vector<Tensor>& parameters() { return param_groups_.at(0).params(); }
  const std::vector<Tensor>& parameters() const { return param_groups_.at(0).params(); }
  void add_parameters(const std::vector<Tensor>& parameters);
  /// @}
  /// How many parameters all the groups have.
  size_t size() const noexcept;

 protected:
  // [members]
  std::vector<OptimizerParamGroup> param_groups_;  ///< The groups.
  State state_;                                    ///< What it remembers.
  std::unique_ptr<OptimizerOptions> defaults_;     ///< The settings of groups that bring none.
                                                   // [members]

 private:
  void check_new(const std::vector<Tensor>& parameters) const;
};

/// Calls Optimizer::save(), so that `torch::save` takes an optimizer.
serialize::OutputArchive& operator<<(serialize::OutputArchive& archive, const Optimizer& optimizer);
/// Calls Optimizer::load(), so that `torch::load` takes one.
serialize::InputArchive& operator>>(serialize::InputArchive& archive, Optimizer& optimizer);

}  // namespace torch::optim
