/// \file
/// A stand-in for the CUDA runtime, cuBLAS and cuDNN, which has two GPUs made of threads.
///
/// It defines the functions that NVIDIA's headers declare, from what their documentation says, and
/// is strict about it: a stream, event, handle or pointer of the wrong device is an error. It shows
/// that our calls make sense as we read that documentation. Only a GPU can show that we read it
/// rightly.
#pragma once

#include <c10/core/ScalarType.h>
#include <cuda_runtime_api.h>

#include <functional>

namespace fake {

int current_device();
/// Whether `address` lies in memory that cudaMalloc gave out for the current device.
bool is_on_current_device(const void* address);
/// Queues `work` on a stream, which must be the current device's.
cudaError_t queue(cudaStream_t stream, std::function<void()> work);
/// Keeps an error for cudaGetLastError(), as a refused launch does.
cudaError_t note(cudaError_t status);

/// While it is set, every call that waits or queues fails with it, as after a kernel has crashed.
void set_lasting_error(cudaError_t status);

double load(const void* array, c10::ScalarType dtype, int64_t index);
void store(void* array, c10::ScalarType dtype, int64_t index, double value);
/// An `alpha` or a `beta` for arrays of `dtype`.
inline double factor(const void* address, c10::ScalarType dtype) {
  return load(address, dtype == c10::kDouble ? c10::kDouble : c10::kFloat, 0);
}

}  // namespace fake
