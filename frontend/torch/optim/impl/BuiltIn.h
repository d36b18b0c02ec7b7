/// \file
/// What our own six optimizers share, so that each has only to check its settings and call its
/// operator.
#pragma once

#include <torch/optim/serialize.h>

namespace torch::optim::impl {

/// Settings that list their fields, and have a learning rate.
template <class Derived>
class BuiltInOptions : public OptimizerCloneableOptions<Derived> {
 public:
  double get_lr() const override { return static_cast<const Derived&>(*this).lr(); }
  void set_lr(double lr) override { static_cast<Derived&>(*this).lr(lr); }
  friend bool operator==(const Derived& a, const Derived& b) { return have_equal_fields(a, b); }

 private:
  void inherit_from(const OptimizerOptions& defaults) override {
    if (typeid(*this) != typeid(Derived) || typeid(defaults) != typeid(Derived)) return;
    if constexpr (requires { Derived(); }) {
      inherit_fields(*this, defaults, Derived());
    } else {
      inherit_fields(*this, defaults, Derived(1e-3));  // What libtorch takes for SGD's default.
    }
  }
};

template <class Derived>
class BuiltInState : public OptimizerCloneableParamState<Derived> {
 public:
  friend bool operator==(const Derived& a, const Derived& b) { return have_equal_fields(a, b); }
};

class BuiltInOptimizer : public Optimizer {
 public:
  Tensor step(LossClosure closure = nullptr) override;
  void load(torch::serialize::InputArchive& archive) override;

 protected:
  /// Throws unless these are usable settings of this optimizer.
  using Check = void (*)(const OptimizerOptions&);

  BuiltInOptimizer(const std::vector<OptimizerParamGroup>& groups, const OptimizerOptions& defaults,
                   Check check, MakeState make_state);

  /// The state of `parameter`, which is made when it is first asked for.
  template <class State>
  State& state_of(const Tensor& parameter) {
    return dynamic_cast<State&>(find_or_make_state(parameter));
  }

 private:
  /// Moves those parameters of one group that have gradients.
  virtual void update(TensorList parameters, TensorList grads, const OptimizerOptions& options) = 0;
  OptimizerParamState& find_or_make_state(const Tensor& parameter);

  Check check_;
  MakeState make_state_;
};

/// `options` as those of the optimizer `name`.
template <class Options>
const Options& options_as(const OptimizerOptions& options, const char* name) {
  const auto* own = dynamic_cast<const Options*>(&options);
  TORCH_CHECK(own != nullptr, name, ": a parameter group has the settings of another optimizer");
  return *own;
}

/// Throws if one of the named settings of `optimizer` is negative or NaN.
void check_not_negative(const char* optimizer,
                        std::initializer_list<std::pair<const char*, double>> settings);

/// `state`, which is first made full of `initial` if it is undefined.
const Tensor& or_filled(Tensor& state, const Tensor& parameter, double initial = 0);

/// The counts of steps of a group's parameters. Operators take them as tensors.
class StepCounts {
 public:
  void add(int64_t& count);
  /// Each count with the coming step.
  TensorList tensors() const { return tensors_; }
  /// Counts the step, once it has been taken.
  void advance() const;

 private:
  std::vector<int64_t*> counts_;
  std::vector<Tensor> tensors_;
};

}  // namespace torch::optim::impl
