// The sum of each row of a matrix, in three stages: within a thread, a warp and a block.
#include <tiny/Cuda.h>

namespace tiny {

// Task 1. Every lane of a warp calls this, and each gets the sum of their kWarp values.
// __shfl_xor_sync(kAllLanes, x, gap) returns the x of the lane whose number is this one's XOR gap.
__device__ float warp_sum(float value) {
  // BEGIN SOLUTION
  for (int gap = kWarp / 2; gap > 0; gap /= 2) value += __shfl_xor_sync(kAllLanes, value, gap);
  return value;
  // END SOLUTION
}

// Tasks 2 and 3. The same for the kThreads threads of a block. Warps can meet only in __shared__
// memory, and __syncthreads() makes each thread wait until all have come to it.
__device__ float block_sum(float value) {
  // BEGIN SOLUTION
  __shared__ float partial[kThreads / kWarp];
  value = warp_sum(value);
  if (threadIdx.x % kWarp == 0) partial[threadIdx.x / kWarp] = value;
  __syncthreads();  // Every warp has written.
  float total = 0;
  for (const float each : partial) total += each;
  __syncthreads();  // Every warp has read, so another call may write.
  return total;
  // END SOLUTION
}

// Tasks 4 and 5. Block r sums row r, which may be shorter than the block or far longer.
__global__ void sum_rows_kernel(Global matrix, Global sums, int64_t columns) {
  // BEGIN SOLUTION
  // At each turn, neighbouring threads read neighbouring elements: the reads are coalesced.
  float total = 0;
  for (int64_t column = threadIdx.x; column < columns; column += kThreads) {
    total += matrix[blockIdx.x * columns + column];
  }
  total = block_sum(total);
  if (threadIdx.x == 0) sums[blockIdx.x] = total;
  // END SOLUTION
}

Tensor sum_rows(const Tensor& matrix) {
  require(matrix.dim() == 2, "sum_rows takes a matrix, not sizes ", matrix.sizes());
  const int64_t rows = matrix.sizes()[0], columns = matrix.sizes()[1];
  const Tensor sums = empty({rows, 1}, Device::CUDA);
  launch(sum_rows_kernel, rows, kThreads, contiguous(matrix), sums, columns);
  return sums;
}

}  // namespace tiny
