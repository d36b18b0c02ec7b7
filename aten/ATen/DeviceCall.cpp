#include <ATen/DeviceCall.h>
#include <c10/device/PinnedAllocator.h>

namespace at::impl {
namespace {

// [device_call]
// The accelerator that the tensors are on. A 0-dim CPU tensor counts as a number, which the host
// reads and hands to the kernel.
std::optional<Device> common_device(std::span<const DeviceArgument> arguments) {
  const char* first = nullptr;
  std::optional<Device> device;
  for (const DeviceArgument& argument : arguments) {
    argument.for_each([&](const Tensor& tensor) {
      const bool is_anywhere = argument.is(DeviceArgument::kAnywhere);
      const bool may_stay = is_anywhere || argument.is(DeviceArgument::kMayBeOnHost);
      if (tensor.is_cpu() && (may_stay || tensor.dim() == 0)) return;
      if (!device) std::tie(first, device) = std::pair(argument.name(), tensor.device());
      TORCH_CHECK(is_anywhere || tensor.device() == *device,
                  "the tensors should be on the same device, but `", first, "` is on ", *device,
                  " and `", argument.name(), "` on ", tensor.device(), "; move one with to()");
    });
  }
  return device;
}

// A `device` argument comes first, since one without an index means the caller's current device.
std::optional<Device> working_device(std::span<const DeviceArgument> arguments,
                                     std::optional<Device> wanted) {
  const std::optional<Device> common = common_device(arguments);
  return wanted && wanted->is_accelerator() ? wanted : common;
}

}  // namespace

DeviceCall::DeviceCall(const char* name, std::span<const DeviceArgument> arguments,
                       std::optional<Device> wanted)
    : guard_(working_device(arguments, wanted)),
      list_accesses_{arguments},
      scope_(name, list_accesses_) {}
// [device_call]

DeviceCall::~DeviceCall() = default;

void DeviceArgument::for_each(function_ref<void(const Tensor&)> visit) const {
  for (const Tensor& tensor : tensors_) {
    if (tensor.defined()) visit(tensor);
  }
  if (indices_ == nullptr) return;
  for (const std::optional<Tensor>& index : *indices_) {
    if (index && index->defined()) visit(*index);
  }
}

// Ordinary host memory is left out: no stream touches it after the call has returned.
std::vector<c10::impl::races::Access> accesses_of(std::span<const DeviceArgument> arguments) {
  std::vector<c10::impl::races::Access> accesses;
  for (const DeviceArgument& argument : arguments) {
    argument.for_each([&](const Tensor& tensor) {
      const bool is_shared =
          tensor.device().is_accelerator() || c10::impl::is_pinned(tensor.storage().data_ptr());
      if (!is_shared || tensor.numel() == 0) return;
      accesses.push_back({c10::impl::Region(*tensor.unsafeGetTensorImpl()),
                          argument.is(DeviceArgument::kWritten), str("`", argument.name(), "`")});
    });
  }
  return accesses;
}

}  // namespace at::impl
