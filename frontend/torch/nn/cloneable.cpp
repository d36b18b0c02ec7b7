#include <torch/nn/cloneable.h>

namespace torch::nn {

std::shared_ptr<Module> Module::clone(const std::optional<Device>& /*device*/) const {
  TORCH_CHECK(false, name(), " cannot be cloned: derive it from Cloneable<", name(),
              ">, and make its members in reset()");
}

// For a module that has the tensors and children of `original` already, but not their values.
void Module::become_clone_of(const Module& original, const std::optional<Device>& device) {
  TORCH_CHECK(parameters_.size() == original.parameters_.size() &&
                  buffers_.size() == original.buffers_.size() &&
                  children_.size() == original.children_.size(),
              name(), " cannot be cloned: reset() must register every parameter, buffer and child");
  is_training_ = original.is_training_;
  for (const auto member : {&Module::parameters_, &Module::buffers_}) {
    for (const auto& item : original.*member) {
      const Tensor& own = (this->*member)[item.key()];
      if (own.is_same(*item)) continue;
      own.set_data(
          item->to(device.value_or(item->device()), item->scalar_type(), false, /*copy=*/true));
    }
  }
  for (const auto& child : original.children_) {
    if (children_[child.key()] != *child) children_[child.key()]->become_clone_of(**child, device);
  }
}

namespace impl {

void Resettable::become_empty_copy() {
  hooks_.clear();
  parameters_.clear();
  buffers_.clear();
  children_.clear();
}

void Resettable::fail_class(const Module& other) const {
  TORCH_CHECK(false, "cloning failed: reset() made a ", name(), " where the original has a ",
              other.name());
}

// [deepen]
void Resettable::deepen(const Resettable& original, const std::optional<Device>& device) {
  const NoGradGuard no_grad;
  become_empty_copy();
  reset();
  Module::become_clone_of(original, device);
}
// [deepen]

}  // namespace impl
}  // namespace torch::nn
