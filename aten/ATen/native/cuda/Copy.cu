// Copies that transpose. All others are pointwise kernels: see jit/Map.cuh.
#include <ATen/native/cuda/Kernels.h>

#include <ATen/native/cuda/Cast.cuh>
#include <ATen/native/cuda/Indexer.cuh>

namespace at::native::cuda {
namespace {

// Matrices whose rows are contiguous in the target, and whose columns are in the source.
struct Transposition {
  char* to;
  const char* from;
  int64_t rows;
  int64_t columns;
  int64_t to_row_stride;
  int64_t from_column_stride;
  Divisor tiles_across;
  Divisor tiles_down;
  int64_t tiles;
  Indexer<2> matrices;
};

constexpr int kTileSide = kWarpSize;

template <class To, class From>
__global__ void transpose_kernel(const __grid_constant__ Transposition p) {
  // With one more in each row, the elements of a column fall in different banks.
  __shared__ From tile[kTileSide][kTileSide + 1];
  constexpr int kWarps = kBlockSize / kWarpSize;
  const int lane = threadIdx.x % kWarpSize;
  const int warp = threadIdx.x / kWarpSize;
  for (int64_t index : block_indices(p.tiles)) {
    const int64_t left = p.tiles_across.take_from(index) * kTileSide;
    const int64_t top = p.tiles_down.take_from(index) * kTileSide;
    const Offsets<2> matrix = p.matrices(index);
#pragma unroll
    for (int step = 0; step < kTileSide; step += kWarps) {  // A warp reads down a column...
      const int x = step + warp;
      if (left + x >= p.columns || top + lane >= p.rows) continue;
      const char* column = p.from + matrix.of[1] + (left + x) * p.from_column_stride;
      tile[lane][x] = reinterpret_cast<const From*>(column)[top + lane];
    }
    __syncthreads();
#pragma unroll
    for (int step = 0; step < kTileSide; step += kWarps) {  // ...and writes along a row.
      const int y = step + warp;
      if (top + y >= p.rows || left + lane >= p.columns) continue;
      char* row = p.to + matrix.of[0] + (top + y) * p.to_row_stride;
      reinterpret_cast<To*>(row)[left + lane] = cast<To>(tile[y][lane]);
    }
    __syncthreads();  // The next tile must not arrive before this one has left.
  }
}

using TransposeKernel = void (*)(Transposition);

// For elements that keep their bits, and for the casts of mixed precision. Otherwise null.
TransposeKernel transpose_kernel_for(ScalarType to, ScalarType from) {
  if (to == kFloat && from == kBFloat16) return transpose_kernel<float, BFloat16>;
  if (to == kFloat && from == kHalf) return transpose_kernel<float, Half>;
  if (to == kBFloat16 && from == kFloat) return transpose_kernel<BFloat16, float>;
  if (to == kHalf && from == kFloat) return transpose_kernel<Half, float>;
  switch (to == from ? elementSize(to) : 0) {
    case 1: return transpose_kernel<uint8_t, uint8_t>;
    case 2: return transpose_kernel<int16_t, int16_t>;
    case 4: return transpose_kernel<int32_t, int32_t>;
    case 8: return transpose_kernel<int64_t, int64_t>;
    default: return nullptr;
  }
}

}  // namespace

// The operands must be contiguous along different dimensions, both long enough to fill much of a
// tile.
bool copy_through_tiles(const impl::LoopPlan& plan) {
  const impl::LoopOperand& to = plan.operands[0];
  const impl::LoopOperand& from = plan.operands[1];
  if (from.constant || plan.shape.size() == 1) return false;
  const TransposeKernel kernel = transpose_kernel_for(to.dtype, from.dtype);
  const auto bytes = [](const impl::LoopOperand& operand) {
    return static_cast<int64_t>(elementSize(operand.dtype));
  };
  const auto down = static_cast<size_t>(
      std::find(from.strides.begin(), from.strides.end(), bytes(from)) - from.strides.begin());
  if (kernel == nullptr || to.strides[0] != bytes(to) || down == 0 || down == plan.shape.size())
    return false;
  const int64_t rows = plan.shape[down];
  const int64_t columns = plan.shape[0];
  if (std::min(rows, columns) < kTileSide / 2) return false;

  DimVector others(plan.shape);
  others[0] = others[down] = 1;
  Indexer<2> matrices(others);
  matrices.set_strides(0, to.strides);
  matrices.set_strides(1, from.strides);
  const int64_t across = divide_up(columns, kTileSide);
  const int64_t deep = divide_up(rows, kTileSide);
  const int64_t tiles = plan.numel() / (rows * columns) * across * deep;
  launch_blocks("transpose", kernel, tiles,
                Transposition{to.data, from.data, rows, columns, to.strides[down], from.strides[0],
                              across, deep, tiles, matrices});
  return true;
}

}  // namespace at::native::cuda
