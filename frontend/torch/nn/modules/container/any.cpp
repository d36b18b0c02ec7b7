#include <c10/util/Demangle.h>
#include <torch/nn/impl/TracedCall.h>
#include <torch/nn/modules/container/any.h>

namespace torch::nn {

void AnyValue::fail_cast(const std::type_info& wanted) const {
  TORCH_CHECK(false, "the value is a ", demangle(type_info().name()), ", not a ",
              demangle(wanted.name()));
}

void impl::fail_module_cast(const Module& module, const std::type_info& wanted) {
  TORCH_CHECK(false, "the module is a ", module.name(), ", not a ", demangle(wanted.name()));
}

void AnyModule::fail_argument(const Module& module, size_t index, const std::type_info& given,
                              const std::type_info& wanted) {
  TORCH_CHECK(false, "argument ", index, " of the forward() of ", module.name(), " should be a ",
              demangle(wanted.name()), ", but it is a ", demangle(given.name()));
}

void AnyModule::hold(std::shared_ptr<Module> module, const std::type_info& type,
                     Signature signature) {
  TORCH_CHECK(module != nullptr, "the module is null");
  module_ = std::move(module);
  type_ = &type;
  signature_ = signature;
}

std::shared_ptr<Module> AnyModule::ptr() const {
  TORCH_CHECK(!is_empty(), "this AnyModule is empty");
  return module_;
}

const std::type_info& AnyModule::type_info() const {
  TORCH_CHECK(!is_empty(), "this AnyModule is empty");
  return *type_;
}

AnyModule AnyModule::clone(std::optional<Device> device) const {
  if (is_empty()) return {};
  AnyModule copy = *this;
  copy.module_ = module_->clone(device);
  const Module &made = *copy.module_, &original = *module_;
  TORCH_CHECK(typeid(made) == typeid(original), original.name(), " cannot be cloned: the clone() ",
              "that it inherits makes a ", demangle(typeid(made).name()));
  return copy;
}

AnyValue AnyModule::call(std::span<AnyValue> arguments) {
  TORCH_CHECK(!is_empty(), "this AnyModule is empty");
  const impl::TracedCall traced(*module_);
  if (arguments.size() == signature_.arity) return signature_.invoke(*module_, arguments.data());

  std::vector<AnyValue> all(arguments.begin(), arguments.end());
  for (auto& [place, value] : module_->forward_defaults()) {
    if (place == all.size()) all.push_back(std::move(value));
  }
  TORCH_CHECK(all.size() == signature_.arity, "the forward() of ", module_->name(), " takes ",
              signature_.arity, " arguments, but was given ", arguments.size(),
              all.size() < signature_.arity
                  ? "; if the rest have defaults, say so with FORWARD_HAS_DEFAULT_ARGS"
                  : "");
  return signature_.invoke(*module_, all.data());
}

}  // namespace torch::nn
