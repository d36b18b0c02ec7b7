// Writes or combines values into the elements that indices pick.
//
// Updates may meet in one element. So threads divide the destinations among them, and not the
// updates. Each element then takes its updates in order, with no atomics, and the result does not
// depend on the number of threads.
#include <ATen/Parallel.h>
#include <ATen/native/cpu/ScatterKernel.h>
#include <ATen/native/cpu/Tile.h>
#include <ATen/native/cpu/simd/Runs.h>
#include <ATen/native/cpu/simd/Simd.h>

namespace at::native::cpu {
namespace {

template <class T, Indexed kAccess>
void combine_elements(Triple<char*> at, const Triple<int64_t> steps, int64_t count,
                      const Picker picker, const IndexedOptions& options) {
  using Wide = functors::Combined<T>;
  [[maybe_unused]] const Wide alpha = kAccess == Indexed::Accumulate ? options.alpha_for<T>() : 1;
#pragma GCC unroll 2
  for (; count > 0; --count, at = advanced(at, steps, 1)) {
    T* to = reinterpret_cast<T*>(at.to + picker.offset(at.index));
    if constexpr (kAccess == Indexed::Write) {
      std::memmove(to, at.from, sizeof(T));
    } else {
      // NOLINTNEXTLINE(bugprone-signed-char-misuse): an int8 is a number.
      const auto value = static_cast<Wide>(*reinterpret_cast<const T*>(at.from));
      *to = static_cast<T>(functors::combine(
          kAccess, static_cast<Wide>(*to), kAccess == Indexed::Accumulate ? alpha * value : value));
    }
  }
}

template <class T>
auto element_loop(Indexed access) {
  if constexpr (!NarrowFloat<T>) {
    if (access == Indexed::Accumulate) return &combine_elements<T, Indexed::Accumulate>;
    if (access == Indexed::Multiply) return &combine_elements<T, Indexed::Multiply>;
  }
  if (access == Indexed::Write) return &combine_elements<T, Indexed::Write>;
  return access == Indexed::Maximum ? &combine_elements<T, Indexed::Maximum>
                                    : &combine_elements<T, Indexed::Minimum>;
}

// The pointwise loop that combines whole rows in the same way, if there is one.
simd::RowFunction row_loop(Indexed access, ScalarType dtype) {
  if (access == Indexed::Write || simd::compute_dtype(dtype) != dtype) return nullptr;
  const Pointwise functor = access == Indexed::Accumulate ? Pointwise::Add
                            : access == Indexed::Multiply ? Pointwise::Mul
                            : access == Indexed::Maximum  ? Pointwise::Maximum
                                                          : Pointwise::Minimum;
  return simd::pointwise_row(functor, dtype).function;
}

// Says which thread a row of the destination belongs to. Each has one range of rows if it can: the
// loop that wrote them was cut the same way, so they are in its cache. But indices may crowd
// together, as the common words of a text do, and then rows are dealt out by a hash.
class Owners {
 public:
  Owners() = default;
  Owners(const impl::LoopPlan& plan, const Picker& picker, int64_t count) : count_(count) {
    const PickedDim& dim = picker.dims()[0];
    const int64_t rows = plan.numel() / plan.shape[0];
    if (picker.dims().size() > 1 || dim.size * dim.byte_stride <= 0) return;
    per_byte_ = static_cast<double>(count) / static_cast<double>(dim.size * dim.byte_stride);
    const int64_t samples = std::min(rows, 64 * count);
    std::vector<int64_t> shares(count);
    for (int64_t i = 0; i < samples; ++i)
      ++shares[of(nullptr, picker.offset(start_of(plan, i * (rows / samples), 1).index))];
    if (3 * std::ranges::max(shares) * count > 4 * samples) per_byte_ = 0;
  }

  // For the row that an index puts `offset` bytes past `origin`.
  int64_t of(const char* origin, int64_t offset) const {
    if (per_byte_ > 0)
      return std::min(count_ - 1, static_cast<int64_t>(static_cast<double>(offset) * per_byte_));
    const uint64_t hash = (reinterpret_cast<uintptr_t>(origin) + offset) * 0x9E3779B97F4A7C15;
    return static_cast<int64_t>(((hash >> 32) * count_) >> 32);
  }

 private:
  int64_t count_ = 1;
  double per_byte_ = 0;
};

class Scatter {
 public:
  Scatter(Indexed access, const impl::LoopPlan& plan, const Picker& picker, const Scalar& alpha)
      : access_(access),
        picker_(picker),
        options_{.alpha = alpha},
        conversion_{plan.operands[1].dtype, plan.operands[1].dtype, plan.operands[0].dtype},
        bytes_(static_cast<int64_t>(elementSize(conversion_.computed))),
        steps_(steps_along(plan, 0)),
        elements_(c10::impl::visit_dtype(conversion_.computed,
                                         [&]<class T>() { return element_loop<T>(access); })),
        row_(row_loop(access, conversion_.computed)) {}

  void run(const impl::LoopPlan& plan) const {
    if (updates_rows(plan) && plan.shape.size() > 1) return run_own_rows(plan, 0, Owners());
    const int64_t line_bytes = picker_.visited_line(plan, /*operand=*/0);
    plan.for_each_row(0, plan.numel(), [&](char** data, const int64_t*, int64_t count) {
      prefetch_row(data[0], line_bytes);
      combine_row({data[0], data[1], data[2]}, count);
    });
  }

