#include <c10/core/CPUAllocator.h>
#include <c10/core/UndefinedTensorImpl.h>
#include <c10/core/impl/HostGuardImpl.h>
#include <c10/core/impl/Startup.h>
#include <c10/sim/Runtime.h>

namespace c10 {
namespace {

// A Meta storage has a size and no bytes.
class MetaAllocator final : public Allocator {
 public:
  DataPtr allocate(size_t /*nbytes*/) override { return {nullptr, Device(kMeta)}; }
  void copy_data(void* /*destination*/, const void* /*source*/, size_t /*count*/) const override {}
};

}  // namespace

alignas(TensorImpl) std::byte UndefinedTensorImpl::bytes_[sizeof(TensorImpl)];

void impl::initialize_c10() {
  static_assert(sizeof(UndefinedTensorImpl) == sizeof(TensorImpl));
  ::new (UndefinedTensorImpl::bytes_) UndefinedTensorImpl;

  SetAllocator(kCPU, GetDefaultCPUAllocator());
  SetAllocator(kMeta, new MetaAllocator);
  registerDeviceGuard(kCPU, new HostGuardImpl(kCPU));
  registerDeviceGuard(kMeta, new HostGuardImpl(kMeta));
  sim::register_backend();
}

}  // namespace c10
