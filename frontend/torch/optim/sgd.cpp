#include <torch/optim/sgd.h>

namespace torch::optim {
namespace {

const SGDOptions& checked(const OptimizerOptions& settings) {
  const auto* options = dynamic_cast<const SGDOptions*>(&settings);
  TORCH_CHECK(options != nullptr, "SGD: a parameter group has the settings of another optimizer");
  TORCH_CHECK(options->lr() >= 0 && options->momentum() >= 0 && options->weight_decay() >= 0,
              "SGD: none of lr (", options->lr(), "), momentum (", options->momentum(),
              ") and weight_decay (", options->weight_decay(), ") may be negative");
  TORCH_CHECK(!options->nesterov() || (options->momentum() > 0 && options->dampening() == 0),
              "SGD: Nesterov's method needs some momentum and no dampening");
  return *options;
}

}  // namespace

SGD::SGD(const std::vector<OptimizerParamGroup>& param_groups, const SGDOptions& defaults)
    : Optimizer(param_groups, checked(defaults).clone()) {}

Tensor SGD::step(LossClosure closure) {
  Tensor loss;
  if (closure) {
    const AutoGradMode recording(true);
    loss = closure();
  }
  // A bad setting in any group stops the step before a parameter has moved.
  for (const OptimizerParamGroup& group : param_groups_) checked(group.options());
  const NoGradGuard no_grad;
  for (const OptimizerParamGroup& group : param_groups_) {
    const SGDOptions& options = checked(group.options());
    for (const Tensor& parameter : group.params()) {
      if (parameter.grad().defined()) update(parameter, options);
    }
  }
  return loss;
}

void SGD::update(const Tensor& parameter, const SGDOptions& options) {
  Tensor direction = parameter.grad();
  if (options.weight_decay() != 0) direction = direction.add(parameter, options.weight_decay());
  if (options.momentum() != 0) {
    std::unique_ptr<OptimizerParamState>& state = state_[parameter.unsafeGetTensorImpl()];
    if (!state) state = std::make_unique<SGDParamState>();
    Tensor& velocity = static_cast<SGDParamState&>(*state).momentum_buffer();
    velocity = velocity.defined()
                   ? velocity.mul_(options.momentum()).add_(direction, 1 - options.dampening())
                   : direction.clone();
    direction = options.nesterov() ? direction.add(velocity, options.momentum()) : velocity;
  }
  parameter.add_(direction, -options.lr());
}

}  // namespace torch::optim
