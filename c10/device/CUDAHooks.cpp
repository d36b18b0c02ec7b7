#include <c10/core/impl/DeviceGuardImplInterface.h>
#include <c10/device/CUDAHooks.h>

namespace c10::impl {
namespace {

constinit std::atomic<const CUDAHooks*> registered_hooks = nullptr;

}  // namespace

void register_cuda_hooks(const CUDAHooks* hooks) { registered_hooks = hooks; }

bool has_cuda_hooks() { return registered_hooks != nullptr; }

const CUDAHooks& cuda_hooks() {
  TORCH_CHECK(has_cuda_hooks(), "this build of TensorGlass has no backend for cuda devices");
  return *registered_hooks;
}

DeviceIndex gpu_count() {
  return has_cuda_hooks() ? getDeviceGuardImpl(kCUDA)->deviceCount() : DeviceIndex{0};
}

GpuSettings& gpu_settings() {
  static constinit GpuSettings settings;
  return settings;
}

}  // namespace c10::impl
