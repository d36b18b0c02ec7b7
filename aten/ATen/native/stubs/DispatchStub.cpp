#include <ATen/Parallel.h>
#include <ATen/native/stubs/DispatchStub.h>

namespace trace = c10::impl::trace;

namespace at::native {

std::string kernel_name(const char* family, const char* member) {
  return std::string(family).append(" ").append(member);
}

trace::Entry describe_launch(std::string_view name, Device device, trace::Source place) {
  trace::Entry entry(trace::Layer::Kernel, "kernel", name, place);
  const auto describe = describe_backend[static_cast<size_t>(toBackendComponent(device.type()))];
  entry.add("device", device).add("target", describe != nullptr ? describe() : device.str());
  entry.add("threads", get_num_threads());
  return entry;
}

}  // namespace at::native
