// Schedules a row function over a plan: cuts the loop into tiles, shares them among threads, and
// puts a buffer in front of each operand that the function cannot use as it lies.
#include <ATen/Parallel.h>
#include <ATen/native/cpu/Kernels.h>
#include <ATen/native/cpu/StoredLoop.h>
#include <ATen/native/cpu/Tile.h>
#include <ATen/native/cpu/simd/ComplexRows.h>
#include <ATen/native/cpu/simd/Runs.h>
#include <ATen/native/cpu/simd/Simd.h>

#include <algorithm>
#include <cstring>

namespace at::native::cpu {
namespace {

constexpr size_t kMostOperands = 4;
constexpr int64_t kBufferedRun = 2048;  // Four such buffers of floats fit in the first cache.
constexpr int64_t kShortRow = 16;      // Below this, a call for each row costs more than gathering.
constexpr int64_t kRepeatedRow = 256;  // And below this, more than laying out one row many times.
constexpr int64_t kSquareSide = 64;
constexpr int64_t kStreamedRun = 256;  // Short, so that reading and writing go on together.

Conversion conversion_for(const impl::LoopPlan& plan, size_t k, const simd::RowKernel& kernel) {
  const impl::LoopOperand& operand = plan.operands[k];
  const ScalarType computed = k == 0 ? kernel.out : kernel.in[k - 1];
  const bool is_one_factor = kernel.scales && k == 2 && operand.dtype != plan.common_dtype &&
                             std::ranges::count(operand.strides, 0) == std::ssize(operand.strides);
  const bool is_exact =
      (operand.constant || is_one_factor) && kernel.takes_exact_numbers && isFloatingType(computed);
  const bool changes_kind =
      computed == kBool || isComplexType(computed) != isComplexType(plan.common_dtype);
  const bool is_direct = is_exact || changes_kind || kernel.is_conversion;
  return {operand.dtype, is_direct ? computed : plan.common_dtype, computed};
}

// Writing in place finds each line in the cache already.
bool result_outgrows_caches(const impl::LoopPlan& plan) {
  int64_t bytes = 0;
  for (const impl::LoopOperand& operand : plan.operands) {
    if (&operand != &plan.operands[0] && operand.data == plan.operands[0].data) return false;
    auto own = static_cast<int64_t>(elementSize(operand.dtype));
    for (size_t d = 0; d < plan.shape.size(); ++d) {
      if (operand.strides[d] != 0) own *= plan.shape[d];
    }
    bytes += own;
  }
  return simd::outgrows_caches(bytes);
}

// Whether one call should take many rows. In a long plane, a row that is broadcast down it, as a
// scale for each of a few channels is, is laid out once and serves tile after tile.
bool joins_rows(const impl::LoopPlan& plan) {
  const int64_t columns = plan.shape[0];
  if (columns < kShortRow) return true;
  if (columns >= kRepeatedRow || plan.shape.size() == 1 ||
      columns * plan.shape[1] < 4 * kBufferedRun)
    return false;
  return std::ranges::all_of(plan.operands, [&](const impl::LoopOperand& operand) {
    const auto bytes = static_cast<int64_t>(elementSize(operand.dtype));
    return operand.strides[1] == 0 ||
           (operand.strides[0] == bytes && operand.strides[1] == columns * bytes);
  });
}

class TiledLoop {
 public:
  // Without `writes`, it runs the kernel's check of its inputs, and not the kernel.
  TiledLoop(const impl::LoopPlan& plan, const simd::RowKernel& kernel, const Scalar* parameters,
            bool writes)
      : plan_(plan),
        function_(writes ? kernel.function : kernel.validate),
        parameters_(parameters),
        writes_(writes),
        grain_(internal::GRAIN_SIZE / (kernel.is_costly ? 8 : 1)),
        rows_(plan.shape.size() > 1 ? plan.shape[1] : 1) {
    const int64_t columns = plan.shape[0];
    one_call_ = joins_rows(plan);
    bool any_buffered = false;
    bool any_transposed = false;
    int64_t most_elements = kTileElements;
    int64_t buffered_run = kBufferedRun;
    for (size_t k = 0; k < plan.operands.size(); ++k) {
      const impl::LoopOperand& operand = plan.operands[k];
      Access& access = accesses_[k];
      access.conversion = conversion_for(plan, k, kernel);
      access.bytes = static_cast<int64_t>(elementSize(access.conversion.computed));
      access.row_stride = rows_ > 1 ? operand.strides[1] : 0;
      const auto bytes = static_cast<int64_t>(elementSize(operand.dtype));
      const bool as_is =
          k == 0 ? access.conversion.stores_as_is() : access.conversion.loads_as_is();
      const bool rows_join = rows_ == 1 || access.row_stride == columns * bytes;
      access.buffered =
          !as_is || operand.constant || operand.strides[0] != bytes || (one_call_ && !rows_join);
      if (std::max(bytes, access.bytes) > 8 || plan.common_dtype == kComplexDouble)
        most_elements = kTileElements / 2;
      if (std::max(bytes, access.bytes) > 4) buffered_run = kBufferedRun / 2;
      any_buffered |= access.buffered;
      any_transposed |=
          access.row_stride != 0 && std::abs(access.row_stride) < std::abs(operand.strides[0]);
    }

    // A copy that converts nothing goes straight from tensor to tensor.
    only_moves_ = kernel.is_conversion && kernel.out == kernel.in[0] &&
                  (plan.operands[1].constant || plan.operands[1].dtype == kernel.out);
    streams_ =
        writes && !accesses_[0].buffered && columns > kStreamedRun && result_outgrows_caches(plan);

    // Where an operand lies across the loop, a square tile uses the whole of each line it fetches.
    const bool fills = only_moves_ && !streams_ && plan.operands[1].strides[0] == 0;
    const int64_t elements = any_transposed           ? most_elements
                             : any_buffered && !fills ? buffered_run
                                                      : grain_ / 2;
    tile_columns_ =
        std::min(columns, any_transposed ? std::max(kSquareSide, elements / rows_) : elements);
    tile_rows_ = std::min(rows_, elements / tile_columns_);
  }

