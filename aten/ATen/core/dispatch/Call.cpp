#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/core/dispatch/Registry.h>

#include <algorithm>

namespace c10::impl {

void check_defined(const OperatorEntry& op, ArrayRef<IValue> arguments) {
  // Other people's operators may take an undefined tensor to mean "none".
  if (op.builtin() == nullptr) return;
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
