/// \file
/// What a program that launches its own kernels on tensors needs to know of the GPUs.
///
/// In PyTorch: ATen/cuda/CUDAContext.h.
#pragma once

#include <ATen/cuda/Exceptions.h>
#include <c10/cuda/CUDAStream.h>

/// The GPUs. It has all of `c10::cuda` as well.
namespace at::cuda {

using namespace c10::cuda;

/// Whether there is any.
bool is_available();
/// How many there are.
int64_t getNumGPUs();
/// What the driver says of one. The result lasts for ever.
const cudaDeviceProp* getDeviceProperties(DeviceIndex device);
/// The same for the current one.
const cudaDeviceProp* getCurrentDeviceProperties();

}  // namespace at::cuda
