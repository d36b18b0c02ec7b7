#include <ATen/CheckStreams.h>
#include <c10/device/CachingAllocator.h>
#include <c10/sim/Devices.h>
#include <glass/Sim.h>

namespace glass {

using c10::DeviceIndex;
using c10::Stream;

void wait_stream(const Stream& waiter, const Stream& other) {
  c10::impl::wait_stream(waiter, other);
}

bool check_streams(bool enabled) {
  const bool previous = c10::impl::races::is_enabled();
  at::impl::set_check_streams(enabled);
  return previous;
}

namespace sim {
namespace {

const c10::impl::DeviceGuardImplInterface& runtime() {
  return *c10::impl::getDeviceGuardImpl(kSim);
}

c10::impl::BlockPool& pool(DeviceIndex index) {
  return c10::impl::caching_allocator(kSim).pool(index);
}

}  // namespace

DeviceIndex device_count() { return runtime().deviceCount(); }

DeviceIndex current_device() { return runtime().getDevice().index(); }

void set_device(DeviceIndex index) { runtime().exchangeDevice({kSim, index}); }

Stream getDefaultStream(DeviceIndex index) {
  return Stream(Stream::DEFAULT, getCurrentStream(index).device());
}

Stream getCurrentStream(DeviceIndex index) { return runtime().getStream({kSim, index}); }

void setCurrentStream(Stream stream) { runtime().exchangeStream(stream); }

Stream getStreamFromPool(DeviceIndex index) { return runtime().getNewStream({kSim, index}); }

void synchronize(DeviceIndex index) { c10::impl::synchronize_device({kSim, index}); }

void sleep(double milliseconds) {
  TORCH_CHECK_VALUE(milliseconds >= 0 && milliseconds <= 1e9,
                    "sleep: the time should be from 0 to 1e9 milliseconds, not ", milliseconds);
  c10::impl::sim::enqueue_sleep(getCurrentStream(),
                                std::chrono::nanoseconds(static_cast<int64_t>(milliseconds * 1e6)));
}

void emptyCache() { c10::impl::caching_allocator(kSim).empty_cache(); }

c10::CachingDeviceAllocator::DeviceStats getDeviceStats(DeviceIndex index) {
  return pool(index).stats();
}

void resetPeakStats(DeviceIndex index) { pool(index).reset_peak_stats(); }

void setMemoryFraction(double fraction, DeviceIndex index) {
  pool(index).set_memory_fraction(fraction);
}

}  // namespace sim
}  // namespace glass
