#include <c10/util/Demangle.h>
#include <torch/nn/module.h>

namespace torch::nn {
namespace {

// Full names join the parts with dots, so a part with a dot would be ambiguous.
std::string checked_name(std::string name, const char* what) {
  TORCH_CHECK(!name.empty() && name.find('.') == std::string::npos, "'", name,
              "' cannot be the name of a ", what, ": it must not be empty or hold a dot");
  return name;
}

}  // namespace

const std::string& Module::name() const {
  if (name_.empty()) name_ = demangle(typeid(*this).name());
  return name_;
}

Tensor& Module::register_parameter(std::string name, Tensor tensor, bool requires_grad) {
  name = checked_name(std::move(name), "parameter");
  TORCH_CHECK(!parameters_.contains(name), "there is a parameter called '", name, "' already");
  if (tensor.defined()) tensor.set_requires_grad(requires_grad);
  return parameters_.insert(std::move(name), std::move(tensor));
}

Tensor& Module::register_buffer(std::string name, Tensor tensor) {
  return buffers_.insert(checked_name(std::move(name), "buffer"), std::move(tensor));
}

bool Module::encloses(const Module& module) const {
  return this == &module || std::ranges::any_of(children_, [&](const auto& child) {
           return child.value()->encloses(module);
         });
}

void Module::add_child(std::string name, std::shared_ptr<Module> module) {
  TORCH_CHECK(module != nullptr, "the submodule '", name, "' is null");
  TORCH_CHECK(!module->encloses(*this), "the submodule '", name, "' would contain itself");
  children_.insert(checked_name(std::move(name), "submodule"), std::move(module));
}

void Module::collect(Tensors Module::* member, const std::string& prefix, bool recurse,
                     Tensors& into) const {
  for (const auto& item : this->*member) {
    if (item.value().defined()) into.insert(prefix + item.key(), item.value());
  }
  if (!recurse) return;
  for (const auto& child : children_)
    child.value()->collect(member, prefix + child.key() + ".", true, into);
}

Module::Tensors Module::named_parameters(bool recurse) const {
  Tensors result("parameter");
  collect(&Module::parameters_, "", recurse, result);
  return result;
}

Module::Tensors Module::named_buffers(bool recurse) const {
  Tensors result("buffer");
  collect(&Module::buffers_, "", recurse, result);
  return result;
}

void Module::train(bool on) {
  is_training_ = on;
  for (const auto& child : children_) child.value()->train(on);
}

void Module::zero_grad(bool set_to_none) { impl::clear_gradients(parameters(), set_to_none); }

void Module::to(Device device, Dtype dtype, bool non_blocking) {
  convert(TensorOptions(device).dtype(dtype), non_blocking);
}

void Module::to(Dtype dtype, bool non_blocking) { convert(dtype, non_blocking); }

void Module::to(Device device, bool non_blocking) { convert(device, non_blocking); }

void Module::convert(TensorOptions options, bool non_blocking) {
  TORCH_CHECK_TYPE(isFloatingType(options.dtype().toScalarType()),
                   "a module can be converted to a real dtype only, not to ",
                   options.dtype().toScalarType());
  std::vector<Tensor> tensors = parameters();
  for (Tensor& buffer : buffers()) tensors.push_back(std::move(buffer));
  for (const Tensor& parameter : parameters()) {
    if (parameter.mutable_grad().defined()) tensors.push_back(parameter.mutable_grad());
  }

  // Everything is converted before anything is replaced, so that a failure changes nothing.
  const NoGradGuard no_grad;
  std::vector<Tensor> converted;
  converted.reserve(tensors.size());
  for (const Tensor& tensor : tensors) {
    converted.push_back(tensor.to(
        tensor.is_floating_point() ? options : options.dtype(std::nullopt), non_blocking));
  }
  for (size_t i = 0; i < tensors.size(); ++i) tensors[i].set_data(converted[i]);
}

void Module::pretty_print(std::ostream& out) const { out << name(); }

void Module::print_tree(std::ostream& out, const std::string& indent) const {
  pretty_print(out);
  if (children_.is_empty()) return;
  out << "(\n";
  for (const auto& child : children_) {
    out << indent << "  (" << child.key() << "): ";
    child.value()->print_tree(out, indent + "  ");
    out << '\n';
  }
  out << indent << ')';
}

std::ostream& operator<<(std::ostream& out, const Module& module) {
  module.print_tree(out, "");
  return out;
}

void impl::clear_gradients(const std::vector<Tensor>& parameters, bool set_to_none) {
  for (const Tensor& parameter : parameters) {
    Tensor& gradient = parameter.mutable_grad();
    gradient = set_to_none || !gradient.defined() ? Tensor() : gradient.detach().zero_();
  }
}

}  // namespace torch::nn
