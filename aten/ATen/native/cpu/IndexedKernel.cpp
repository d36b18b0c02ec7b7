// Moves elements by offsets. See Note [Indices become offsets].
#include <ATen/Parallel.h>
#include <ATen/native/cpu/Kernels.h>
#include <ATen/native/cpu/simd/Runs.h>

#include <cmath>
#include <cstring>

namespace at::native::cpu {
namespace {

// A row's pointers and strides, held by value so that no store can be thought to change them.
struct Row {
  Row(char** data, const int64_t* strides)
      : to(data[0]),
        from(data[1]),
        offsets(data[2]),
        to_step(strides[0]),
        from_step(strides[1]),
        offset_step(strides[2]) {}

  int64_t offset(int64_t i) const {
    return *reinterpret_cast<const int64_t*>(offsets + i * offset_step);
  }
  // One offset for a whole contiguous row is the case of an embedding.
  bool is_whole(int64_t bytes) const {
    return offset_step == 0 && to_step == bytes && from_step == bytes;
  }

  char* to;
  const char* from;
  const char* offsets;
  int64_t to_step;
  int64_t from_step;
  int64_t offset_step;
};

template <size_t kBytes, bool kMovesSource>
void copy_row(char** data, const int64_t* strides, int64_t count) {
  const Row row(data, strides);
  if (row.is_whole(kBytes)) {
    return simd::run_kernels().copy(row.to + (kMovesSource ? 0 : row.offset(0)),
                                    row.from + (kMovesSource ? row.offset(0) : 0), count * kBytes);
  }
  if (!kMovesSource && row.offset_step == 0 && row.from_step == 0 && row.to_step == kBytes) {
    return simd::run_kernels().fill(row.to + row.offset(0), row.from, kBytes, count * kBytes);
  }
  for (int64_t i = 0; i < count; ++i) {
    std::memmove(row.to + i * row.to_step + (kMovesSource ? 0 : row.offset(i)),
                 row.from + i * row.from_step + (kMovesSource ? row.offset(i) : 0), kBytes);
  }
}

template <class T>
void accumulate_row(char** data, const int64_t* strides, int64_t count) {
  const Row row(data, strides);
  if (row.is_whole(sizeof(T))) {
    T* to = reinterpret_cast<T*>(row.to + row.offset(0));
    const T* from = reinterpret_cast<const T*>(row.from);
    for (int64_t i = 0; i < count; ++i) to[i] = static_cast<T>(to[i] + from[i]);
    return;
  }
  for (int64_t i = 0; i < count; ++i) {
    T& to = *reinterpret_cast<T*>(row.to + i * row.to_step + row.offset(i));
    to = static_cast<T>(to + *reinterpret_cast<const T*>(row.from + i * row.from_step));
  }
}

template <class T>
void multiply_row(char** data, const int64_t* strides, int64_t count) {
  const Row row(data, strides);
  for (int64_t i = 0; i < count; ++i) {
    T& to = *reinterpret_cast<T*>(row.to + i * row.to_step + row.offset(i));
    to = convert<T>(to * *reinterpret_cast<const T*>(row.from + i * row.from_step));
  }
}

// A NaN wins, and then stays.
template <class T, bool kLargest>
void extreme_row(char** data, const int64_t* strides, int64_t count) {
  const Row row(data, strides);
  for (int64_t i = 0; i < count; ++i) {
    T& to = *reinterpret_cast<T*>(row.to + i * row.to_step + row.offset(i));
    const T from = *reinterpret_cast<const T*>(row.from + i * row.from_step);
    if ((kLargest ? from > to : from < to) || std::isnan(from)) to = from;
  }
}

// The rows of the first two dimensions of a plan, each of which has one offset.
struct WholeRows {
  WholeRows(const impl::LoopPlan& plan, int64_t plane) {
    for (size_t k = 0; k < 3; ++k) {
      data[k] = plan.operands[k].data + plan.offset_of(plan.operands[k], plane, 2);
      steps[k] = plan.operands[k].strides[1];
    }
  }

  char* to(int64_t row) const { return data[0] + row * steps[0]; }
  const char* from(int64_t row) const {
    return data[1] + row * steps[1] + *reinterpret_cast<const int64_t*>(data[2] + row * steps[2]);
  }
  // Whether the first `count` are read from further apart than the caches reach.
  bool are_scattered(int64_t count) const {
    constexpr int64_t kCachedSpread = int64_t{8} << 20;
    for (int64_t row = 1; row < count && steps[1] == 0; ++row) {
      if (std::abs(from(row) - from(0)) > kCachedSpread) return true;
    }
    return false;
  }

