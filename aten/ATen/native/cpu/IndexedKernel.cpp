// Reads the elements that indices pick. See Note [Indices become offsets].
//
// Writes may meet in one element, and have a kernel of their own in ScatterKernel.cpp.
#include <ATen/Parallel.h>
#include <ATen/native/cpu/Kernels.h>
#include <ATen/native/cpu/ScatterKernel.h>
#include <ATen/native/cpu/simd/Runs.h>

#include <cstring>

namespace at::native::cpu {
namespace {

template <size_t kBytes>
void read_elements(Triple<char*> at, const Triple<int64_t> steps, int64_t count,
                   const Picker picker) {
#pragma GCC unroll 4
  for (; count > 0; --count, at = advanced(at, steps, 1))
    std::memmove(at.to, at.from + picker.offset(at.index), kBytes);
}

// Each row is contiguous and has one index, as in an embedding. A result that is too large for the
// caches is written past them. Otherwise the next row is fetched while this one is copied.
void read_whole_rows(const impl::LoopPlan& plan, const Picker picker, int64_t bytes) {
  constexpr int64_t kCachedBytes = int64_t{8} << 20;
  const simd::RunKernels& runs = simd::run_kernels();
  const Triple<int64_t> steps = steps_along(plan, 1);
  const int64_t height = plan.shape[1];
  const int64_t rows = plan.numel() / plan.shape[0];
  const bool streams = bytes >= 512 && simd::outgrows_caches(2 * rows * bytes);
  const bool prefetches =
      !streams && picker.dims()[0].size * picker.dims()[0].byte_stride > kCachedBytes;
  const auto copy = streams ? runs.stream : runs.copy;

  parallel_for(0, rows, 1 + internal::GRAIN_SIZE / plan.shape[0], [&](int64_t begin, int64_t end) {
    for (int64_t count = 0; begin < end; begin += count) {
      count = std::min(end - begin, height - begin % height);
      Triple<char*> at = start_of(plan, begin, 1);
      for (int64_t left = count; left > 0; --left, at = advanced(at, steps, 1)) {
        if (prefetches && left > 1)
          prefetch_row(at.from + steps.from + picker.offset(at.index + steps.index),
                       std::min<int64_t>(bytes, 4096));
        copy(at.to, at.from + picker.offset(at.index), bytes);
      }
    }
    if (streams) runs.end_streams();
  });
}

void read(const impl::LoopPlan& plan, const Picker& picker) {
  const ScalarType dtype = plan.operands[0].dtype;
  const auto bytes = static_cast<int64_t>(elementSize(dtype));
  const Triple<int64_t> steps = steps_along(plan, 0);
  const bool is_whole = steps.index == 0 && steps.to == bytes && steps.from == bytes;
  if (is_whole && plan.shape.size() > 1 && plan.shape[0] <= internal::GRAIN_SIZE)
    return read_whole_rows(plan, picker, plan.shape[0] * bytes);

  const int64_t line_bytes = picker.visited_line(plan, /*operand=*/1);
  const auto elements =
      c10::impl::visit_any_dtype(dtype, []<class T>() { return &read_elements<sizeof(T)>; });
  plan.parallel_for_each_row(internal::GRAIN_SIZE, [&](char** data, const int64_t*, int64_t count) {
    if (is_whole)
      return simd::run_kernels().copy(data[0], data[1] + picker.offset(data[2]), count * bytes);
    prefetch_row(data[1], line_bytes);
    elements({data[0], data[1], data[2]}, steps, count, picker);
  });
}

}  // namespace

void indexed_kernel(Indexed access, const impl::LoopPlan& plan, const std::vector<PickedDim>& dims,
                    const IndexedOptions& options) {
  if (plan.numel() == 0) return;
  const Picker picker(plan, dims);
  if (access == Indexed::Read) return read(plan, picker);

  // A bad index is found before anything is written.
  if (!options.is_fresh) picker.check_all(plan);
  const bool rounds = access == Indexed::Accumulate || access == Indexed::Multiply;
  if (access == Indexed::Mean || (rounds && isReducedFloatingType(plan.operands[0].dtype)))
    return scatter_rounding_once(access, plan, picker, options);
  scatter(access, plan, picker, options.alpha);
}

}  // namespace at::native::cpu
