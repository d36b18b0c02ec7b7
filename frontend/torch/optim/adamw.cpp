#include <ATen/ops/optimizers.h>
#include <torch/optim/adamw.h>

namespace torch::optim {
namespace {

void check_adamw(const OptimizerOptions& settings) {
  const auto& options = impl::options_as<AdamWOptions>(settings, "AdamW");
  impl::check_not_negative(
      "AdamW",
      {{"lr", options.lr()}, {"eps", options.eps()}, {"weight_decay", options.weight_decay()}});
  const auto [beta1, beta2] = options.betas();
  TORCH_CHECK(beta1 >= 0 && beta1 < 1 && beta2 >= 0 && beta2 < 1,
              "AdamW: each of the betas should be at least 0 and below 1, not ", beta1, " and ",
              beta2);
}

}  // namespace

std::vector<impl::Field> AdamWOptions::list_fields() {
  return {{"lr", &lr_},           {"betas", &betas_},
          {"eps", &eps_},         {"weight_decay", &weight_decay_},
          {"amsgrad", &amsgrad_}, {"maximize", &maximize_, /*is_optional=*/true}};
}

std::vector<impl::Field> AdamWParamState::list_fields() {
  return {{"step", &step_},
          {"exp_avg", &exp_avg_},
          {"exp_avg_sq", &exp_avg_sq_},
          {"max_exp_avg_sq", &max_exp_avg_sq_}};
}

AdamW::AdamW(const std::vector<OptimizerParamGroup>& param_groups, const AdamWOptions& defaults)
    : BuiltInOptimizer(param_groups, defaults, check_adamw, impl::make_state<AdamWParamState>) {}

AdamW::AdamW(std::vector<Tensor> params, const AdamWOptions& defaults)
    : AdamW(std::vector{OptimizerParamGroup(std::move(params))}, defaults) {}

void AdamW::update(TensorList parameters, TensorList grads, const OptimizerOptions& settings) {
  const auto& options = static_cast<const AdamWOptions&>(settings);
  std::vector<Tensor> means, squares, largest;
  impl::StepCounts counts;
  for (const Tensor& parameter : parameters) {
    auto& state = state_of<AdamWParamState>(parameter);
    means.push_back(impl::or_filled(state.exp_avg(), parameter));
    squares.push_back(impl::or_filled(state.exp_avg_sq(), parameter));
    if (options.amsgrad()) largest.push_back(impl::or_filled(state.max_exp_avg_sq(), parameter));
    counts.add(state.step());
  }
  const auto [beta1, beta2] = options.betas();
  at::_fused_adamw_(parameters, grads, means, squares, largest, counts.tensors(), options.lr(),
                    beta1, beta2, options.weight_decay(), options.eps(), options.amsgrad(),
                    options.maximize());
  counts.advance();
}

}  // namespace torch::optim