  char* data[3];
  int64_t steps[3];
};

// Reads whole rows where the caches are no help, and returns whether that applies. A result that is
// too large for them is written past them. Otherwise the rows lie scattered, as a shuffled batch's
// do: the processor cannot guess where the next one is, so it is told while this one is copied.
bool read_uncached_rows(const impl::LoopPlan& plan) {
  constexpr int64_t kLine = 64, kMostAhead = 4096;
  const auto& operands = plan.operands;
  const auto step = static_cast<int64_t>(elementSize(operands[0].dtype));
  const int64_t bytes = plan.shape[0] * step;
  if (plan.shape.size() < 2 || bytes < 2 * kLine || operands[0].strides[0] != step ||
      operands[1].strides[0] != step || operands[2].strides[0] != 0) {
    return false;
  }
  const int64_t height = plan.shape[1];
  const bool streams = bytes >= 8 * kLine && simd::outgrows_caches(2 * plan.numel() * step);
  if (!streams && !(plan.shape.size() == 2 && WholeRows(plan, 0).are_scattered(height)))
    return false;
  const int64_t count = plan.numel() / plan.shape[0];
  if (count < get_num_threads()) return false;  // The plain loop can share a row among threads.

  const simd::RunKernels& runs = simd::run_kernels();
  const int64_t grain = std::max<int64_t>(1, internal::GRAIN_SIZE / plan.shape[0]);
  parallel_for(0, count, grain, [&](int64_t begin, int64_t end) {
    for (int64_t plane = begin / height; plane * height < end; ++plane) {
      const WholeRows rows(plan, plane);
      const int64_t last = std::min(height, end - plane * height) - 1;
      for (int64_t row = std::max<int64_t>(0, begin - plane * height); row <= last; ++row) {
        if (streams) {
          runs.stream(rows.to(row), rows.from(row), bytes);
          continue;
        }
        const char* next = rows.from(std::min(row + 1, last));
        for (int64_t ahead = 0; ahead < std::min(bytes, kMostAhead); ahead += kLine)
          __builtin_prefetch(next + ahead, /*for writing=*/0, /*into the second level=*/2);
        std::memmove(rows.to(row), rows.from(row), bytes);
      }
    }
    if (streams) runs.end_streams();
  });
  return true;
}

[[noreturn]] void fail_index(int64_t index, const IndexedDim& target) {
  const std::string message = str("the index ", index, " is out of range for dimension ",
                                  target.dim, ", whose size is ", target.size);
  TORCH_CHECK_INDEX(!target.raises_index_error, message);
  AT_ERROR(message);
}

}  // namespace

void add_offsets_kernel(const impl::LoopPlan& plan, IndexedDim target) {
  const int64_t lowest = target.allows_negative ? -target.size : 0;
  plan.parallel_for_each_row(
      internal::GRAIN_SIZE, [&](char** data, const int64_t* strides, int64_t count) {
        const IndexedDim own = target;
        const auto [offsets, offset_step] = std::pair(data[0], strides[0]);
        const auto [indices, index_step] = std::pair(data[1], strides[1]);
        for (int64_t i = 0, least = lowest; i < count; ++i) {
          const int64_t index = *reinterpret_cast<const int64_t*>(indices + i * index_step);
          if (index < least || index >= own.size) fail_index(index, target);
          *reinterpret_cast<int64_t*>(offsets + i * offset_step) +=
              (index < 0 ? index + own.size : index) * own.byte_stride;
        }
      });
}

void indexed_kernel(Indexed access, const impl::LoopPlan& plan) {
  if (access == Indexed::Read && read_uncached_rows(plan)) return;
  const auto row = c10::impl::visit_dtype(plan.operands[0].dtype, [&]<class T>() {
    if (access == Indexed::Accumulate) return &accumulate_row<T>;
    if (access == Indexed::Multiply) return &multiply_row<T>;
    if constexpr (std::is_floating_point_v<T> || std::is_same_v<T, int64_t>) {
      if (access == Indexed::Maximum) return &extreme_row<T, true>;
      if (access == Indexed::Minimum) return &extreme_row<T, false>;
    }
    return access == Indexed::Read ? &copy_row<sizeof(T), true> : &copy_row<sizeof(T), false>;
  });
  if (access == Indexed::Read) return plan.parallel_for_each_row(internal::GRAIN_SIZE, row);

  // Two writes may be to one place, unless they differ along a dimension that no index decides. So
  // threads can part along the outermost such dimension.
  size_t free = plan.shape.size() - 1;
  while (free > 0 && plan.operands[0].strides[free] == 0) --free;
  const int64_t count = plan.numel();
  if (count <= internal::GRAIN_SIZE || plan.operands[0].strides[free] == 0 || free == 0) {
    return plan.parallel_for_each_row(count, row);
  }
  const int64_t grain = 1 + internal::GRAIN_SIZE / (count / plan.shape[free]);
  parallel_for(0, plan.shape[free], grain, [&](int64_t begin, int64_t end) {
    impl::LoopPlan part = plan;
    part.shape[free] = end - begin;
    for (impl::LoopOperand& operand : part.operands) operand.data += begin * operand.strides[free];
    part.for_each_row(0, part.numel(), row);
  });
}

void nonzero_kernel(int64_t* coordinates, int64_t count, const bool* mask, const DimVector& sizes) {
  const size_t last = sizes.size() - 1;
  DimVector position(sizes.size());
  for (; position[0] < sizes[0]; mask += sizes[last]) {
    for (position[last] = 0; position[last] < sizes[last]; ++position[last]) {
      if (!mask[position[last]]) continue;
      for (int64_t d = 0; d < std::ssize(position); ++d) coordinates[d * count] = position[d];
      ++coordinates;
    }
    for (size_t d = last; d > 0 && position[d] == sizes[d]; --d) {
      position[d] = 0;
      ++position[d - 1];
    }
  }
}

}  // namespace at::native::cpu