  void run() const {
    const int64_t planes = plan_.numel() / (plan_.shape[0] * rows_);
    const int64_t tiles = divup(plan_.shape[0], tile_columns_) * divup(rows_, tile_rows_) * planes;
    parallel_for(0, tiles, divup(grain_, tile_columns_ * tile_rows_),
                 [this](int64_t begin, int64_t end) { run_tiles(begin, end); });
  }

 private:
  struct Access {
    Conversion conversion;
    int64_t bytes;  // Of an element, as the row function sees it.
    int64_t row_stride;
    bool buffered;
  };

  // Computes a row a little at a time into `spare`, and sends each part on from there.
  void stream_row(char* out, const void** inputs, int64_t count, TileBuffer& spare) const {
    const auto stream = simd::run_kernels().stream;
    if (only_moves_)
      return stream(out, static_cast<const char*>(inputs[0]), count * accesses_[0].bytes);
    for (int64_t done = 0; done < count; done += kStreamedRun) {
      const int64_t run = std::min(kStreamedRun, count - done);
      function_(spare.bytes, inputs, run, parameters_);
      stream(out + done * accesses_[0].bytes, spare.bytes, run * accesses_[0].bytes);
      for (size_t k = 1; k < plan_.operands.size(); ++k) {
        inputs[k - 1] = static_cast<const char*>(inputs[k - 1]) + run * accesses_[k].bytes;
      }
    }
  }

  void run_tiles(int64_t begin, int64_t end) const {
    const size_t count = plan_.operands.size();
    TileBuffer buffers[kMostOperands];
    Tile tiles[kMostOperands] = {};
    for (size_t k = 1; k < count; ++k) {
      if (const auto& constant = plan_.operands[k].constant) {
        fill_buffer(buffers[k], only_moves_ && !streams_ ? 1 : tile_columns_ * tile_rows_,
                    *constant, accesses_[k].conversion);
      }
    }

    const int64_t across = divup(plan_.shape[0], tile_columns_);
    const int64_t down = divup(rows_, tile_rows_);
    int64_t column = begin % across * tile_columns_;
    int64_t row = begin / across % down * tile_rows_;
    int64_t plane = begin / across / down;
    for (int64_t index = begin; index < end; ++index) {
      const int64_t columns = std::min(tile_columns_, plan_.shape[0] - column);
      const int64_t rows = std::min(tile_rows_, rows_ - row);
      bool is_loaded[kMostOperands];
      for (size_t k = 0; k < count; ++k) {
        const impl::LoopOperand& operand = plan_.operands[k];
        char* data = operand.data + plan_.offset_of(operand, plane, 2) +
                     row * accesses_[k].row_stride + column * operand.strides[0];
        // A broadcast operand often shows the same tile again.
        is_loaded[k] = operand.constant || (data == tiles[k].data && columns == tiles[k].columns &&
                                            rows == tiles[k].rows);
        tiles[k] = {data, operand.strides[0], accesses_[k].row_stride, columns, rows};
      }
      run_tile(tiles, buffers, is_loaded);

      column += columns;
      if (column < plan_.shape[0]) continue;
      column = 0;
      row += rows;
      if (row < rows_) continue;
      row = 0;
      ++plane;
    }
    if (streams_) simd::run_kernels().end_streams();
  }

