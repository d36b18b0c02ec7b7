#include <torch/nn/impl/TracedCall.h>
#include <torch/nn/module.h>

#include <algorithm>

namespace torch::nn {
namespace impl {

// One hook of either kind. The module owns it and the handle only watches, so either may go first.
struct Hook {
  Module::ForwardPreHook before;
  Module::ForwardHook after;
  bool removed = false;
};

struct HookAccess {
  // A copy, so that a hook may add or remove hooks.
  static std::vector<std::shared_ptr<Hook>> of(const Module& module) { return module.hooks_; }
  static bool any(const Module& module) {
    return std::ranges::any_of(module.hooks_, [](const auto& hook) { return !hook->removed; });
  }
};

namespace {

std::vector<Tensor> read(const Slots& slots) {
  std::vector<Tensor> tensors;
  tensors.reserve(slots.places.size());
  for (const Tensor* place : slots.places) tensors.push_back(*place);
  return tensors;
}

void write(const std::vector<Tensor>& tensors, const Slots& slots, const Module& module) {
  TORCH_CHECK(tensors.size() == slots.places.size(), "a hook of ", module.name(), " left ",
              tensors.size(), " tensors where there were ", slots.places.size());
  for (size_t i = 0; i < tensors.size(); ++i) *slots.places[i] = tensors[i];
}

}  // namespace

void Slots::add(std::vector<Tensor>& tensors) {
  for (Tensor& tensor : tensors) add(tensor);
}

bool has_forward_hooks(const Module& module) {
  report_tree_of(module);  // It may have no child that would.
  return HookAccess::any(module);
}

std::vector<Tensor> run_pre_hooks(Module& module, const Slots& inputs) {
  std::vector<Tensor> tensors = read(inputs);
  for (const auto& hook : HookAccess::of(module)) {
    if (hook->before && !hook->removed) hook->before(module, tensors);
  }
  write(tensors, inputs, module);
  return tensors;
}

void run_hooks(Module& module, const std::vector<Tensor>& inputs, const Slots& outputs) {
  std::vector<Tensor> tensors = read(outputs);
  for (const auto& hook : HookAccess::of(module)) {
    if (hook->after && !hook->removed) hook->after(module, inputs, tensors);
  }
  write(tensors, outputs, module);
}

}  // namespace impl

void RemovableHandle::remove() {
  if (const auto hook = hook_.lock()) hook->removed = true;
}

RemovableHandle Module::add_hook(ForwardPreHook before, ForwardHook after) {
  TORCH_CHECK(before || after, "the hook is an empty function");
  std::erase_if(hooks_, [](const auto& hook) { return hook->removed; });
  hooks_.push_back(std::make_shared<impl::Hook>(impl::Hook{std::move(before), std::move(after)}));
  RemovableHandle handle;
  handle.hook_ = hooks_.back();
  return handle;
}

RemovableHandle Module::register_forward_pre_hook(ForwardPreHook hook) {
  return add_hook(std::move(hook), nullptr);
}

RemovableHandle Module::register_forward_hook(ForwardHook hook) {
  return add_hook(nullptr, std::move(hook));
}

}  // namespace torch::nn
