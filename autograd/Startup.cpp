#include <ATen/core/dispatch/Library.h>
#include <autograd/Recording.h>
#include <autograd/Startup.h>

namespace torch::autograd::impl {
namespace {

variable_list tensors_among(ArrayRef<IValue> values) {
  variable_list tensors;
  for (const IValue& value : values) {
    if (value.isTensor()) tensors.push_back(value.toTensor());
    if (value.isTensorList())
      tensors.insert(tensors.end(), value.toTensorList().begin(), value.toTensorList().end());
  }
  return tensors;
}

// [fallback]
// Serves operators from outside that have no Autograd kernel. If the backend's kernel is made of
// our operators, those record themselves. Any other result gets a node that fails if backward
// reaches it, which is better than a gradient that is silently missing.
void autograd_fallback(const OperatorHandle& op, DispatchKeySet keys, Stack* stack) {
  const size_t first = stack->size() - op.schema().arguments().size();
  const variable_list inputs = tensors_among(ArrayRef<IValue>(*stack).slice(first));
  op.redispatchBoxed(keys & after_autograd_keyset, stack);
  if (!should_record(TensorList(inputs))) return;

  const auto node = make_intrusive<NotImplemented>(toString(op.operator_name()));
  link_inputs(*node, TensorList(inputs));
  for (const Tensor& result : tensors_among(ArrayRef<IValue>(*stack).slice(first))) {
    const bool is_input =
        std::ranges::any_of(inputs, [&](const Tensor& input) { return input.is_same(result); });
    if (!is_input && !result.requires_grad()) set_history(result, node);
  }
}
// [fallback]

}  // namespace

void initialize_autograd() {
  register_variable_hooks();
  static auto* const fallbacks =
      new Library(Library::IMPL, "_", DispatchKey::Autograd, __FILE__, __LINE__);
  fallbacks->fallback(CppFunction::makeFromBoxedFunction<autograd_fallback>());
  register_variable_type<0>();
  register_variable_type<1>();
  register_variable_type<2>();
  register_variable_type<3>();
}

}  // namespace torch::autograd::impl
