/// \file
/// Gives each Stream of a GPU its `cudaStream_t`. Any thread may call any function.
///
/// See \ref book_streams. In PyTorch: c10/cuda/CUDAStream.cpp.
#pragma once

#include <c10/core/Stream.h>
#include <cuda_runtime_api.h>

namespace c10::cuda::impl {

// [ids]
// Id 0 is CUDA's default stream, 1 to 32 are the ordinary pool, and 33 to 64 the urgent one. A
// stream that the program made itself has its address as its id.
inline constexpr StreamId kPoolSize = 32;
// [ids]

/// The next stream of a pool. A `priority` below 0 chooses the urgent one.
Stream next_from_pool(DeviceIndex device, int priority);
/// Names a stream that the program made, and still owns.
Stream adopt_stream(cudaStream_t handle, DeviceIndex device);

/// Throws if there is no such stream. The default stream's handle is null, which stands for that of
/// whichever device is current.
cudaStream_t handle_of(const Stream& stream);

}  // namespace c10::cuda::impl