  void run_tile(const Tile* tiles, TileBuffer* buffers, const bool* is_loaded) const {
    const size_t count = plan_.operands.size();
    const Tile& out = tiles[0];
    if (only_moves_ && !streams_) {
      const Tile constant{buffers[1].bytes, 0, 0, out.columns, out.rows};
      return copy_tile(out, plan_.operands[1].constant ? constant : tiles[1], accesses_[0].bytes);
    }

    char* data[kMostOperands];
    int64_t steps[kMostOperands];
    for (size_t k = 0; k < count; ++k) {
      const Access& access = accesses_[k];
      if (k > 0 && access.buffered && !is_loaded[k])
        load_tile(buffers[k], tiles[k], access.conversion);
      data[k] = access.buffered ? buffers[k].bytes : tiles[k].data;
      steps[k] = access.buffered ? out.columns * access.bytes : access.row_stride;
    }

    const int64_t length = one_call_ ? out.rows * out.columns : out.columns;
    for (int64_t r = 0; r < (one_call_ ? 1 : out.rows); ++r) {
      const void* inputs[kMostOperands];
      for (size_t k = 1; k < count; ++k) inputs[k - 1] = data[k] + r * steps[k];
      if (streams_) {
        stream_row(data[0] + r * steps[0], inputs, length, buffers[0]);
      } else {
        function_(data[0] + r * steps[0], inputs, length, parameters_);
      }
    }
    if (writes_ && accesses_[0].buffered) store_tile(out, buffers[0], accesses_[0].conversion);
  }

