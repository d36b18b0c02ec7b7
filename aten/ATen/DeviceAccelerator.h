/// \file
/// The accelerator of this machine, for programs that do not care which kind it is.
///
/// The simulated device is never chosen unasked, since it is slower than the CPU. To choose it, set
/// `TENSORGLASS_ACCELERATOR=sim`. Without an accelerator, deviceCount() is 0 and the functions that
/// need one throw. An index of -1 means the current device.
///
/// In PyTorch: ATen/DeviceAccelerator.h.
#pragma once

#include <c10/core/CachingDeviceAllocator.h>
#include <c10/core/Stream.h>

#include <optional>

/// The accelerator that programs get when they name none.
namespace at::accelerator {

/// Its kind, if there is one. With `checked`, it throws if there is none.
std::optional<c10::DeviceType> getAccelerator(bool checked = false);
/// Whether devices of this kind have streams and memory of their own.
bool isAccelerator(c10::DeviceType type);
/// How many devices it has.
c10::DeviceIndex deviceCount();

/// This thread's current device.
c10::DeviceIndex getDeviceIndex();
/// Changes this thread's current device.
void setDeviceIndex(c10::DeviceIndex index);
/// This thread's current stream on a device.
c10::Stream getCurrentStream(c10::DeviceIndex index);
/// Makes `stream` current on its device. The current device stays as it is.
void setCurrentStream(c10::Stream stream);
/// Blocks until all the streams of a device have finished what they have queued.
void synchronizeDevice(c10::DeviceIndex index);

/// Gives the cached memory that no tensor uses back to the devices.
void emptyCache();
/// What a device's allocator has been doing.
c10::CachingDeviceAllocator::DeviceStats getDeviceStats(c10::DeviceIndex index);
/// Starts its peaks again from the current values.
void resetPeakStats(c10::DeviceIndex index);
/// Starts its totals again from zero.
void resetAccumulatedStats(c10::DeviceIndex index);

}  // namespace at::accelerator

namespace at {
using accelerator::getAccelerator;
using accelerator::isAccelerator;
}  // namespace at
