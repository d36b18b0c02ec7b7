#include <c10/core/impl/DeviceGuardImplInterface.h>
#include <c10/core/impl/PerDeviceType.h>

namespace c10::impl {
namespace {

constinit PerDeviceType<const DeviceGuardImplInterface> runtimes;

}  // namespace

void registerDeviceGuard(DeviceType type, const DeviceGuardImplInterface* runtime) {
  runtimes.set(type, runtime);
}

const DeviceGuardImplInterface* getDeviceGuardImpl(DeviceType type) { return runtimes.get(type); }

}  // namespace c10::impl
