#include <ATen/ops/optimizers.h>
#include <torch/optim/adadelta.h>

namespace torch::optim {
namespace {

void check_adadelta(const OptimizerOptions& settings) {
  const auto& options = impl::options_as<AdadeltaOptions>(settings, "Adadelta");
  impl::check_not_negative("Adadelta", {{"lr", options.lr()},
                                        {"rho", options.rho()},
                                        {"eps", options.eps()},
                                        {"weight_decay", options.weight_decay()}});
  TORCH_CHECK(options.rho() <= 1, "Adadelta: rho should be at most 1, not ", options.rho());
}

}  // namespace

std::vector<impl::Field> AdadeltaOptions::list_fields() {
  return {{"lr", &lr_},
          {"rho", &rho_},
          {"eps", &eps_},
          {"weight_decay", &weight_decay_},
          {"maximize", &maximize_, /*is_optional=*/true}};
}

std::vector<impl::Field> AdadeltaParamState::list_fields() {
  return {{"step", &step_}, {"square_avg", &square_avg_}, {"acc_delta", &acc_delta_}};
}

Adadelta::Adadelta(const std::vector<OptimizerParamGroup>& param_groups,
                   const AdadeltaOptions& defaults)
    : BuiltInOptimizer(param_groups, defaults, check_adadelta,
                       impl::make_state<AdadeltaParamState>) {}

Adadelta::Adadelta(std::vector<Tensor> params, const AdadeltaOptions& defaults)
    : Adadelta(std::vector{OptimizerParamGroup(std::move(params))}, defaults) {}

void Adadelta::update(TensorList parameters, TensorList grads, const OptimizerOptions& settings) {
  const auto& options = static_cast<const AdadeltaOptions&>(settings);
  std::vector<Tensor> squares, moves;
  for (const Tensor& parameter : parameters) {
    auto& state = state_of<AdadeltaParamState>(parameter);
    squares.push_back(impl::or_filled(state.square_avg(), parameter));
    moves.push_back(impl::or_filled(state.acc_delta(), parameter));
    ++state.step();
  }
  at::_fused_adadelta_(parameters, grads, squares, moves, options.lr(), options.rho(),
                       options.eps(), options.weight_decay(), options.maximize());
}

}  // namespace torch::optim
