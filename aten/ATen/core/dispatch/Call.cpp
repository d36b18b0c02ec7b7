#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/core/dispatch/Registry.h>

#include <algorithm>
#include <sstream>

namespace c10::impl {
namespace {

// A dtype, layout or format is boxed as a bare number, so the schema says how to print it.
void print_argument(std::ostream& out, const Argument& argument, const IValue& value) {
  using Kind = SchemaType::Kind;
  const Kind kind = value.isInt() ? argument.schema_type().kind : Kind::Tensor;
  if (argument.kwarg_only()) out << argument.name() << '=';
  switch (kind) {
    case Kind::ScalarType: out << value.toScalarType(); break;
    case Kind::Layout: out << value.toLayout(); break;
    case Kind::MemoryFormat: out << value.toMemoryFormat(); break;
    default: out << value;
  }
}

}  // namespace

void check_defined(const OperatorEntry& op, ArrayRef<IValue> arguments) {
  // Other people's operators may take an undefined tensor to mean "none".
  if (!op.name().starts_with("aten::")) return;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Argument& argument = op.schema().arguments()[i];
    const IValue& value = arguments[i];
    if (argument.schema_type().is_optional) continue;
    TORCH_CHECK(!value.isTensor() || value.toTensor().defined(), "the argument `", argument.name(),
                "` is an undefined tensor");
    TORCH_CHECK(
        !value.isTensorList() || std::ranges::all_of(value.toTensorList(), &at::Tensor::defined),
        "the list `", argument.name(), "` holds an undefined tensor");
  }
}

trace::OperatorCall describe_call(const OperatorEntry& op, ArrayRef<IValue> arguments) {
  std::ostringstream text;
  const char* separator = "";
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Argument& argument = op.schema().arguments().at(i);
    const auto& standard = argument.default_value();
    if (argument.kwarg_only() && standard && str(*standard) == str(arguments[i])) continue;
    text << std::exchange(separator, ", ");
    print_argument(text, argument, arguments[i]);
  }
  return {std::string(op.full_name()), text.str()};
}

trace::KeyPassed describe_key(const OperatorEntry& op, DispatchKeySet keys) {
  const DispatchKey key = keys.highestPriorityTypeId();
  return {toString(key), Registry::get().resolve(op, key).origin};
}

void run_boxed(const KernelFunction& kernel, const OperatorEntry& op, DispatchKeySet keys,
               Stack* stack) {
  const FunctionSchema& schema = op.schema();
  const size_t below = stack->size() - schema.arguments().size();
  kernel.boxed(kernel, OperatorHandle(op), keys, stack);
  TORCH_CHECK(stack->size() == below + schema.returns().size(), "a boxed kernel left ",
              stack->size(), " values on the stack, where the schema calls for ",
              below + schema.returns().size());
}

}  // namespace c10::impl
