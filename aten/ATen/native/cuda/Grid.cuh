/// \file
/// Launches a kernel, and shares a range of indices among its threads. See \ref book_cuda_kernels.
///
/// Every block has kBlockSize threads along one dimension, and every index has 64 bits.
#pragma once

#include <c10/cuda/Launch.h>

#include <algorithm>
#include <cstdint>

namespace at::native::cuda {

using c10::cuda::impl::Scratch;

inline constexpr int kWarpSize = 32;
inline constexpr int kBlockSize = 256;

__host__ __device__ constexpr int64_t divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }

/// About how many blocks the device runs at once: a multiprocessor holds at most 2048 threads.
inline int64_t resident_blocks() {
  return int64_t{c10::cuda::impl::multiprocessor_count()} * (2048 / kBlockSize);
}

/// Queues `kernel` on the current stream, with `count` blocks.
template <class... Parameters, class... Arguments>
void launch_grid(const char* name, void (*kernel)(Parameters...), int64_t count,
                 const Arguments&... arguments) {
  if (count == 0) return;  // CUDA refuses an empty grid.
  // It refuses 2^31 blocks too, with an error that names the kernel.
  const auto blocks = static_cast<unsigned>(std::min<int64_t>(count, UINT32_MAX));
  c10::cuda::impl::launch(name, [&]([[maybe_unused]] CUstream_st* stream) {
#ifdef __CUDACC__
    kernel<<<blocks, kBlockSize, 0, stream>>>(arguments...);
#else
    emulation::run_grid(blocks, kBlockSize, [&] { kernel(arguments...); });
#endif
  });
}

/// The same for a kernel that loops, and so may get fewer blocks than were wanted.
template <class Kernel, class... Arguments>
void launch_blocks(const char* name, Kernel kernel, int64_t wanted, const Arguments&... arguments) {
  launch_grid(name, kernel, std::min(wanted, 16 * resident_blocks()), arguments...);
}

/// The same, for a kernel that loops over `grid_indices(count)`.
template <class Kernel, class... Arguments>
void launch_threads(const char* name, Kernel kernel, int64_t count, const Arguments&... arguments) {
  launch_blocks(name, kernel, divide_up(count, kBlockSize), arguments...);
}

/// Every `step`th index from `at`, below `limit`. It is its own iterator.
struct Indices {
  int64_t at;
  int64_t step;
  int64_t limit;

  __device__ Indices begin() const { return *this; }
  __device__ int64_t end() const { return limit; }
  __device__ int64_t operator*() const { return at; }
  __device__ void operator++() { at += step; }
  __device__ bool operator!=(int64_t last) const { return at < last; }
};

/// This thread's share of `[0, count)`. Neighbouring threads get neighbouring indices.
__device__ inline Indices grid_indices(int64_t count) {
  return {int64_t{blockIdx.x} * kBlockSize + threadIdx.x, int64_t{gridDim.x} * kBlockSize, count};
}

/// This block's share. All its threads get the same, so the loop may hold a barrier.
__device__ inline Indices block_indices(int64_t count) { return {blockIdx.x, gridDim.x, count}; }

}  // namespace at::native::cuda
