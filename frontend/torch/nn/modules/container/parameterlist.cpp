#include <torch/nn/impl/Printer.h>
#include <torch/nn/modules/container/parameterlist.h>

namespace torch::nn {
namespace impl {

void ParameterContainer::reset() {}

void ParameterContainer::pretty_print(std::ostream& out) const {
  const Printer call(out, *this);
  out << '\n';
  for (const auto& item : named_parameters(/*recurse=*/false)) {
    out << '(' << item.key() << "): Parameter containing: [" << item->scalar_type() << " of size "
        << item->sizes() << "]\n";
  }
}

Tensor& ParameterContainer::add(std::string name, const Tensor& tensor) {
  return register_parameter(std::move(name), tensor, tensor.defined() && tensor.requires_grad());
}

void ParameterContainer::deepen(const Resettable& original, const std::optional<Device>& device) {
  become_empty_copy();
  for (const auto& item : original.named_parameters(/*recurse=*/false)) {
    const Tensor copy = item->detach().to(device.value_or(item->device()), item->scalar_type(),
                                          false, /*copy=*/true);
    register_parameter(item.key(), copy, item->requires_grad());
  }
}

}  // namespace impl

void ParameterListImpl::append(const Tensor& tensor) { add(std::to_string(size()), tensor); }
void ParameterListImpl::append(const OrderedDict<std::string, Tensor>::Item& item) {
  append(*item);
}

const Tensor& ParameterListImpl::at(size_t index) const {
  TORCH_CHECK(index < size(), "there is no parameter ", index, " in a ParameterList of ", size());
  return *parameters_[index];
}

Tensor& ParameterListImpl::at(size_t index) {
  return const_cast<Tensor&>(std::as_const(*this).at(index));
}

ParameterDictImpl::ParameterDictImpl() = default;

ParameterDictImpl::ParameterDictImpl(const OrderedDict<std::string, Tensor>& tensors) {
  update(tensors);
}

Tensor& ParameterDictImpl::insert(const std::string& key, const Tensor& tensor) {
  return add(key, tensor);
}

Tensor ParameterDictImpl::pop(const std::string& key) {
  Tensor tensor = get(key);
  parameters_.erase(key);
  return tensor;
}

std::vector<std::string> ParameterDictImpl::keys() const { return parameters_.keys(); }
std::vector<Tensor> ParameterDictImpl::values() const { return parameters_.values(); }
bool ParameterDictImpl::contains(const std::string& key) const { return parameters_.contains(key); }
void ParameterDictImpl::clear() { parameters_.clear(); }
Tensor& ParameterDictImpl::get(const std::string& key) { return parameters_[key]; }
const Tensor& ParameterDictImpl::get(const std::string& key) const { return parameters_[key]; }

}  // namespace torch::nn
