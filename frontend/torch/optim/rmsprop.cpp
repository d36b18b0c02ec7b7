#include <ATen/ops/optimizers.h>
#include <torch/optim/rmsprop.h>

namespace torch::optim {
namespace {

void check_rmsprop(const OptimizerOptions& settings) {
  const auto& options = impl::options_as<RMSpropOptions>(settings, "RMSprop");
  impl::check_not_negative("RMSprop", {{"lr", options.lr()},
                                       {"alpha", options.alpha()},
                                       {"eps", options.eps()},
                                       {"weight_decay", options.weight_decay()},
                                       {"momentum", options.momentum()}});
}

}  // namespace

std::vector<impl::Field> RMSpropOptions::list_fields() {
  return {{"lr", &lr_},
          {"alpha", &alpha_},
          {"eps", &eps_},
          {"weight_decay", &weight_decay_},
          {"momentum", &momentum_},
          {"centered", &centered_},
          {"maximize", &maximize_, /*is_optional=*/true}};
}

std::vector<impl::Field> RMSpropParamState::list_fields() {
  return {{"step", &step_},
          {"square_avg", &square_avg_},
          {"momentum_buffer", &momentum_buffer_},
          {"grad_avg", &grad_avg_}};
}

RMSprop::RMSprop(const std::vector<OptimizerParamGroup>& param_groups,
                 const RMSpropOptions& defaults)
    : BuiltInOptimizer(param_groups, defaults, check_rmsprop, impl::make_state<RMSpropParamState>) {
}

RMSprop::RMSprop(std::vector<Tensor> params, const RMSpropOptions& defaults)
    : RMSprop(std::vector{OptimizerParamGroup(std::move(params))}, defaults) {}

void RMSprop::update(TensorList parameters, TensorList grads, const OptimizerOptions& settings) {
  const auto& options = static_cast<const RMSpropOptions&>(settings);
  std::vector<Tensor> squares, means, velocities;
  for (const Tensor& parameter : parameters) {
    auto& state = state_of<RMSpropParamState>(parameter);
    squares.push_back(impl::or_filled(state.square_avg(), parameter));
    if (options.centered()) means.push_back(impl::or_filled(state.grad_avg(), parameter));
    if (options.momentum() > 0) {
      velocities.push_back(impl::or_filled(state.momentum_buffer(), parameter));
    }
    ++state.step();
  }
  at::_fused_rmsprop_(parameters, grads, squares, means, velocities, options.lr(), options.alpha(),
                      options.eps(), options.weight_decay(), options.momentum(), options.centered(),
                      options.maximize());
}

}  // namespace torch::optim
