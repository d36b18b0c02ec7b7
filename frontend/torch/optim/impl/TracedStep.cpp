#include <c10/trace/Listener.h>
#include <c10/trace/Steps.h>
#include <torch/detail/Roles.h>
#include <torch/nn/impl/TracedCall.h>
#include <torch/optim/impl/BuiltIn.h>
#include <torch/optim/impl/TracedStep.h>
#include <torch/optim/lbfgs.h>

#include <algorithm>

namespace trace = c10::impl::trace;

namespace torch::optim::impl {
namespace {

void report_tensors(const Optimizer& optimizer) {
  if (!trace::enabled(trace::kModuleLayer)) return;
  for (const OptimizerParamGroup& group : optimizer.param_groups()) {
    for (const Tensor& parameter : group.params()) {
      torch::detail::report_parameter(parameter, "", "");
      const auto state = optimizer.state().find(parameter.unsafeGetTensorImpl());
      if (state == optimizer.state().end() || state->second == nullptr) continue;
      for (const Field& field : state->second->list_fields()) {
        if (Tensor* const* tensor = std::get_if<Tensor*>(&field.member))
          torch::detail::report_state(parameter, field.name, **tensor);
      }
    }
  }
}

const TensorImpl* first_parameter(const Optimizer& optimizer) {
  for (const OptimizerParamGroup& group : optimizer.param_groups()) {
    if (!group.params().empty()) return group.params().front().unsafeGetTensorImpl();
  }
  return nullptr;
}

bool has_gradients(const OptimizerParamGroup& group) {
  return std::ranges::any_of(group.params(), [](const Tensor& p) { return p.grad().defined(); });
}

}  // namespace

TracedStep::TracedStep(const Optimizer& optimizer, trace::Source source) : optimizer_(optimizer) {
  if (trace::has_listeners()) call_.emplace(nn::impl::short_class_name(typeid(optimizer)), source);
}

void TracedStep::finish() {
  if (!call_) return;
  report_tensors(optimizer_);
  // The next step may be the first that a trace keeps.
  if (call_->finish(first_parameter(optimizer_))) report_tensors(optimizer_);
}

void trace_zero_grad(const Optimizer& optimizer) {
  if (!trace::has_listeners()) return;
  report_tensors(optimizer);
  const bool is_ours = dynamic_cast<const BuiltInOptimizer*>(&optimizer) != nullptr ||
                       dynamic_cast<const LBFGS*>(&optimizer) != nullptr;
  if (!is_ours && std::ranges::any_of(optimizer.param_groups(), has_gradients) &&
      trace::note_update(first_parameter(optimizer)))
    report_tensors(optimizer);
}

}  // namespace torch::optim::impl
