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

// The node that stands for all the memory of a tensor.
const intrusive_ptr<Node>& history_of(const Tensor& tensor) {
  return grad_fn(tensor.is_view() ? tensor._base() : tensor);
}

// A tensor with a history that an outside operator is about to write.
struct PendingWrite {
  // If the kernel recorded nothing, the old history no longer describes the elements.
  void disown_if_unrecorded(const OperatorHandle& op) const {
    if (history_of(tensor) != history) return;
    const auto node = make_intrusive<NotImplemented>(toString(op.operator_name()));
    link_inputs(*node, tensor);
    tensor.unsafeGetTensorImpl()->bump_version(c10::impl::trace::intern(node->operator_name));
    rebase_history(tensor, node);
  }

  Tensor tensor;
  intrusive_ptr<Node> history;
};

std::vector<PendingWrite> writes_among(const FunctionSchema& schema, ArrayRef<IValue> arguments) {
  std::vector<PendingWrite> writes;
  for (size_t i = 0; i < arguments.size() && GradMode::is_enabled(); ++i) {
    if (!schema.arguments()[i].schema_type().is_written) continue;
    for (const Tensor& tensor : tensors_among(arguments[i])) {
      if (!history_of(tensor)) continue;
      check_inplace(tensor);
      writes.push_back({tensor, history_of(tensor)});
    }
  }
  return writes;
}

// [fallback]
// Serves operators from outside that have no Autograd kernel. If the backend's kernel is made of
// our operators, those record themselves. Any other result gets a node that fails if backward
// reaches it, which is better than a gradient that is silently missing.
void autograd_fallback(const OperatorHandle& op, DispatchKeySet keys, Stack* stack) {
  const size_t first = stack->size() - op.schema().arguments().size();
  const variable_list inputs = tensors_among(ArrayRef<IValue>(*stack).slice(first));
  const auto writes = writes_among(op.schema(), ArrayRef<IValue>(*stack).slice(first));
  op.redispatchBoxed(keys & after_autograd_keyset, stack);
  for (const PendingWrite& write : writes) write.disown_if_unrecorded(op);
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
  register_variable_type();
}

}  // namespace torch::autograd::impl
