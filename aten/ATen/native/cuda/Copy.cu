// Copies, casts and fills within one device.
#include <ATen/native/cuda/Kernels.h>

#include <ATen/native/cuda/Elementwise.cuh>

namespace at::native::cuda {
namespace {

struct TakeFirst {
  template <class T>
  __device__ T operator()(T a, T /*b*/, T /*c*/, bool /*is_wanted*/) const {
    return a;
  }
};

// Matrices whose rows are contiguous in the target, and whose columns are in the source.
template <class T>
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

// [transpose]
template <class T>
__global__ void transpose_kernel(const __grid_constant__ Transposition<T> p) {
  // With one more in each row, the elements of a column fall in different banks.
  __shared__ T tile[kTileSide][kTileSide + 1];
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
      tile[lane][x] = reinterpret_cast<const T*>(column)[top + lane];
    }
    __syncthreads();
#pragma unroll
    for (int step = 0; step < kTileSide; step += kWarps) {  // ...and writes along a row.
      const int y = step + warp;
      if (top + y >= p.rows || left + lane >= p.columns) continue;
      char* row = p.to + matrix.of[0] + (top + y) * p.to_row_stride;
      reinterpret_cast<T*>(row)[left + lane] = tile[y][lane];
    }
    __syncthreads();  // The next tile must not arrive before this one has left.
  }
}
// [transpose]

// A short path for operands that are contiguous along different dimensions, both long enough to
// fill much of a tile. Returns whether that applies.
template <class T>
bool transpose(const impl::LoopPlan& plan) {
  const impl::LoopOperand& to = plan.operands[0];
  const impl::LoopOperand& from = plan.operands[1];
  constexpr int64_t kBytes = sizeof(T);
  const auto down = static_cast<size_t>(
      std::find(from.strides.begin(), from.strides.end(), kBytes) - from.strides.begin());
  if (to.strides[0] != kBytes || down == 0 || down == plan.shape.size()) return false;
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
  launch_blocks("transpose", transpose_kernel<T>, tiles,
                Transposition<T>{to.data, from.data, rows, columns, to.strides[down],
                                 from.strides[0], across, deep, tiles, matrices});
  return true;
}

// Any dtype to any other, an element at a time. A double or an int64_t holds the source exactly.
template <class Wide>
__global__ void cast_any_kernel(const __grid_constant__ Indexer<2> indexer, int64_t count, char* to,
                                ScalarType to_dtype, const char* from, ScalarType from_dtype) {
  for (const int64_t index : grid_indices(count)) {
    const Offsets<2> offsets = indexer(index);
    write_as(to + offsets.of[0], to_dtype, read_as<Wide>(from + offsets.of[1], from_dtype));
  }
}

// Casts in packs, if the plan's dtypes are these. Returns whether they are.
template <class To, class From>
bool cast_packs(const impl::LoopPlan& plan) {
  if (plan.operands[0].dtype != c10::impl::dtype_of<To> ||
      plan.operands[1].dtype != c10::impl::dtype_of<From>)
    return false;
  map_elements<To>("cast", plan, TakeFirst(), Input<From>{plan.operands[1].data});
  return true;
}

template <class... Others>
bool cast_packs_with_float(const impl::LoopPlan& plan) {
  return ((cast_packs<float, Others>(plan) || cast_packs<Others, float>(plan)) || ...);
}

// `value` as an element of `dtype`, seen as an integer of the same width.
template <class Bits>
Bits bits_of(const Scalar& value, ScalarType dtype) {
  Bits bits = 0;
  c10::impl::visit_dtype(dtype, [&]<class T>() {
    if constexpr (sizeof(T) == sizeof(Bits)) bits = std::bit_cast<Bits>(value.to_unchecked<T>());
  });
  return bits;
}

}  // namespace

void copy(const impl::LoopPlan& plan) {
  if (plan.numel() == 0) return;
  const impl::LoopOperand& to = plan.operands[0];
  const impl::LoopOperand& from = plan.operands[1];
  if (from.constant || from.dtype == to.dtype) {
    return visit_width(to.dtype, [&]<class Bits>() {
      if (from.constant) {
        map_elements<Bits>("fill", plan, TakeFirst(),
                           Input<Bits>{nullptr, bits_of<Bits>(*from.constant, to.dtype)});
      } else if (!transpose<Bits>(plan)) {
        map_elements<Bits>("copy", plan, TakeFirst(), Input<Bits>{from.data});
      }
    });
  }
  if (cast_packs_with_float<Half, BFloat16, double, uint8_t, bool>(plan)) return;

  Indexer<2> indexer(plan.shape);
  indexer.set_strides(0, to.strides);
  indexer.set_strides(1, from.strides);
  launch_threads("cast any",
                 isFloatingType(from.dtype) ? cast_any_kernel<double> : cast_any_kernel<int64_t>,
                 plan.numel(), indexer, plan.numel(), to.data, to.dtype, from.data, from.dtype);
}

}  // namespace at::native::cuda