  const impl::LoopPlan& plan_;
  simd::RowFunction function_;
  const Scalar* parameters_;
  bool writes_;
  int64_t grain_;
  int64_t rows_;
  Access accesses_[kMostOperands];
  bool one_call_;  // Whether a tile is contiguous in every operand or buffer.
  bool only_moves_;
  bool streams_;  // Whether results go to memory past the caches.
  int64_t tile_columns_;
  int64_t tile_rows_;
};

// A short path for one short run that needs no conversion: a single call of the row function.
bool run_directly(const impl::LoopPlan& plan, const simd::RowKernel& kernel,
                  const Scalar* parameters) {
  const int64_t count = plan.shape[0];
  if (plan.shape.size() > 1 || count > kBufferedRun || kernel.validate != nullptr) return false;
  TileBuffer buffers[kMostOperands - 1];
  const void* inputs[kMostOperands - 1];
  for (size_t k = 0; k < plan.operands.size(); ++k) {
    const impl::LoopOperand& operand = plan.operands[k];
    const Conversion conversion = conversion_for(plan, k, kernel);
    if (k > 0 && operand.constant) {
      fill_buffer(buffers[k - 1], count, *operand.constant, conversion);
      inputs[k - 1] = buffers[k - 1].bytes;
      continue;
    }
    const bool is_dense =
        count == 1 || operand.strides[0] == static_cast<int64_t>(elementSize(operand.dtype));
    if (!is_dense || !conversion.stores_as_is()) return false;
    if (k > 0) inputs[k - 1] = operand.data;
  }
  kernel.function(plan.operands[0].data, inputs, count, parameters);
  return true;
}

// Whether to spare the buffers that the plan would need, by a row function that has no use for
// them.
bool tries_as_stored(const impl::LoopPlan& plan) {
  const ScalarType dtype = plan.common_dtype;
  if (dtype != kFloat) return isReducedFloatingType(dtype) && !joins_rows(plan);
  const auto is_number = [](const impl::LoopOperand& operand) { return operand.strides[0] == 0; };
  return std::ranges::any_of(plan.operands, is_number) && !result_outgrows_caches(plan);
}

void run_rows(const impl::LoopPlan& plan, const simd::RowKernel& kernel, const Scalar* parameters,
              std::optional<Pointwise> functor = std::nullopt) {
  if (plan.numel() == 0 || run_directly(plan, kernel, parameters)) return;
  if (const auto row = functor ? simd::stored_row(*functor, plan.common_dtype) : nullptr;
      row != nullptr && tries_as_stored(plan)) {
    Conversion conversions[kMostOperands];
    for (size_t k = 0; k < plan.operands.size(); ++k)
      conversions[k] = conversion_for(plan, k, kernel);
    if (run_as_stored(plan, row, conversions, parameters)) return;
  }
  if (kernel.validate != nullptr) TiledLoop(plan, kernel, parameters, /*writes=*/false).run();
  TiledLoop(plan, kernel, parameters, /*writes=*/true).run();
}

template <size_t kBytes>
void move_row(void* out, const void* const* in, int64_t count, const Scalar* /*parameters*/) {
  std::memmove(out, in[0], static_cast<size_t>(count) * kBytes);
}

// A real number is the first half of a complex one whose other bits are zeros.
void add_zero_parts(void* out, const void* const* in, int64_t count, const Scalar* /*parameters*/) {
  simd::run_kernels().spread(static_cast<char*>(out), static_cast<const char*>(in[0]), count);
}

// Splitting the heads of attention exchanges two dimensions and leaves short rows whole. Either the
// reads or the writes must then jump between rows, and the processor can follow a few such streams
// but not many. So the shorter of the two dimensions goes inside.
bool gains_by_reading_in_order(const impl::LoopPlan& plan) {
  if (plan.shape.size() < 3 || plan.numel() < 8 * internal::GRAIN_SIZE) return false;
  const DimVector& from = plan.operands[1].strides;
  const int64_t row_bytes = plan.shape[0] * from[0];
  return from[0] == static_cast<int64_t>(elementSize(plan.operands[1].dtype)) && row_bytes >= 128 &&
         row_bytes <= 1024 && from[2] == row_bytes && plan.shape[2] >= 8 &&
         plan.shape[2] < std::min<int64_t>(plan.shape[1], 33);
}

// The tiles do any conversion of an extended dtype as they are loaded, which leaves only a move.
void copy_extended(const impl::LoopPlan& plan) {
  const ScalarType to = plan.operands[0].dtype;
  const impl::LoopOperand& source = plan.operands[1];
  if (to == kComplexFloat && !source.constant && isFloatingType(source.dtype))
    return run_rows(plan,
                    {.function = add_zero_parts, .out = to, .in = {kFloat}, .is_conversion = true},
                    nullptr);
  const auto move = c10::impl::visit_any_dtype(to, []<class T>() { return &move_row<sizeof(T)>; });
  run_rows(plan, {.function = move, .out = to, .in = {to}, .is_conversion = true}, nullptr);
}

}  // namespace

void pointwise_kernel(Pointwise functor, const impl::LoopPlan& plan,
                      const FunctorParameters& parameters) {
  if (isComplexType(plan.common_dtype))
    return run_rows(plan, simd::complex_row(functor, plan.common_dtype), parameters.data());
  // On truth values the logical functors give the same, and their results need no conversion.
  if (plan.common_dtype == kBool) {
    if (functor == Pointwise::BitwiseAnd) functor = Pointwise::LogicalAnd;
    if (functor == Pointwise::BitwiseOr) functor = Pointwise::LogicalOr;
    if (functor == Pointwise::BitwiseXor) functor = Pointwise::LogicalXor;
  }
  run_rows(plan, simd::pointwise_row(functor, simd::compute_dtype(plan.common_dtype)),
           parameters.data(), functor);
}

void copy_kernel(const impl::LoopPlan& plan) {
  if (gains_by_reading_in_order(plan)) {
    impl::LoopPlan turned = plan;
    std::swap(turned.shape[1], turned.shape[2]);
    for (impl::LoopOperand& operand : turned.operands)
      std::swap(operand.strides[1], operand.strides[2]);
    return copy_kernel(turned);
  }
  // A constant is converted once, as its buffer is filled.
  const ScalarType to = plan.operands[0].dtype;
  const ScalarType from = plan.operands[1].constant ? to : plan.operands[1].dtype;
  if (!c10::impl::is_basic(to) || !c10::impl::is_basic(from)) return copy_extended(plan);
  run_rows(plan,
           {.function = simd::converter(to, from), .out = to, .in = {from}, .is_conversion = true},
           nullptr);
}

}  // namespace at::native::cpu
