/// \file
/// The simulated accelerator, and the race checker for streams.
///
///     const torch::Tensor x = torch::ones({3}, glass::kSim);   // or on "sim:1"
///     const c10::Stream side = glass::sim::getStreamFromPool();
///     glass::wait_stream(side, glass::sim::getCurrentStream());
///     const c10::StreamGuard guard(side);
///
/// The names follow those of `c10::cuda`. An index of -1 means the current device. Events, guards
/// and `Tensor::record_stream` are the same for every device. See \ref book_streams.
#pragma once

#include <c10/core/CachingDeviceAllocator.h>
#include <c10/core/Event.h>
#include <c10/core/StreamGuard.h>

namespace glass {

/// The kind of the simulated devices, `sim:0` and `sim:1`.
inline constexpr c10::DeviceType kSim = c10::kPrivateUse1;

/// Makes later work on `waiter` wait for all that `other` has queued so far. The caller goes on.
void wait_stream(const c10::Stream& waiter, const c10::Stream& other);

/// Switches the race checker, as `TENSORGLASS_CHECK_STREAMS=1` does, and returns the old setting.
bool check_streams(bool enabled);

/// The simulated accelerator.
namespace sim {

/// How many devices it has.
c10::DeviceIndex device_count();
/// This thread's current device.
c10::DeviceIndex current_device();
/// Changes this thread's current device.
void set_device(c10::DeviceIndex index);

/// The stream on which work goes unless another is made current.
c10::Stream getDefaultStream(c10::DeviceIndex index = -1);
/// This thread's current stream on a device.
c10::Stream getCurrentStream(c10::DeviceIndex index = -1);
/// Makes `stream` current on its device. c10::StreamGuard also changes it back.
void setCurrentStream(c10::Stream stream);
/// One of a device's 32 other streams. They are handed out in turn, and never destroyed.
c10::Stream getStreamFromPool(c10::DeviceIndex index = -1);
/// Blocks until all the streams of a device have finished. Throws if one of their kernels failed.
void synchronize(c10::DeviceIndex index = -1);
/// Queues a kernel that keeps the current stream busy for a while, and uses no processor.
void sleep(double milliseconds);

/// Gives the cached memory that no tensor uses back to the devices.
void emptyCache();
/// What a device's allocator has been doing.
c10::CachingDeviceAllocator::DeviceStats getDeviceStats(c10::DeviceIndex index = -1);
/// Starts its peaks again from the current values.
void resetPeakStats(c10::DeviceIndex index = -1);
/// Lets the allocator reserve only this part of a device's memory.
void setMemoryFraction(double fraction, c10::DeviceIndex index = -1);

}  // namespace sim
}  // namespace glass
