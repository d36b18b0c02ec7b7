// C = A B on the GPU, for contiguous A [m, k], B [k, n] and C [m, n]. A block of kTile x kTile
// threads computes a tile of C, and each thread one element.
#include <tiny/Cuda.h>

namespace tiny {
namespace {

// Where a thread stands. Real kernels get this from a grid of two dimensions; ours has one.
struct Place {
  __device__ explicit Place(int64_t n)
      : y(threadIdx.x / kTile),
        x(threadIdx.x % kTile),
        row(blockIdx.x / ceil_div(n, kTile) * kTile + y),
        column(blockIdx.x % ceil_div(n, kTile) * kTile + x) {}

  int y, x;             // Within the tile.
  int64_t row, column;  // Within C, or past its edge.
};

// Task 1. Each thread reads its row of A and its column of B from global memory.
__global__ void naive_kernel(Global a, Global b, Global c, int64_t m, int64_t k, int64_t n) {
  const auto [y, x, row, column] = Place(n);
  // BEGIN SOLUTION
  if (row >= m || column >= n) return;
  float total = 0;
  for (int64_t p = 0; p < k; ++p) total += a[row * k + p] * b[p * n + column];
  c[row * n + column] = total;
  // END SOLUTION
}

// Tasks 2 to 5. The block walks along k, a tile at a time. Together its threads copy a tile of A
// and one of B to shared memory, and then each reads a row and a column from there.
__global__ void tiled_kernel(Global a, Global b, Global c, int64_t m, int64_t k, int64_t n) {
  const auto [y, x, row, column] = Place(n);
  __shared__ float a_tile[kTile][kTile];
  __shared__ float b_tile[kTile][kTile];
  // BEGIN SOLUTION
  float total = 0;
  for (int64_t start = 0; start < k; start += kTile) {
    // Past an edge it stores 0, which adds nothing. No thread may leave before the last barrier.
    a_tile[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0;
    b_tile[y][x] = start + y < k && column < n ? b[(start + y) * n + column] : 0;
    __syncthreads();  // The tiles are whole.
    for (int p = 0; p < kTile; ++p) total += a_tile[y][p] * b_tile[p][x];
    __syncthreads();  // Nobody still reads them.
  }
  if (row < m && column < n) c[row * n + column] = total;
  // END SOLUTION
}

Tensor multiply(decltype(&naive_kernel) kernel, const Tensor& a, const Tensor& b) {
  require_matrices(a, b);
  const int64_t m = a.sizes()[0], k = a.sizes()[1], n = b.sizes()[1];
  const Tensor c = empty({m, n}, Device::CUDA);
  const int64_t blocks = ceil_div(m, kTile) * ceil_div(n, kTile);
  launch(kernel, blocks, kTile * kTile, contiguous(a), contiguous(b), c, m, k, n);
  return c;
}

}  // namespace

Tensor matmul_naive(const Tensor& a, const Tensor& b) { return multiply(naive_kernel, a, b); }
Tensor matmul_tiled(const Tensor& a, const Tensor& b) { return multiply(tiled_kernel, a, b); }

}  // namespace tiny
