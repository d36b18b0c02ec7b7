// The CUDA column of the dispatcher's table.
//
// The first half of an operator is the same on every device, so the column starts as a copy of the
// simulated device's. Only the stubs differ. An operator that reaches a stub with no CUDA kernel,
// or one that declines its dtype, is run again on the CPU.
#include <ATen/core/dispatch/Registry.h>
#include <ATen/cuda/Backend.h>
#include <c10/core/DeviceGuard.h>
#include <c10/trace/Recorder.h>

#include <mutex>
#include <set>

namespace trace = c10::impl::trace;

namespace at::cuda::detail {
namespace {

using c10::impl::KernelFunction;

// The fallback's own copies have nothing to fall back on.
constinit thread_local bool is_falling_back = false;

// The GPU that a call works on: the one that it asks for, or else that of its first tensor on one.
// A `device` argument is given its index, since the current device may be about to change.
std::optional<Device> working_device(const FunctionSchema& schema, Stack& stack) {
  std::optional<Device> device;
  for (size_t i = stack.size() - schema.arguments().size(); i < stack.size(); ++i) {
    IValue& value = stack[i];
    if (value.isDevice() && value.toDevice().is_cuda()) {
      value = c10::impl::current_stream(value.toDevice()).device();
      return value.toDevice();
    }
    const TensorList tensors = value.isTensorList() ? value.toTensorList()
                               : value.isTensor()   ? TensorList(value.toTensor())
                                                    : TensorList();
    for (const Tensor& tensor : tensors) {
      if (!device && tensor.defined() && tensor.is_cuda()) device = tensor.device();
    }
  }
  return device;
}

void warn_once(std::string_view name, const std::string& reason) {
  static constinit std::mutex mutex;
  static auto& warned = *new std::set<std::string_view>;
  {
    const std::lock_guard lock(mutex);
    if (!warned.insert(name).second) return;
  }
  TORCH_WARN(name, " ran on the CPU, which makes the host wait and copies its tensors both ways: ",
             reason);
}

// [fallback]
void call_on_gpu(const KernelFunction& self, const OperatorHandle& op, DispatchKeySet keys,
                 Stack* stack) {
  const DeviceGuard guard(working_device(op.schema(), *stack).value_or(kCUDA));
  const auto& kernel = *static_cast<const KernelFunction*>(self.state.get());
  try {
    // A kernel declines before it writes, and one that throws leaves its arguments on the stack.
    kernel.boxed(kernel, op, keys, stack);
  } catch (const NotImplementedError& declined) {
    if (std::exchange(is_falling_back, true)) throw;
    const std::unique_ptr<bool, void (*)(bool*)> reset(&is_falling_back,
                                                       [](bool* flag) { *flag = false; });
    const trace::Span span([&] {
      return trace::Entry(trace::Layer::Dispatch, "fallback", op.schema().name())
          .add("device", guard.current_device())
          .add("reason", declined.msg());
    });
    run_on_cpu(op, stack, guard.current_device());
    warn_once(op.schema().name(), declined.msg());
  }
}
// [fallback]

}  // namespace

void register_operators() {
  c10::impl::Registry& registry = c10::impl::Registry::get();
  for (const c10::impl::OperatorEntry* entry : registry.all()) {
    if (!entry->name().starts_with("aten::") ||
        !registry.has_kernel(*entry, DispatchKey::PrivateUse1))
      continue;
    const KernelFunction* shared = registry.resolve(*entry, DispatchKey::PrivateUse1).kernel;
    const std::shared_ptr<void> borrowed(std::shared_ptr<void>(),
                                         const_cast<KernelFunction*>(shared));
    registry.add_kernel(std::string(entry->full_name()), DispatchKey::CUDA,
                        {nullptr, false, call_on_gpu, borrowed}, {});
  }
}

}  // namespace at::cuda::detail
