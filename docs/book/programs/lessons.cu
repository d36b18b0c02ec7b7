// The teaching kernels of the chapter "CUDA kernels". The CUDA build compiles this file with nvcc,
// and the chapter's program runs it on the host, after lessons_on_host.h.
#ifdef __CUDACC__
#include <cuda_fp16.h>
#include <mma.h>

namespace wmma = nvcuda::wmma;
using Input = const float*;
#endif

namespace lessons {

// [add]
__global__ void add(Input a, Input b, float* out, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = a[i] + b[i];
}
// [add]

// [strided]
__global__ void copy_strided(Input in, int stride, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i * stride];
}
// [strided]

// [sum]
// Each round, every lane adds the register of the lane `gap` away. All 32 end with the total.
__device__ float warp_sum(float value) {
  for (int gap = 1; gap < 32; gap *= 2) value += __shfl_xor_sync(0xFFFFFFFF, value, gap);
  return value;
}

__global__ void sum(Input in, int count, float* total) {
  const int thread = threadIdx.x, lane = thread % 32, warp = thread / 32, warps = blockDim.x / 32;

  // 1. A thread adds up its own share, in a grid-stride loop.
  float value = 0;
  const int step = gridDim.x * blockDim.x;
  for (int i = blockIdx.x * blockDim.x + thread; i < count; i += step) value += in[i];

  // 2. The threads of a warp combine theirs by shuffles.
  value = warp_sum(value);

  // 3. The warps of a block combine theirs through shared memory.
  __shared__ float of_warps[32];
  if (lane == 0) of_warps[warp] = value;
  __syncthreads();
  value = warp_sum(lane < warps ? of_warps[lane] : 0);

  // 4. The blocks combine theirs in global memory, in whatever order they finish.
  if (thread == 0) atomicAdd(total, value);
}
// [sum]

// [naive]
// c = a @ b, for n by n matrices. A thread computes one element.
__global__ void matmul_naive(Input a, Input b, float* c, int n) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x, row = index / n, column = index % n;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[index] = sum;
}
// [naive]

// [tiled]
// A block of 16 by 16 threads computes a tile of c, and a thread kEach by kEach elements of that.
template <int kEach>
__global__ void matmul_tiled(Input a, Input b, float* c, int n) {
  constexpr int kSide = 16 * kEach;
  __shared__ float a_tile[kSide][16], b_tile[16][kSide];
  const int y = threadIdx.x / 16, x = threadIdx.x % 16;
  const int top = blockIdx.x / (n / kSide) * kSide, left = blockIdx.x % (n / kSide) * kSide;

  float sums[kEach][kEach] = {};  // In registers.
  for (int first = 0; first < n; first += 16) {
    for (int e = 0; e < kSide; e += 16) {
      a_tile[e + y][x] = a[(top + e + y) * n + first + x];
      b_tile[y][e + x] = b[(first + y) * n + left + e + x];
    }
    __syncthreads();  // Nobody reads the tiles until everybody has written them.
    for (int k = 0; k < 16; ++k) {
      for (int i = 0; i < kEach; ++i) {
        for (int j = 0; j < kEach; ++j) sums[i][j] += a_tile[16 * i + y][k] * b_tile[k][16 * j + x];
      }
    }
    __syncthreads();  // Nobody writes the next tiles until everybody has read these.
  }
  for (int i = 0; i < kEach; ++i) {
    for (int j = 0; j < kEach; ++j) c[(top + 16 * i + y) * n + left + 16 * j + x] = sums[i][j];
  }
}
// [tiled]

template __global__ void matmul_tiled<1>(Input, Input, float*, int);
template __global__ void matmul_tiled<4>(Input, Input, float*, int);

// [tensor_cores]
// A warp computes a 16 by 16 tile of c. All its threads make each of these calls together.
__global__ void matmul_tensor_cores(const half* a, const half* b, float* c, int n) {
  const int warp = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  const int top = warp / (n / 16) * 16, left = warp % (n / 16) * 16;

  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a_tile;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b_tile;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums;
  wmma::fill_fragment(sums, 0.0F);
  for (int k = 0; k < n; k += 16) {
    wmma::load_matrix_sync(a_tile, &a[top * n + k], n);
    wmma::load_matrix_sync(b_tile, &b[k * n + left], n);
    wmma::mma_sync(sums, a_tile, b_tile, sums);  // sums += a_tile @ b_tile
  }
  wmma::store_matrix_sync(&c[top * n + left], sums, n, wmma::mem_row_major);
}
// [tensor_cores]

// [reverse]
__global__ void reverse(int* values, bool waits) {
  __shared__ int copy[256];
  copy[threadIdx.x] = values[threadIdx.x];
  if (waits) __syncthreads();
  values[threadIdx.x] = copy[255 - threadIdx.x];
}
// [reverse]

}  // namespace lessons
