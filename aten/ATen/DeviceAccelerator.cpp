#include <ATen/DeviceAccelerator.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>
#include <c10/device/CUDAHooks.h>
#include <c10/device/CachingAllocator.h>

#include <cstdlib>

namespace at::accelerator {
namespace {

std::optional<DeviceType> from_environment() {
  const char* text = std::getenv("TENSORGLASS_ACCELERATOR");
  if (text == nullptr || *text == '\0')
    return c10::impl::gpu_count() > 0 ? std::optional(kCUDA) : std::nullopt;
  TORCH_CHECK_VALUE(std::string_view(text) == "sim",
                    "TENSORGLASS_ACCELERATOR should be sim, or not be set, but it is '", text, "'");
  return kPrivateUse1;
}

DeviceType kind() { return *getAccelerator(/*checked=*/true); }

const c10::impl::DeviceGuardImplInterface& runtime() {
  return *c10::impl::getDeviceGuardImpl(kind());
}

c10::impl::BlockPool& pool(DeviceIndex index) {
  return c10::impl::caching_allocator(kind()).pool(index);
}

}  // namespace

std::optional<DeviceType> getAccelerator(bool checked) {
  static const std::optional<DeviceType> chosen = from_environment();
  TORCH_CHECK(chosen || !checked,
              "there is no accelerator; TENSORGLASS_ACCELERATOR=sim chooses the simulated one");
  return chosen;
}

bool isAccelerator(DeviceType type) { return Device(type).is_accelerator(); }

DeviceIndex deviceCount() { return getAccelerator() ? runtime().deviceCount() : DeviceIndex{0}; }

DeviceIndex getDeviceIndex() { return runtime().getDevice().index(); }

void setDeviceIndex(DeviceIndex index) { runtime().exchangeDevice({kind(), index}); }

Stream getCurrentStream(DeviceIndex index) { return runtime().getStream({kind(), index}); }

void setCurrentStream(Stream stream) {
  TORCH_CHECK(stream.device_type() == kind(), "the accelerator is ", kind(), ", so ", stream,
              " is not one of its streams");
  runtime().exchangeStream(stream);
}

void synchronizeDevice(DeviceIndex index) { c10::impl::synchronize_device({kind(), index}); }

void emptyCache() { c10::impl::caching_allocator(kind()).empty_cache(); }

CachingDeviceAllocator::DeviceStats getDeviceStats(DeviceIndex index) {
  return pool(index).stats();
}

void resetPeakStats(DeviceIndex index) { pool(index).reset_peak_stats(); }

void resetAccumulatedStats(DeviceIndex index) { pool(index).reset_accumulated_stats(); }

}  // namespace at::accelerator
