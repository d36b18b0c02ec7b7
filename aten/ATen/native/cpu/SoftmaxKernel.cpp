// Shares a softmax among threads. The loops are in simd/SoftmaxRows.cpp and simd/SoftmaxBands.cpp.
//
// In PyTorch: ATen/native/cpu/SoftMaxKernel.cpp.
#include <ATen/Parallel.h>
#include <ATen/native/cpu/Kernels.h>
#include <ATen/native/cpu/simd/Softmaxes.h>

namespace at::native::cpu {
namespace {

// An exponential is about eight cheap steps.
int64_t grain_of(int64_t elements) { return 1 + internal::GRAIN_SIZE / 8 / elements; }

// As wide as may be, so long as each thread gets a band and no two share a cache line.
int64_t band_width(const SoftmaxProblem& problem) {
  constexpr int64_t kLine = 32;
  const int64_t share = divup(problem.inner, divup(get_num_threads(), problem.outer));
  return std::min({divup(share, kLine) * kLine, problem.inner, simd::kWidestBand});
}

}  // namespace

void softmax_kernel(const SoftmaxProblem& problem) {
  // Along the last dimension, a vector holds neighbouring terms of one softmax.
  if (problem.inner == 1) {
    return parallel_for(
        0, problem.outer, grain_of(problem.length),
        [&](int64_t begin, int64_t end) { simd::softmax_rows(problem, begin, end); });
  }
  // Along any other, it holds one term of each of several.
  const int64_t width = band_width(problem);
  parallel_for(
      0, problem.outer * divup(problem.inner, width), grain_of(problem.length * width),
      [&](int64_t begin, int64_t end) { simd::softmax_bands(problem, width, begin, end); });
}

}  // namespace at::native::cpu
