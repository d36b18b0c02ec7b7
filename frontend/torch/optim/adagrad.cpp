#include <ATen/ops/optimizers.h>
#include <torch/optim/adagrad.h>

namespace torch::optim {
namespace {

void check_adagrad(const OptimizerOptions& settings) {
  const auto& options = impl::options_as<AdagradOptions>(settings, "Adagrad");
  impl::check_not_negative("Adagrad",
                           {{"lr", options.lr()},
                            {"lr_decay", options.lr_decay()},
                            {"weight_decay", options.weight_decay()},
                            {"initial_accumulator_value", options.initial_accumulator_value()},
                            {"eps", options.eps()}});
}

}  // namespace

std::vector<impl::Field> AdagradOptions::list_fields() {
  return {{"lr", &lr_},
          {"lr_decay", &lr_decay_},
          {"weight_decay", &weight_decay_},
          {"initial_accumulator_value", &initial_accumulator_value_},
          {"eps", &eps_},
          {"maximize", &maximize_, /*is_optional=*/true}};
}

std::vector<impl::Field> AdagradParamState::list_fields() {
  return {{"step", &step_}, {"sum", &sum_}};
}

Adagrad::Adagrad(const std::vector<OptimizerParamGroup>& param_groups,
                 const AdagradOptions& defaults)
    : BuiltInOptimizer(param_groups, defaults, check_adagrad, impl::make_state<AdagradParamState>) {
  for (const OptimizerParamGroup& group : param_groups_) {
    for (const Tensor& parameter : group.params()) {
      impl::or_filled(state_of<AdagradParamState>(parameter).sum(), parameter,
                      defaults.initial_accumulator_value());
    }
  }
}

Adagrad::Adagrad(std::vector<Tensor> params, const AdagradOptions& defaults)
    : Adagrad(std::vector{OptimizerParamGroup(std::move(params))}, defaults) {}

void Adagrad::update(TensorList parameters, TensorList grads, const OptimizerOptions& settings) {
  const auto& options = static_cast<const AdagradOptions&>(settings);
  std::vector<Tensor> sums;
  impl::StepCounts counts;
  for (const Tensor& parameter : parameters) {
    auto& state = state_of<AdagradParamState>(parameter);
    sums.push_back(impl::or_filled(state.sum(), parameter, options.initial_accumulator_value()));
    counts.add(state.step());
  }
  at::_fused_adagrad_(parameters, grads, sums, counts.tensors(), options.lr(), options.lr_decay(),
                      options.weight_decay(), options.eps(), options.maximize());
  counts.advance();
}

}  // namespace torch::optim