  // Looks at every row of updates, and takes those whose destination belongs to `owner`.
  void run_own_rows(const impl::LoopPlan& plan, int64_t owner, const Owners owners) const {
    constexpr int64_t kBatch = 256;
    const Triple<int64_t> down = steps_along(plan, 1);
    const int64_t width = plan.shape[0];
    const int64_t height = plan.shape[1];
    const Picker picker = picker_;
    for (int64_t row = 0, rows = plan.numel() / width, count = 0; row < rows; row += count) {
      // Owners are too random for a branch. Every row is listed, and only its owner moves on.
      count = std::min(kBatch, height - row % height);
      const Triple<char*> first = start_of(plan, row, 1);
      const auto destination = [&](int64_t i) {
        return first.to + i * down.to + picker.offset(first.index + i * down.index);
      };
      int64_t own[kBatch];
      int64_t found = 0;
      for (int64_t i = 0; i < count; ++i) {
        const int64_t offset = picker.offset(first.index + i * down.index);
        own[found] = i;
        found += owners.of(first.to + i * down.to, offset) == owner ? 1 : 0;
      }
      for (int64_t i = 0; i < found; ++i) {
        if (i + 1 < found) prefetch_row(destination(own[i + 1]), std::min(width * bytes_, kAhead));
        combine_row(advanced(first, down, own[i]), width);
      }
    }
  }

 private:
  static constexpr int64_t kAhead = 1024;  // Further on, the processor sees the pattern itself.

  void combine_row(Triple<char*> at, int64_t count) const {
    if (conversion_.stored == conversion_.computed) return combine_run(at, steps_, count);
    constexpr int64_t kRun = 1024;
    TileBuffer buffer;
    for (; count > 0; count -= kRun, at = advanced(at, steps_, kRun)) {
      const int64_t run = std::min(kRun, count);
      load_tile(buffer, {at.from, steps_.from, 0, run, 1}, conversion_);
      combine_run({at.to, buffer.bytes, at.index}, {steps_.to, bytes_, steps_.index}, run);
    }
  }

  void combine_run(Triple<char*> at, Triple<int64_t> steps, int64_t count) const {
    // A short path for a contiguous row that has one index.
    if (steps.index == 0 && steps.to == bytes_ && count >= 8) {
      char* to = at.to + picker_.offset(at.index);
      const void* inputs[] = {to, at.from};
      if (row_ != nullptr && steps.from == bytes_) return row_(to, inputs, count, &options_.alpha);
      if (access_ == Indexed::Write && steps.from == bytes_)
        return simd::run_kernels().copy(to, at.from, count * bytes_);
      if (access_ == Indexed::Write && steps.from == 0)
        return simd::run_kernels().fill(to, at.from, bytes_, count * bytes_);
    }
    elements_(at, steps, count, picker_, options_);
  }

  Indexed access_;
  Picker picker_;
  IndexedOptions options_;
  Conversion conversion_;  // Of the values.
  int64_t bytes_;
  Triple<int64_t> steps_;
  decltype(element_loop<float>(Indexed::Write)) elements_;
  simd::RowFunction row_;
};

}  // namespace

void scatter(Indexed access, const impl::LoopPlan& plan, const Picker& picker,
             const Scalar& alpha) {
  const Scatter scatter(access, plan, picker, alpha);
  const int64_t count = plan.numel();
  const int64_t grain = internal::GRAIN_SIZE / (updates_rows(plan) ? 1 : 4);
  const int64_t threads = std::min<int64_t>(get_num_threads(), divup(count, grain));
  if (threads == 1) return scatter.run(plan);

  // Updates cannot meet if they differ along a dimension that no index decides. Find the outermost
  // such dimension that has a part for each thread, or else the one that has the most parts.
  constexpr int64_t kNarrowest = 16;  // Threads should not share the lines of the cache.
  size_t free = 0;
  int64_t parts = 1;
  for (size_t d = plan.shape.size(); d-- > 0 && parts < threads;) {
    const int64_t length = plan.shape[d] / (d == 0 ? kNarrowest : 1);
    if (plan.operands[0].strides[d] != 0 && length > parts)
      std::tie(free, parts) = std::pair(d, length);
  }

  // Cutting every row up would have each thread skip through all of memory, so rows are dealt out.
  if (updates_rows(plan) && plan.shape[0] >= kNarrowest && count / plan.shape[0] >= 8 * threads &&
      (free == 0 || parts < threads)) {
    const Owners owners(plan, picker, threads);
    return parallel_for(0, threads, 1, [&](int64_t begin, int64_t end) {
      for (int64_t owner = begin; owner < end; ++owner) scatter.run_own_rows(plan, owner, owners);
    });
  }
  parallel_for(0, parts, divup(parts, threads), [&](int64_t begin, int64_t end) {
    const int64_t first = plan.shape[free] * begin / parts;
    impl::LoopPlan part = plan;
    part.shape[free] = plan.shape[free] * end / parts - first;
    for (impl::LoopOperand& operand : part.operands) operand.data += first * operand.strides[free];
    scatter.run(part);
  });
}

}  // namespace at::native::cpu
