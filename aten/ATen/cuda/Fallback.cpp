// Runs any operator on the CPU for a caller whose tensors are on a GPU. Being boxed, it is written
// once: the schema says which arguments are tensors, and which of those the operator writes.
//
// In PyTorch: ATen/native/CPUFallback.cpp.
#include <ATen/core/LegacyTypeDispatch.h>
#include <ATen/cuda/Backend.h>
#include <c10/util/FunctionRef.h>

#include <algorithm>

namespace at::cuda::detail {
namespace {

// `value`, with each of its defined tensors put through `change`.
IValue map_tensors(const IValue& value, function_ref<Tensor(const Tensor&)> change) {
  const auto changed = [&](const Tensor& tensor) {
    return tensor.defined() ? change(tensor) : tensor;
  };
  if (value.isTensor()) return changed(value.toTensor());
  if (value.isTensorList()) {
    std::vector<Tensor> tensors = value.toTensorVector();
    for (Tensor& tensor : tensors) tensor = changed(tensor);
    return tensors;
  }
  if (value.isOptionalTensorList()) {
    List<std::optional<Tensor>> tensors;
    for (const auto& tensor : value.toOptionalTensorList())
      tensors.push_back(tensor ? std::optional(changed(*tensor)) : std::nullopt);
    return tensors;
  }
  return value;
}

// Batch normalisation updates its running statistics, though PyTorch's schema does not say so.
bool is_written(const Argument& argument) {
  return argument.schema_type().is_written || argument.name().starts_with("running_");
}

struct Copy {
  Tensor original;
  Tensor on_cpu;
  bool is_written;
};

}  // namespace

void run_on_cpu(const OperatorHandle& op, Stack* stack, Device device) {
  const AutoDispatchBelowADInplaceOrView below_autograd;
  const FunctionSchema& schema = op.schema();
  const size_t first = stack->size() - schema.arguments().size();

  // Bring the arguments over. A tensor that is passed twice is still one tensor there.
  std::vector<Copy> copies;
  Stack on_cpu;
  for (const Argument& argument : schema.arguments()) {
    const IValue& value = (*stack)[first + on_cpu.size()];
    if (value.isDevice() && value.toDevice().is_cuda()) {
      on_cpu.emplace_back(Device(kCPU));
      continue;
    }
    on_cpu.push_back(map_tensors(value, [&](const Tensor& tensor) {
      if (!tensor.is_cuda()) return tensor;
      auto copy = std::ranges::find_if(
          copies, [&](const Copy& other) { return other.original.is_same(tensor); });
      if (copy == copies.end()) copy = copies.insert(copy, {tensor, tensor.cpu(), false});
      copy->is_written |= is_written(argument);
      return copy->on_cpu;
    }));
  }

  op.callBoxed(on_cpu);

  // Send back what it wrote. An `out` tensor may have been resized.
  for (const Copy& copy : copies) {
    if (!copy.is_written) continue;
    if (copy.original.sizes() != copy.on_cpu.sizes()) copy.original.resize_(copy.on_cpu.sizes());
    copy.original.copy_(copy.on_cpu);
  }
  stack->resize(first);
  for (const IValue& result : on_cpu) {
    stack->push_back(map_tensors(result, [&](const Tensor& tensor) {
      const auto copy = std::ranges::find_if(
          copies, [&](const Copy& other) { return other.on_cpu.is_same(tensor); });
      if (copy != copies.end()) return copy->original;
      return tensor.is_cpu() ? tensor.to(device) : tensor;
    }));
  }
}

}  // namespace at::cuda::detail
