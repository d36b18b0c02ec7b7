/// \file
/// The GPUs' caching allocator, under libtorch's names. See \ref book_allocator.
///
/// In PyTorch: c10/cuda/CUDACachingAllocator.h.
#pragma once

#include <c10/core/Allocator.h>
#include <c10/core/CachingDeviceAllocator.h>
#include <c10/cuda/CUDAStream.h>

/// The allocator of tensors on GPUs.
namespace c10::cuda::CUDACachingAllocator {

using CachingDeviceAllocator::DeviceStats;

/// It allocates on the current device, for its current stream.
Allocator* get();
/// Keeps the memory from being reused until `stream` has done what it has queued when it is freed.
void recordStream(const DataPtr& data, CUDAStream stream);
/// Gives the cached memory that no tensor uses back to the driver.
void emptyCache();
/// Lets it reserve only this part of a device's memory.
void setMemoryFraction(double fraction, DeviceIndex device);

/// What it has been doing on a device.
DeviceStats getDeviceStats(DeviceIndex device);
/// Starts the peaks again from the current values.
void resetPeakStats(DeviceIndex device);
/// Starts the totals again from zero.
void resetAccumulatedStats(DeviceIndex device);

}  // namespace c10::cuda::CUDACachingAllocator
