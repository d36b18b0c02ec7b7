#include <ATen/DeviceCall.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/core/dispatch/Registry.h>
#include <c10/core/DeviceGuard.h>
#include <c10/device/OperatorScope.h>
#include <c10/device/PinnedAllocator.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>

namespace at::impl {
namespace {

using c10::impl::KernelFunction;
using c10::impl::Registry;
namespace races = c10::impl::races;

// Shows `visit` each defined tensor among the arguments on top of `stack`.
void for_each_tensor(const FunctionSchema& schema, const Stack& stack,
                     function_ref<void(const Argument&, const Tensor&)> visit) {
  const IValue* value = stack.data() + (stack.size() - schema.arguments().size());
  for (const Argument& argument : schema.arguments()) {
    const auto offer = [&](const Tensor& tensor) {
      if (tensor.defined()) visit(argument, tensor);
    };
    if (value->isTensor()) {
      offer(value->toTensor());
    } else if (value->isTensorList()) {
      for (const Tensor& tensor : value->toTensorList()) offer(tensor);
    } else if (value->isOptionalTensorList()) {
      for (const auto& tensor : value->toOptionalTensorList()) offer(tensor.value_or(Tensor()));
    }
    ++value;
  }
}

// The host reads these itself: single numbers, indices that it uploads, and lengths of sequences.
bool may_stay_on_host(const Argument& argument, const Tensor& tensor) {
  const c10::impl::SchemaType& type = argument.schema_type();
  return tensor.is_cpu() &&
         (tensor.dim() == 0 || type.text == "Tensor?[]" || argument.name() == "batch_sizes" ||
          argument.name().ends_with("lengths"));
}

// [device_call]
std::optional<Device> common_device(const FunctionSchema& schema, const Stack& stack) {
  if (schema.name() == "aten::copy_" || schema.name().starts_with("aten::_foreach_")) return {};
  const Argument* first = nullptr;
  std::optional<Device> device;
  for_each_tensor(schema, stack, [&](const Argument& argument, const Tensor& tensor) {
    if (may_stay_on_host(argument, tensor)) return;
    if (!device) std::tie(first, device) = std::pair(&argument, tensor.device());
    TORCH_CHECK(tensor.device() == *device, "the tensors should be on the same device, but `",
                first->name(), "` is on ", *device, " and `", argument.name(), "` on ",
                tensor.device(), "; move one with to()");
  });
  return device;
}

// Ordinary host memory is left out: no stream touches it after the call has returned.
std::vector<races::Access> accesses_of(const FunctionSchema& schema, const Stack& stack) {
  std::vector<races::Access> accesses;
  for_each_tensor(schema, stack, [&](const Argument& argument, const Tensor& tensor) {
    const bool is_shared =
        tensor.device().is_accelerator() || c10::impl::is_pinned(tensor.storage().data_ptr());
    if (!is_shared || tensor.numel() == 0) return;
    accesses.push_back({c10::impl::Region(*tensor.unsafeGetTensorImpl()),
                        argument.schema_type().is_written, str("`", argument.name(), "`")});
  });
  return accesses;
}

void call_on_device(const KernelFunction& self, const OperatorHandle& op, DispatchKeySet keys,
                    Stack* stack) {
  const FunctionSchema& schema = op.schema();
  const std::optional<Device> device = common_device(schema, *stack);
  // Given a `device` argument without an index, an operator must see the caller's current device.
  const bool takes_device = std::ranges::count(schema.arguments(), "device", &Argument::name) > 0;
  const OptionalDeviceGuard guard(takes_device ? std::nullopt : device);
  const auto list_accesses = [&] { return accesses_of(schema, *stack); };
  const c10::impl::OperatorScope scope(schema.name(), list_accesses);
  const auto& kernel = *static_cast<const KernelFunction*>(self.state.get());
  kernel.boxed(kernel, op, keys, stack);
}
// [device_call]

// A copy that is still queued may be reading or writing a pinned tensor.
void call_on_host(const KernelFunction& self, const OperatorHandle& op, DispatchKeySet keys,
                  Stack* stack) {
  const std::vector<races::Access> accesses = accesses_of(op.schema(), *stack);
  if (!accesses.empty()) races::check(op.schema().name(), std::nullopt, accesses);
  const auto& kernel = *static_cast<const KernelFunction*>(self.state.get());
  kernel.boxed(kernel, op, keys, stack);
}

KernelFunction around(const KernelFunction* kernel, KernelFunction::Boxed wrapper) {
  const std::shared_ptr<void> borrowed(std::shared_ptr<void>(),
                                       const_cast<KernelFunction*>(kernel));
  return {nullptr, false, wrapper, borrowed};
}

// Whether the operator may get at elements itself. A composite is checked in its parts, and
// `_to_copy` in the `copy_` that it calls, which may be one more queued copy.
bool touches_elements(const c10::impl::OperatorEntry& entry) {
  const std::string_view name = entry.name();
  if (!name.starts_with("aten::") || name.ends_with("_like") || name.starts_with("aten::new_") ||
      name == "aten::is_pinned" || name == "aten::_to_copy" ||
      !Registry::get().has_kernel(entry, DispatchKey::PrivateUse1))
    return false;
  const std::vector<Argument>& results = entry.schema().returns();
  return results.empty() || !results[0].schema_type().text.starts_with("Tensor(a)");
}

}  // namespace

KernelFunction as_device_call(KernelFunction* kernel) { return around(kernel, call_on_device); }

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
    added.emplace_back(name,
                       registry.add_kernel(name, DispatchKey::CPU, around(own, call_on_host), {}));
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
