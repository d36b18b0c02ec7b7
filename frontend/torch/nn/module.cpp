#include <c10/util/Demangle.h>
#include <torch/nn/impl/TracedCall.h>
#include <torch/nn/module.h>

#include <algorithm>

namespace torch::nn {
namespace {

// Full names join the parts with dots, so a part with a dot would be ambiguous.
std::string checked_name(std::string name, const char* what) {
  TORCH_CHECK(!name.empty() && name.find('.') == std::string::npos, "'", name,
              "' cannot be the name of a ", what, ": it must not be empty or hold a dot");
  return name;
}

std::string joined(const std::string& prefix, const std::string& name) {
  return prefix.empty() ? name : prefix + "." + name;
}

}  // namespace

Module::Module() : Module(std::string()) {}
Module::Module(std::string name)
    : parameters_("parameter"),
      buffers_("buffer"),
      children_("submodule"),
      name_(std::move(name)) {}

Module::Module(const Module& other) : Module() { *this = other; }

Module& Module::operator=(const Module& other) {
  if (this == &other) return *this;
  parameters_ = other.parameters_;
  buffers_ = other.buffers_;
  children_ = other.children_;
  hooks_ = other.hooks_;
  name_ = other.name_;
  is_training_ = other.is_training_;
  for (const auto& child : children_) impl::note_child(*this, **child);
  return *this;
}

Module::~Module() { impl::forget_module(*this); }

Module::ForwardDefaults Module::forward_defaults() const { return {}; }

const std::string& Module::name() const noexcept {
  if (name_.empty()) name_ = demangle(typeid(*this).name());
  return name_;
}

// [register_parameter]
Tensor& Module::register_parameter(std::string name, Tensor tensor, bool requires_grad) {
  name = checked_name(std::move(name), "parameter");
  TORCH_CHECK(!parameters_.contains(name), "there is a parameter called '", name, "' already");
  if (tensor.defined()) tensor.set_requires_grad(requires_grad);
  return parameters_.insert(std::move(name), std::move(tensor));
}
// [register_parameter]

Tensor& Module::register_buffer(std::string name, Tensor tensor) {
  return buffers_.insert(checked_name(std::move(name), "buffer"), std::move(tensor));
}

bool Module::encloses(const Module& module) const {
  return this == &module || std::ranges::any_of(children_, [&](const auto& child) {
           return child.value()->encloses(module);
         });
}

void Module::check_child(const std::string& name, const Module* module) const {
  TORCH_CHECK(module != nullptr, "the submodule '", name, "' is null");
  TORCH_CHECK(!module->encloses(*this), "the submodule '", name, "' would contain itself");
}

void Module::add_child(std::string name, std::shared_ptr<Module> module) {
  check_child(name, module.get());
  impl::note_child(*this, *module);
  children_.insert(checked_name(std::move(name), "submodule"), std::move(module));
}

void Module::replace_child(const std::string& name, std::shared_ptr<Module> module) {
  check_child(name, module.get());
  impl::note_child(*this, *module);
  children_[name] = std::move(module);
}

void Module::unregister_module(const std::string& name) { children_.erase(name); }

// [walk]
// Visits everything below this module. Visiting may replace a child, so the list is a copy.
void Module::walk(const std::string& prefix, const NamedModulePointerApplyFunction& visit) const {
  for (const auto& [name, child] : children_.pairs()) {
    visit(joined(prefix, name), child);
    child->walk(joined(prefix, name), visit);
  }
}

Module::Tensors Module::collect_named(std::initializer_list<Tensors Module::*> members,
                                      bool recurse) const {
  Tensors result((this->**members.begin()).key_description());
  const auto take = [&](const std::string& prefix, const Module& module) {
    for (const auto member : members) {
      for (const auto& item : module.*member) {
        if (item->defined()) result.insert(joined(prefix, item.key()), *item);
      }
    }
  };
  take("", *this);
  if (recurse) walk("", [&](const auto& name, const auto& module) { take(name, *module); });
  return result;
}
// [walk]

// The same without names, since a training loop asks at every step.
void Module::collect(Tensors Module::* member, bool recurse, std::vector<Tensor>& into) const {
  for (const auto& item : this->*member) {
    if (item->defined()) into.push_back(*item);
  }
  if (!recurse) return;
  for (const auto& child : children_) child.value()->collect(member, true, into);
}

std::vector<Tensor> Module::parameters(bool recurse) const {
  std::vector<Tensor> result;
  collect(&Module::parameters_, recurse, result);
  return result;
}

std::vector<Tensor> Module::buffers(bool recurse) const {
  std::vector<Tensor> result;
  collect(&Module::buffers_, recurse, result);
  return result;
}

Module::Tensors Module::named_parameters(bool recurse) const {
  return collect_named({&Module::parameters_}, recurse);
}

Module::Tensors Module::named_buffers(bool recurse) const {
  return collect_named({&Module::buffers_}, recurse);
}

std::vector<std::shared_ptr<Module>> Module::children() const { return children_.values(); }

OrderedDict<std::string, std::shared_ptr<Module>> Module::named_children() const {
  return children_;
}

std::shared_ptr<Module> Module::shared_self() const {
  const auto self = weak_from_this().lock();
  TORCH_CHECK(self != nullptr, "no shared_ptr or holder owns this ", name(),
              ", so none can be given out; make it with make_shared, or leave it out with "
              "include_self = false");
  return std::const_pointer_cast<Module>(self);
}

std::vector<std::shared_ptr<Module>> Module::modules(bool include_self) const {
  return named_modules("", include_self).values();
}

OrderedDict<std::string, std::shared_ptr<Module>> Module::named_modules(
    const std::string& name_prefix, bool include_self) const {
  OrderedDict<std::string, std::shared_ptr<Module>> result("submodule");
  if (include_self) result.insert(name_prefix, shared_self());
  walk(name_prefix, [&](const auto& name, const auto& module) { result.insert(name, module); });
  return result;
}

void Module::apply(const ModuleApplyFunction& function) {
  function(*this);
  walk("", [&](const auto& /*name*/, const auto& module) { function(*module); });
}

void Module::apply(const ConstModuleApplyFunction& function) const {
  function(*this);
  walk("", [&](const auto& /*name*/, const auto& module) { function(*module); });
}

void Module::apply(const NamedModuleApplyFunction& function, const std::string& name_prefix) {
  function(name_prefix, *this);
  walk(name_prefix, [&](const auto& name, const auto& module) { function(name, *module); });
}

void Module::apply(const ConstNamedModuleApplyFunction& function,
                   const std::string& name_prefix) const {
  function(name_prefix, *this);
  walk(name_prefix, [&](const auto& name, const auto& module) { function(name, *module); });
}

void Module::apply(const ModulePointerApplyFunction& function) const {
  function(shared_self());
  walk("", [&](const auto& /*name*/, const auto& module) { function(module); });
}

void Module::apply(const NamedModulePointerApplyFunction& function,
                   const std::string& name_prefix) const {
  function(name_prefix, shared_self());
  walk(name_prefix, function);
}

// [train]
void Module::train(bool on) {
  is_training_ = on;
  for (const auto& child : children_) child.value()->train(on);
}
// [train]

void Module::zero_grad(bool set_to_none) {
  impl::report_tree_of(*this);
  for (const auto& child : children_) child.value()->zero_grad(set_to_none);
  impl::clear_gradients(parameters(/*recurse=*/false), set_to_none);
}

// In each of these, convert() does the whole tree. A child is called only for what its own `to`
// adds.
void Module::to(Device device, Dtype dtype, bool non_blocking) {
  convert(TensorOptions(device).dtype(dtype), non_blocking);
  for (const auto& child : children_) child.value()->to(device, dtype, non_blocking);
}

void Module::to(Dtype dtype, bool non_blocking) {
  convert(dtype, non_blocking);
  for (const auto& child : children_) child.value()->to(dtype, non_blocking);
}

void Module::to(Device device, bool non_blocking) {
  convert(device, non_blocking);
  for (const auto& child : children_) child.value()->to(device, non_blocking);
}

void Module::convert(TensorOptions options, bool non_blocking) {
  TORCH_CHECK_TYPE(c10::impl::is_inexact(options.dtype().toScalarType()),
                   "a module can be converted to a real or complex dtype only, not to ",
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
        c10::impl::is_inexact(tensor.scalar_type()) ? options : options.dtype(std::nullopt),
        non_blocking));
  }
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (!converted[i].is_same(tensors[i])) tensors[i].set_data(converted[i]);
  }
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
