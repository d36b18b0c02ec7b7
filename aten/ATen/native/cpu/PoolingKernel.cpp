// Shares pooling and resampling among threads: forward by rows, and backward, where windows add
// into the same pixels, by whole images.
#include <ATen/native/cpu/NetworkKernels.h>
#include <ATen/native/cpu/simd/NetworkRows.h>

namespace at::native::cpu {
namespace {

template <class T>
void route_gradients(const MaxPoolProblem& problem, int64_t begin, int64_t end) {
  const int64_t pixels = problem.windows.pixels();
  const int64_t positions = problem.windows.positions();
  const int64_t inner = problem.inner;
  for (int64_t index = begin; index < end; ++index) {
    T* image = static_cast<T*>(problem.images) + index * pixels * inner;
    const T* grad = static_cast<const T*>(problem.maxima) + index * positions * inner;
    const int64_t* winners = problem.indices + index * positions * inner;
    std::fill_n(image, pixels * inner, T{0});
    for (int64_t i = 0, channel = 0; i < positions * inner; ++i) {
      const int64_t pixel = winners[i];
      TORCH_CHECK_INDEX(pixel >= -1 && pixel < pixels, "the index ", pixel, " is not one of the ",
                        pixels, " pixels of a plane");
      if (pixel >= 0) image[pixel * inner + channel] += grad[i];
      channel = channel + 1 == inner ? 0 : channel + 1;
    }
  }
}

// About how many steps one row of the result takes.
int64_t row_cost(const ResampleProblem& problem) {
  return (problem.rows[0].count * problem.width + 4 * std::ssize(problem.columns)) * problem.inner;
}

}  // namespace

void max_pool_kernel(const MaxPoolProblem& problem) {
  const Windows& windows = problem.windows;
  parallel_for(0, problem.outer * windows.rows.positions,
               grain_for(windows.columns.positions * problem.inner * windows.taps()),
               [&](int64_t begin, int64_t end) { simd::max_pool_rows(problem, begin, end); });
}

void max_pool_backward_kernel(const MaxPoolProblem& problem) {
  const auto route = problem.dtype == kFloat ? route_gradients<float> : route_gradients<double>;
  parallel_for(0, problem.outer, grain_for(problem.windows.pixels() * problem.inner),
               [&](int64_t begin, int64_t end) { route(problem, begin, end); });
}

void resample_kernel(const ResampleProblem& problem) {
  parallel_for(0, problem.outer * std::ssize(problem.rows), grain_for(row_cost(problem)),
               [&](int64_t begin, int64_t end) { simd::resample_rows(problem, begin, end); });
}

void resample_backward_kernel(const ResampleProblem& problem) {
  parallel_for(
      0, problem.outer, grain_for(row_cost(problem) * std::ssize(problem.rows)),
      [&](int64_t begin, int64_t end) { simd::resample_backward_images(problem, begin, end); });
}

}  // namespace at::native::cpu
