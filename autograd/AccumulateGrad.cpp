#include <ATen/Functions.h>
#include <autograd/AccumulateGrad.h>
#include <autograd/Variable.h>
#include <c10/core/GradMode.h>

namespace torch::autograd {
namespace {

// A gradient lies in memory as its leaf does, so that an optimizer walks both in one order.
bool lies_like(const Variable& gradient, const Variable& leaf) {
  if (leaf.is_contiguous() || !leaf.is_non_overlapping_and_dense()) return gradient.is_contiguous();
  return gradient.strides() == leaf.strides();
}

Variable copy_lying_like(const Variable& gradient, const Variable& leaf) {
  if (!leaf.is_non_overlapping_and_dense()) return gradient.clone(c10::MemoryFormat::Contiguous);
  return gradient.new_empty_strided(leaf.sizes(), leaf.strides()).copy_(gradient);
}

}  // namespace

bool impl::is_sole_owner(const Variable& gradient) {
  if (gradient.use_count() != 1 || !gradient.storage().resizable()) return false;
  const size_t viewers = gradient.storage().use_count();
  return viewers == 1 || (viewers == 2 && gradient.is_view() && gradient._base().use_count() == 1);
}

AccumulateGrad::AccumulateGrad(Variable leaf) : Node(UINT64_MAX), variable(std::move(leaf)) {
  add_input_metadata(variable);
}

void AccumulateGrad::release_resources() { variable.reset(); }

variable_list AccumulateGrad::apply(variable_list&& grads) {
  const Variable gradient = std::move(grads[0]);
  impl::AutogradMeta& meta = *impl::get_autograd_meta(variable);
  if (!gradient.defined() || !meta.is_wanted_leaf) return {};

  // With create_graph the sum is itself recorded, and so must not be made in place.
  const bool is_recording = c10::GradMode::is_enabled();
  const std::lock_guard lock(mutex_);
  if (meta.grad.defined() && is_recording) {
    meta.grad = meta.grad.add(gradient);
  } else if (meta.grad.defined()) {
    meta.grad.add_(gradient);
  } else if (!is_recording && impl::is_sole_owner(gradient) && lies_like(gradient, variable)) {
    meta.grad = gradient.detach();
  } else {
    meta.grad = copy_lying_like(gradient, variable);
  }
  return {};
}

}  // namespace torch::autograd
