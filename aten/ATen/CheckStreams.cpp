#include <ATen/CheckStreams.h>
#include <ATen/DeviceCall.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/core/dispatch/Registry.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>

namespace at::impl {
namespace {

using c10::impl::KernelFunction;
using c10::impl::Registry;
namespace races = c10::impl::races;

std::vector<DeviceArgument> tensors_on(const Stack& stack, const FunctionSchema& schema) {
  std::vector<DeviceArgument> tensors;
  const IValue* value = stack.data() + (stack.size() - schema.arguments().size());
  for (const Argument& argument : schema.arguments()) {
    const char* name = argument.name().c_str();
    const int flags = argument.schema_type().is_written ? DeviceArgument::kWritten : 0;
    if (value->isTensor()) {
      tensors.emplace_back(name, value->toTensor(), flags);
    } else if (value->isTensorList()) {
      tensors.emplace_back(name, TensorList(value->toTensorList()), flags);
    } else if (value->isOptionalTensorList()) {
      tensors.emplace_back(name, value->toOptionalTensorList(), flags);
    }
    ++value;
  }
  return tensors;
}

void check_and_call(const KernelFunction& self, const OperatorHandle& op, DispatchKeySet keys,
                    Stack* stack) {
  const std::vector<races::Access> accesses = accesses_of(tensors_on(*stack, op.schema()));
  if (!accesses.empty()) races::check(op.schema().name(), std::nullopt, accesses);
  const auto& kernel = *static_cast<const KernelFunction*>(self.state.get());
  kernel.boxed(kernel, op, keys, stack);
}

// Whether the operator may get at elements itself. A composite is checked in its parts, and a view
// touches none. One that takes a `device` only reads the sizes of its tensors, as `zeros_like`
// does, or else calls `copy_`, which may be one more queued copy.
bool touches_elements(const c10::impl::OperatorEntry& entry) {
  if (entry.builtin() == nullptr || !Registry::get().has_kernel(entry, DispatchKey::PrivateUse1))
    return false;
  const FunctionSchema& schema = entry.schema();
  const bool is_view =
      !schema.returns().empty() && schema.returns()[0].schema_type().text.starts_with("Tensor(a)");
  return !is_view && std::ranges::count(schema.arguments(), "device", &Argument::name) == 0;
}

}  // namespace

void set_check_streams(bool enabled) {
  static constinit std::mutex mutex;
  static auto& added = *new std::vector<std::pair<std::string, const KernelFunction*>>;
  const std::lock_guard lock(mutex);
  if (enabled == races::is_enabled()) return;
  races::set_enabled(enabled);

  Registry& registry = Registry::get();
  for (const auto& [name, kernel] : std::exchange(added, {})) registry.remove_kernel(name, kernel);
  if (!enabled) return;
  for (const c10::impl::OperatorEntry* entry : registry.all()) {
    if (!touches_elements(*entry)) continue;
    const std::string name(entry->full_name());
    const KernelFunction* own = registry.resolve(*entry, DispatchKey::CPU).kernel;
    const std::shared_ptr<void> borrowed(std::shared_ptr<void>(), const_cast<KernelFunction*>(own));
    const KernelFunction checked{nullptr, false, check_and_call, borrowed};
    added.emplace_back(name, registry.add_kernel(name, DispatchKey::CPU, checked, {}));
  }
}

void check_streams_from_environment() {
  const char* text = std::getenv("TENSORGLASS_CHECK_STREAMS");
  const std::string_view value = text != nullptr ? text : "";
  if (value == "1") {
    set_check_streams(true);
  } else if (!value.empty() && value != "0") {
    TORCH_WARN("TENSORGLASS_CHECK_STREAMS is ignored: it should be 0 or 1, not '", value, "'");
  }
}

}  // namespace at::impl
