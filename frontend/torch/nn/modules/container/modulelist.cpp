#include <torch/nn/modules/container/modulelist.h>

namespace torch::nn {

ModuleListImpl::ModuleListImpl() = default;

void ModuleListImpl::reset() {}

void ModuleListImpl::pretty_print(std::ostream& out) const { out << "torch::nn::ModuleList"; }

void ModuleListImpl::add(size_t index, std::shared_ptr<Module> module) {
  TORCH_CHECK(index <= size(), "nothing can be inserted at ", index, " in a ModuleList of ",
              size());
  register_module(std::to_string(size()), module);
  modules_.insert(begin() + static_cast<int64_t>(index), std::move(module));
  for (size_t i = index; i < size(); ++i) replace_module(std::to_string(i), modules_[i]);
}

std::shared_ptr<Module> ModuleListImpl::ptr(size_t index) const {
  TORCH_CHECK(index < size(), "there is no module ", index, " in a ModuleList of ", size());
  return modules_[index];
}

std::shared_ptr<Module> ModuleListImpl::operator[](size_t index) const { return ptr(index); }

void ModuleListImpl::deepen(const Resettable& /*original*/, const std::optional<Device>& device) {
  become_empty_copy();
  for (const auto& module : std::exchange(modules_, {})) push_back(module->clone(device));
}

ModuleDictImpl::ModuleDictImpl() = default;
ModuleDictImpl::ModuleDictImpl(const Pairs& modules) { update(modules); }
ModuleDictImpl::ModuleDictImpl(const Dict& modules) { update(modules); }

void ModuleDictImpl::reset() {}

void ModuleDictImpl::pretty_print(std::ostream& out) const { out << "torch::nn::ModuleDict"; }

void ModuleDictImpl::put(const std::string& key, const std::shared_ptr<Module>& module) {
  contains(key) ? replace_module(key, module) : register_module(key, module);
}

void ModuleDictImpl::update(const Pairs& modules) {
  for (const auto& [key, module] : modules) put(key, module);
}

std::shared_ptr<Module> ModuleDictImpl::pop(const std::string& key) {
  std::shared_ptr<Module> module = (*this)[key];
  unregister_module(key);
  return module;
}

ModuleDictImpl::Pairs ModuleDictImpl::items() const { return own_children().pairs(); }
std::vector<std::string> ModuleDictImpl::keys() const { return own_children().keys(); }
std::vector<std::shared_ptr<Module>> ModuleDictImpl::values() const { return children(); }
bool ModuleDictImpl::contains(const std::string& key) const { return own_children().contains(key); }
void ModuleDictImpl::clear() { own_children().clear(); }

std::shared_ptr<Module> ModuleDictImpl::operator[](const std::string& key) const {
  return own_children()[key];
}

void ModuleDictImpl::deepen(const Resettable& original, const std::optional<Device>& device) {
  become_empty_copy();
  for (const auto& item : original.named_children()) put(item.key(), item.value()->clone(device));
}

}  // namespace torch::nn
