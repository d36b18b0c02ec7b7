/// \file
/// Counts the GPUs, and chooses among them.
///
/// In PyTorch: c10/cuda/CUDAFunctions.h.
#pragma once

#include <c10/core/Device.h>
#include <c10/cuda/CUDAException.h>

/// The devices, streams and events of NVIDIA's GPUs. An index of -1 means the current device.
namespace c10::cuda {

/// How many there are. Without a driver, there are none.
DeviceIndex device_count() noexcept;
/// This thread's current one.
DeviceIndex current_device();
/// Changes this thread's current one.
void set_device(DeviceIndex device);
/// Blocks until every stream of the current one has finished what it has queued.
void device_synchronize();

}  // namespace c10::cuda
