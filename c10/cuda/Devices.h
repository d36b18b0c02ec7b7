/// \file
/// Which GPUs there are, and which is current.
///
/// The current device is the CUDA runtime's own, so our guards and a program's calls to
/// `cudaSetDevice` agree. The driver is not started until one of these is called.
///
/// In PyTorch: c10/cuda/CUDAFunctions.cpp.
#pragma once

#include <c10/core/Device.h>
#include <cuda_runtime_api.h>

namespace c10::cuda::impl {

/// Any further GPUs are not used.
inline constexpr DeviceIndex kMostDevices = 64;

/// 0 if there is no driver.
DeviceIndex count_devices() noexcept;
/// `index`, or for -1 that of the current device. Throws, saying why, if there is no such GPU.
DeviceIndex resolve_device(DeviceIndex index);
/// Makes a device current, and returns the one that was.
DeviceIndex exchange_device(DeviceIndex index);

/// Asked of the driver once.
const cudaDeviceProp& properties_of(DeviceIndex index);

}  // namespace c10::cuda::impl
