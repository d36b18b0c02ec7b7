// The functions of the public headers, which only give libtorch's names to what lies below.
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAEvent.h>
#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/Devices.h>
#include <c10/cuda/Runtime.h>
#include <c10/cuda/Streams.h>
#include <c10/device/CachingAllocator.h>

namespace c10::cuda {

DeviceIndex device_count() noexcept { return impl::count_devices(); }

DeviceIndex current_device() { return impl::resolve_device(-1); }

void set_device(DeviceIndex device) { impl::exchange_device(device); }

void device_synchronize() { c10::impl::synchronize_device(kCUDA); }

CUDAStream::CUDAStream(Stream stream) : stream_(stream) { impl::handle_of(stream); }

cudaStream_t CUDAStream::stream() const { return impl::handle_of(stream_); }

int CUDAStream::priority() const {
  const DeviceGuard guard(device());
  int priority = 0;
  C10_CUDA_CHECK(cudaStreamGetPriority(stream(), &priority));
  return priority;
}

CUDAStream getCurrentCUDAStream(DeviceIndex device_index) {
  return CUDAStream(c10::impl::current_stream({kCUDA, device_index}));
}

CUDAStream getDefaultCUDAStream(DeviceIndex device_index) {
  return CUDAStream(Stream(Stream::DEFAULT, {kCUDA, impl::resolve_device(device_index)}));
}

void setCurrentCUDAStream(CUDAStream stream) {
  c10::impl::getDeviceGuardImpl(kCUDA)->exchangeStream(stream);
}

CUDAStream getStreamFromPool(bool isHighPriority, DeviceIndex device) {
  return getStreamFromPool(isHighPriority ? -1 : 0, device);
}

CUDAStream getStreamFromPool(int priority, DeviceIndex device) {
  return CUDAStream(impl::next_from_pool(device, priority));
}

CUDAStream getStreamFromExternal(cudaStream_t ext_stream, DeviceIndex device_index) {
  return CUDAStream(impl::adopt_stream(ext_stream, device_index));
}

std::ostream& operator<<(std::ostream& out, const CUDAStream& stream) {
  return out << stream.unwrap();
}

CUDAMultiStreamGuard::CUDAMultiStreamGuard(ArrayRef<CUDAStream> streams) {
  for (const CUDAStream& stream : streams)
    displaced_.push_back(getCurrentCUDAStream(stream.device_index()));
  for (const CUDAStream& stream : streams) setCurrentCUDAStream(stream);
}

CUDAMultiStreamGuard::~CUDAMultiStreamGuard() {
  for (const CUDAStream& stream : displaced_) setCurrentCUDAStream(stream);
}

CUDAEvent::CUDAEvent(unsigned int flags)
    : event_(kCUDA, (flags & cudaEventDisableTiming) != 0 ? EventFlag::PYTORCH_DEFAULT
                                                          : EventFlag::BACKEND_DEFAULT) {
  TORCH_CHECK_NOT_IMPLEMENTED((flags & cudaEventInterprocess) == 0,
                              "TensorGlass cannot share events between processes");
}

// It goes through an Event, so that the race checker and the trace see it.
void CUDAEvent::record(const CUDAStream& stream) {
  event_.record(stream.unwrap());
  handle_ = impl::last_recorded_event();
}

namespace CUDACachingAllocator {
namespace {

c10::impl::DeviceAllocator& allocator() { return c10::impl::caching_allocator(kCUDA); }

}  // namespace

Allocator* get() { return &allocator(); }

void recordStream(const DataPtr& data, CUDAStream stream) {
  allocator().record_stream(data, stream);
}

void emptyCache() { allocator().empty_cache(); }

void setMemoryFraction(double fraction, DeviceIndex device) {
  allocator().pool(device).set_memory_fraction(fraction);
}

DeviceStats getDeviceStats(DeviceIndex device) { return allocator().pool(device).stats(); }

void resetPeakStats(DeviceIndex device) { allocator().pool(device).reset_peak_stats(); }

void resetAccumulatedStats(DeviceIndex device) {
  allocator().pool(device).reset_accumulated_stats();
}

}  // namespace CUDACachingAllocator
}  // namespace c10::cuda
