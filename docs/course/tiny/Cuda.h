// CUDA C++ on the host, by the emulation that tests TensorGlass's own kernels.
#pragma once

#include <tests/emulation/device/Emulator.h>
#include <tiny/Loop.h>

// The emulation shuffles bits.
inline float __shfl_xor_sync(unsigned lanes, float value, int gap) {
  return std::bit_cast<float>(__shfl_xor_sync(lanes, std::bit_cast<unsigned>(value), gap));
}

namespace tiny {

// While a check sets this, a block's first warp gets well ahead of the others after each barrier.
inline bool has_slow_warps = false;

inline void barrier() {
  __syncthreads();
  for (int turn = 0; has_slow_warps && threadIdx.x >= 32 && turn < 16; ++turn) {
    emulation::exchange(0, 0);  // A shuffle lets other threads run.
  }
}
#define __syncthreads tiny::barrier

struct Access {
  const float* array;
  int64_t index;
  unsigned thread;
};

// Every use of global memory, while a check wants to know.
inline std::vector<Access>* accesses = nullptr;

// Stands where a real kernel has a `float*` into global memory, and checks each index.
class Global {
 public:
  Global(const Tensor& tensor) : data_(tensor.data()), size_(tensor.numel()) {}

  float& operator[](int64_t index) const {
    if (index < 0 || index >= size_) {
      stop(str("FAILED\n\n  Thread ", threadIdx.x, " of block ", blockIdx.x, " used element ",
               index, " of an array of ", size_,
               ".\n  A grid is rounded up, so some threads fall past "
               "the edge. They must neither read nor write there."));
    }
    if (accesses != nullptr) accesses->push_back({data_, index, threadIdx.x});
    return data_[index];
  }

 private:
  float* data_;
  int64_t size_;
};

// What CUDA spells kernel<<<blocks, threads>>>(arguments...).
template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), int64_t blocks, int threads,
            const Arguments&... arguments) {
  if (blocks > 0) emulation::run_grid(blocks, threads, [&] { kernel(arguments...); });
}

constexpr int64_t ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }

// In Reduce.cu.
constexpr int kWarp = 32;
constexpr int kThreads = 128;  // In a block of the reduction.
constexpr unsigned kAllLanes = 0xFFFFFFFF;
__device__ float warp_sum(float value);
__device__ float block_sum(float value);
Tensor sum_rows(const Tensor& matrix);

// In Matmul.cu.
constexpr int kTile = 16;
Tensor matmul_naive(const Tensor& a, const Tensor& b);
Tensor matmul_tiled(const Tensor& a, const Tensor& b);

}  // namespace tiny
