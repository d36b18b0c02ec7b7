#include <torch/nn/module.h>
#include <torch/optim/optimizer.h>

#include <unordered_set>

namespace torch::optim {

OptimizerOptions& OptimizerParamGroup::options() const {
  TORCH_CHECK(has_options(),
              "this parameter group has no settings until it is given to an optimizer");
  return *options_;
}

Optimizer::Optimizer(const std::vector<OptimizerParamGroup>& param_groups,
                     std::unique_ptr<OptimizerOptions> defaults)
    : defaults_(std::move(defaults)) {
  for (const OptimizerParamGroup& group : param_groups) add_param_group(group);
}

void Optimizer::add_param_group(const OptimizerParamGroup& param_group) {
  std::unordered_set<const TensorImpl*> taken;
  for (const OptimizerParamGroup& group : param_groups_) {
    for (const Tensor& parameter : group.params()) taken.insert(parameter.unsafeGetTensorImpl());
  }
  std::unordered_set<const TensorImpl*> own;
  for (const Tensor& parameter : param_group.params()) {
    TORCH_CHECK(parameter.defined() && parameter.is_leaf(),
                "an optimizer can update only leaves, and a ", parameter.toString(), " with sizes ",
                parameter.sizes(), " is not one");
    TORCH_CHECK(!taken.contains(parameter.unsafeGetTensorImpl()), "a parameter with sizes ",
                parameter.sizes(), " is in another group already");
    if (!own.insert(parameter.unsafeGetTensorImpl()).second) {
      TORCH_WARN("a parameter with sizes ", parameter.sizes(),
                 " is listed twice, so each step will move it twice");
    }
  }
  OptimizerParamGroup& added = param_groups_.emplace_back(param_group);
  if (!added.has_options()) added.set_options(defaults_->clone());
}

void Optimizer::zero_grad(bool set_to_none) {
  for (const OptimizerParamGroup& group : param_groups_)
    nn::impl::clear_gradients(group.params(), set_to_none);
}

}  // namespace torch::optim
