#include <ATen/ops/optimizers.h>
#include <torch/optim/adam.h>

namespace torch::optim {
namespace {

void check_adam(const OptimizerOptions& settings) {
  const auto& options = impl::options_as<AdamOptions>(settings, "Adam");
  impl::check_not_negative(
      "Adam",
      {{"lr", options.lr()}, {"eps", options.eps()}, {"weight_decay", options.weight_decay()}});
  const auto [beta1, beta2] = options.betas();
  TORCH_CHECK(beta1 >= 0 && beta1 < 1 && beta2 >= 0 && beta2 < 1,
              "Adam: each of the betas should be at least 0 and below 1, not ", beta1, " and ",
              beta2);
}

}  // namespace

std::vector<impl::Field> AdamOptions::list_fields() {
  return {{"lr", &lr_},           {"betas", &betas_},
          {"eps", &eps_},         {"weight_decay", &weight_decay_},
          {"amsgrad", &amsgrad_}, {"maximize", &maximize_, /*is_optional=*/true}};
}

std::vector<impl::Field> AdamParamState::list_fields() {
  return {{"step", &step_},
          {"exp_avg", &exp_avg_},
          {"exp_avg_sq", &exp_avg_sq_},
          {"max_exp_avg_sq", &max_exp_avg_sq_}};
}

Adam::Adam(const std::vector<OptimizerParamGroup>& param_groups, const AdamOptions& defaults)
    : BuiltInOptimizer(param_groups, defaults, check_adam, impl::make_state<AdamParamState>) {}

Adam::Adam(std::vector<Tensor> params, const AdamOptions& defaults)
    : Adam(std::vector{OptimizerParamGroup(std::move(params))}, defaults) {}

// [update]
void Adam::update(TensorList parameters, TensorList grads, const OptimizerOptions& settings) {
  const auto& options = static_cast<const AdamOptions&>(settings);
  std::vector<Tensor> means, squares, largest;
  impl::StepCounts counts;
  for (const Tensor& parameter : parameters) {
    auto& state = state_of<AdamParamState>(parameter);
    means.push_back(impl::or_filled(state.exp_avg(), parameter));
    squares.push_back(impl::or_filled(state.exp_avg_sq(), parameter));
    if (options.amsgrad()) largest.push_back(impl::or_filled(state.max_exp_avg_sq(), parameter));
    counts.add(state.step());
  }
  const auto [beta1, beta2] = options.betas();
  at::_fused_adam_(parameters, grads, means, squares, largest, counts.tensors(), options.lr(),
                   beta1, beta2, options.weight_decay(), options.eps(), options.amsgrad(),
                   options.maximize());
  counts.advance();
}
// [update]

}  // namespace torch::optim
