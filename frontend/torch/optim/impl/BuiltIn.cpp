#include <ATen/ops/factories.h>
#include <torch/optim/impl/BuiltIn.h>
#include <torch/optim/impl/TracedStep.h>

namespace torch::optim::impl {

BuiltInOptimizer::BuiltInOptimizer(const std::vector<OptimizerParamGroup>& groups,
                                   const OptimizerOptions& defaults, Check check,
                                   MakeState make_state)
    : Optimizer(groups, defaults.clone()), check_(check), make_state_(make_state) {
  check(defaults);
}

// [step]
Tensor BuiltInOptimizer::step(LossClosure closure) {
  TracedStep traced(*this);
  Tensor loss;
  if (closure) {
    const AutoGradMode recording(true);
    loss = closure();
  }
  // A bad setting in any group stops the step before a parameter has moved.
  for (const OptimizerParamGroup& group : param_groups_) check_(group.options());

  const NoGradGuard no_grad;
  for (const OptimizerParamGroup& group : param_groups_) {
    SmallVector<Tensor, 32> parameters, grads;
    for (const Tensor& parameter : group.params()) {
      if (const Tensor& grad = parameter.grad(); grad.defined()) {
        parameters.push_back(parameter);
        grads.push_back(grad);
      }
    }
    if (!parameters.empty()) update(parameters, grads, group.options());
  }
  traced.finish();
  return loss;
}
// [step]

void BuiltInOptimizer::load(torch::serialize::InputArchive& archive) {
  impl::load(archive, *this, make_state_);
}

OptimizerParamState& BuiltInOptimizer::find_or_make_state(const Tensor& parameter) {
  std::unique_ptr<OptimizerParamState>& state = state_[parameter.unsafeGetTensorImpl()];
  if (state == nullptr) state = make_state_();
  return *state;
}

void check_not_negative(const char* optimizer,
                        std::initializer_list<std::pair<const char*, double>> settings) {
  for (const auto& [name, value] : settings) {
    TORCH_CHECK(value >= 0, optimizer, ": ", name, " should be 0 or more, not ", value);
  }
}

const Tensor& or_filled(Tensor& state, const Tensor& parameter, double initial) {
  if (!state.defined()) state = at::full_like(parameter, initial);
  return state;
}

void StepCounts::add(int64_t& count) {
  // The parameters of a group have nearly always taken as many steps as one another.
  const bool is_same = !counts_.empty() && *counts_.back() == count;
  tensors_.push_back(is_same ? tensors_.back() : at::scalar_tensor(count + 1, kFloat));
  counts_.push_back(&count);
}

void StepCounts::advance() const {
  for (int64_t* count : counts_) ++*count;
}

}  // namespace torch::optim::impl
