// Shares the copies of a `cat` or a `stack` among threads.
#include <ATen/Parallel.h>
#include <ATen/native/cpu/Kernels.h>

namespace at::native::cpu {
namespace {

using Plans = std::vector<impl::LoopPlan>;

int64_t outer_stride(const impl::LoopPlan& plan) { return plan.operands[0].strides.back(); }

// Whether each copy writes a part of every row of the result.
bool share_rows(const Plans& plans) {
  return std::ranges::all_of(plans, [&](const impl::LoopPlan& plan) {
    const int64_t distance = std::abs(plan.operands[0].data - plans[0].operands[0].data);
    return plan.shape.back() == plans[0].shape.back() &&
           outer_stride(plan) == outer_stride(plans[0]) && distance < outer_stride(plan);
  });
}

// One copy after another would walk through the whole result each time. So all of them write a
// band of rows while it is in the cache.
void join_by_bands(const Plans& plans, int64_t band) {
  const int64_t rows = plans[0].shape.back();
  parallel_for(0, divup(rows, band), 1, [&](int64_t begin, int64_t end) {
    for (int64_t first = begin * band; first < end * band; first += band) {
      for (impl::LoopPlan part : plans) {
        part.shape.back() = std::min(band, rows - first);
        for (impl::LoopOperand& operand : part.operands)
          operand.data += first * operand.strides.back();
        copy_kernel(part);
      }
    }
  });
}

}  // namespace

void join_kernel(const Plans& plans) {
  constexpr int64_t kBandBytes = int64_t{128} << 10;
  constexpr int64_t kLongestRow = 2048;
  if (share_rows(plans) && outer_stride(plans[0]) <= kLongestRow)
    return join_by_bands(plans, kBandBytes / outer_stride(plans[0]));

  // A large copy has the threads to itself. Of the others, each thread takes an equal number.
  const auto largest = internal::GRAIN_SIZE * (std::ssize(plans) >= 8 * get_num_threads() ? 4 : 1);
  std::vector<const impl::LoopPlan*> small;
  int64_t elements = 0;
  for (const impl::LoopPlan& plan : plans) {
    if (plan.numel() > largest) {
      copy_kernel(plan);
    } else {
      small.push_back(&plan);
      elements += plan.numel();
    }
  }
  const int64_t count = std::ssize(small);
  parallel_for(0, count, divup(count, 1 + elements / internal::GRAIN_SIZE),
               [&](int64_t begin, int64_t end) {
                 for (int64_t i = begin; i < end; ++i) copy_kernel(*small[i]);
               });
}

}  // namespace at::native::cpu
