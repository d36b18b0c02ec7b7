#include <autograd/AccumulateGrad.h>
#include <autograd/Hooks.h>
#include <autograd/Variable.h>
#include <autograd/Views.h>

namespace torch::autograd::impl {
namespace {

void add_retained(const Variable& tensor, const AutogradMeta& meta) {
  meta.grad_fn->mutable_hooks().retained.push_back(
      {meta.output_nr, decltype(NodeHooks::Retained::tensor)(tensor.getIntrusivePtr()),
       tensor.unsafeGetTensorImpl()});
}

}  // namespace

AutogradMeta& materialize_autograd_meta(const Variable& tensor) {
  if (get_autograd_meta(tensor) == nullptr) {
    tensor.unsafeGetTensorImpl()->set_autograd_meta(std::make_unique<AutogradMeta>());
  }
  return *get_autograd_meta(tensor);
}

const c10::intrusive_ptr<Node>& grad_fn(const Variable& tensor) {
  static constinit const c10::intrusive_ptr<Node> kNone;
  const AutogradMeta* meta = get_autograd_meta(tensor);
  if (meta == nullptr) return kNone;
  if (meta->is_view) refresh_view_history(tensor);
  return meta->grad_fn;
}

Edge gradient_edge(const Variable& tensor) {
  AutogradMeta* meta = get_autograd_meta(tensor);
  if (const c10::intrusive_ptr<Node>& node = grad_fn(tensor)) return {node, meta->output_nr};
  if (meta == nullptr || !meta->is_wanted_leaf) return {};

  const std::lock_guard lock(meta->mutex);
  c10::intrusive_ptr<Node> accumulator = meta->grad_accumulator.lock();
  if (!accumulator) {
    accumulator = c10::make_intrusive<AccumulateGrad>(tensor);
    meta->grad_accumulator = accumulator;
  }
  return {std::move(accumulator), 0};
}

void set_gradient_edge(const Variable& tensor, Edge edge) {
  AutogradMeta& meta = materialize_autograd_meta(tensor);
  if (meta.retains_grad && meta.grad_fn) {
    std::erase_if(meta.grad_fn->mutable_hooks().retained, [&](const NodeHooks::Retained& retained) {
      return retained.identity == tensor.unsafeGetTensorImpl();
    });
  }
  meta.grad_fn = std::move(edge.function);
  meta.has_grad_fn.store(meta.grad_fn.defined(), std::memory_order_relaxed);
  meta.output_nr = edge.input_nr;
  meta.hooks.reset();
  meta.retains_grad &= meta.grad_fn.defined();
  if (meta.retains_grad) add_retained(tensor, meta);
  if (meta.is_view) as_view_meta(meta).history_version = static_cast<uint32_t>(tensor._version());
}

void retain_grad(const Variable& tensor) {
  TORCH_CHECK(tensor.requires_grad(), "retain_grad: the tensor does not require a gradient");
  AutogradMeta& meta = *get_autograd_meta(tensor);
  if (grad_fn(tensor) && !std::exchange(meta.retains_grad, true)) add_retained(tensor, meta);
}

}  // namespace torch::autograd::impl
