/// \file
/// Turns the status of a call to the CUDA runtime into an exception.
///
/// In PyTorch: c10/cuda/CUDAException.h.
#pragma once

#include <c10/util/Exception.h>
#include <cuda_runtime_api.h>

namespace c10::cuda::impl {

/// Throws an error that names `what` and the cause. A lack of memory is an OutOfMemoryError.
[[noreturn]] void fail(cudaError_t status, const char* what, SourceLocation location);

/// For a call that cannot be allowed to throw. It forgets the error, so that the check of a later
/// launch is not blamed for it.
void dismiss(cudaError_t status) noexcept;

}  // namespace c10::cuda::impl

/// Makes a call to the CUDA runtime, and throws if it fails.
#define C10_CUDA_CHECK(...)                                                      \
  do {                                                                           \
    if (const cudaError_t c10_status = (__VA_ARGS__); c10_status != cudaSuccess) \
      ::c10::cuda::impl::fail(c10_status, #__VA_ARGS__, C10_HERE);               \
  } while (false)

/// Throws if the driver refused the kernel that has just been launched.
#define C10_CUDA_KERNEL_LAUNCH_CHECK() C10_CUDA_CHECK(cudaGetLastError())
