#include <autograd/AccumulateGrad.h>
#include <autograd/Callbacks.h>
#include <autograd/Hooks.h>
#include <autograd/Variable.h>

#include <algorithm>

namespace torch::autograd::impl {
namespace {

// A hook may add or remove hooks, so each list is copied before it is run.
// NOLINTNEXTLINE(performance-unnecessary-value-param)
void run_hooks(const TensorHooks hooks, Variable& gradient) {
  for (const auto& [position, hook] : hooks.by_position()) {
    if (!gradient.defined() && hook.target<EveryArrival>() == nullptr) continue;
    const Variable replacement = hook(gradient);
    if (!replacement.defined()) continue;
    TORCH_CHECK(
        replacement.sizes() == gradient.sizes() && replacement.toString() == gradient.toString(),
        "a hook was given a ", gradient.toString(), " with sizes ", gradient.sizes(),
        " and returned a ", replacement.toString(), " with sizes ", replacement.sizes());
    gradient = replacement;
  }
}

void keep_gradient(Node& node, const Variable& tensor, const Variable& gradient) {
  if (!tensor.defined() || !gradient.defined()) return;
  AutogradMeta& meta = *get_autograd_meta(tensor);
  const std::lock_guard lock(node.saved_mutex());
  const Variable earlier = load_grad(meta);
  const auto format =
      gradient.is_sparse() ? c10::MemoryFormat::Preserve : c10::MemoryFormat::Contiguous;
  store_grad(meta,
             earlier.defined() ? sum_of_gradients(earlier, gradient) : gradient.clone(format));
}

}  // namespace

unsigned TensorHooks::add(TensorHook hook) {
  hooks_.emplace(added_, std::move(hook));
  return added_++;
}

TensorHook TensorHooks::remove(unsigned position) {
  TORCH_CHECK(position < added_, "remove_hook: the tensor has no hook at position ", position);
  auto removed = hooks_.extract(position);
  return removed ? std::move(removed.mapped()) : nullptr;
}

unsigned register_hook(const Variable& tensor, TensorHook hook) {
  TORCH_CHECK(tensor.requires_grad(),
              "register_hook: the tensor does not require a gradient, so none will reach it");
  const c10::intrusive_ptr<Node>& node = grad_fn(tensor);
  AutogradMeta& meta = *get_autograd_meta(tensor);
  if (!meta.hooks) {
    meta.hooks = std::make_shared<TensorHooks>();
    if (node) node->mutable_hooks().of_tensors.push_back({meta.output_nr, meta.hooks});
  }
  return meta.hooks->add(std::move(hook));
}

void remove_hook(const Variable& tensor, unsigned position) {
  const AutogradMeta* meta = get_autograd_meta(tensor);
  TORCH_CHECK(meta != nullptr && meta->hooks, "remove_hook: the tensor has no hook at position ",
              position);
  meta->hooks->remove(position);
}

void run_tensor_hooks(Node& node, variable_list& inputs) {
  // A leaf keeps its own hooks, since its accumulator comes and goes.
  if (const auto* accumulator =
          node.num_outputs() == 0 ? dynamic_cast<AccumulateGrad*>(&node) : nullptr) {
    if (const auto& hooks = get_autograd_meta(accumulator->variable)->hooks)
      run_hooks(*hooks, inputs[0]);
  }
  if (node.hooks() == nullptr) return;
  const NodeHooks hooks = *node.hooks();
  for (const auto& [number, list] : hooks.of_tensors) run_hooks(*list, inputs[number]);
  for (const auto& [number, tensor, identity] : hooks.retained)
    keep_gradient(node, Variable(tensor.lock()), inputs[number]);
}

variable_list run_with_hooks(Node& node, variable_list&& inputs) {
  if (node.hooks() == nullptr) return node(std::move(inputs));
  const NodeHooks hooks = *node.hooks();
  for (const auto& hook : hooks.before) hook(inputs);
  const bool are_inputs_wanted = std::ranges::any_of(
      hooks.after, [](const auto& hook) { return hook.template target<AfterNode>() == nullptr; });
  variable_list outputs =
      node(are_inputs_wanted ? variable_list(inputs) : std::exchange(inputs, {}));
  for (const auto& hook : hooks.after) hook(outputs, inputs);
  return outputs;
}

}  // namespace torch::autograd::impl
