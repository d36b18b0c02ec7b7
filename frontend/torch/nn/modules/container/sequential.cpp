#include <torch/nn/modules/container/sequential.h>

namespace torch::nn {

SequentialImpl::SequentialImpl() = default;

SequentialImpl::SequentialImpl(std::initializer_list<NamedAnyModule> modules) {
  for (const NamedAnyModule& named : modules) add(named.name(), named.module());
}

SequentialImpl::SequentialImpl(const OrderedDict<std::string, AnyModule>& modules) {
  for (const auto& item : modules) add(item.key(), item.value());
}

Sequential::Sequential() = default;

Sequential::Sequential(std::initializer_list<NamedAnyModule> modules)
    : ModuleHolder(std::make_shared<SequentialImpl>(modules)) {}

void SequentialImpl::reset() {}

void SequentialImpl::pretty_print(std::ostream& out) const { out << "torch::nn::Sequential"; }

void SequentialImpl::add(std::string name, AnyModule module) {
  register_module(std::move(name), module.ptr());
  modules_.push_back(std::move(module));
}

AnyModule& SequentialImpl::first() {
  TORCH_CHECK(!is_empty(), "an empty Sequential cannot be called");
  return modules_.front();
}

AnyValue SequentialImpl::run_rest(AnyValue value) {
  for (size_t i = 1; i < size(); ++i) value = modules_[i].any_forward(std::move(value));
  return value;
}

std::shared_ptr<Module> SequentialImpl::ptr(size_t index) const {
  TORCH_CHECK(index < size(), "there is no module ", index, " in a Sequential of ", size());
  return modules_[index].ptr();
}

std::shared_ptr<Module> SequentialImpl::operator[](size_t index) const { return ptr(index); }

void SequentialImpl::deepen(const Resettable& original, const std::optional<Device>& device) {
  const std::vector<std::string> names = original.named_children().keys();
  TORCH_CHECK(names.size() == size(), name(), " cannot be cloned: it has children of its own");
  become_empty_copy();
  const std::vector<AnyModule> shared = std::exchange(modules_, {});
  for (size_t i = 0; i < shared.size(); ++i) add(names[i], shared[i].clone(device));
}

}  // namespace torch::nn
