// Shares pooling and resampling among threads: forward by rows, and backward, where windows add
// into the same pixels, by whole images.
#include <ATen/Parallel.h>
#include <ATen/native/cpu/AnyMatrix.h>
#include <ATen/native/cpu/NetworkKernels.h>
#include <ATen/native/cpu/Scratch.h>
#include <ATen/native/cpu/simd/Blocks.h>
#include <ATen/native/cpu/simd/NetworkRows.h>

#include <limits>

namespace at::native::cpu {
namespace {

// The plain loop. The first of equals stays, and a NaN always wins.
template <class T>
void max_pool_plainly(const MaxPoolProblem& p) {
  using Value = std::conditional_t<NarrowFloat<T>, float, T>;
  using Limits = std::numeric_limits<Value>;
  const WindowAxis& rows = p.windows.rows;
  const WindowAxis& columns = p.windows.columns;
  const int64_t count = p.outer * p.windows.positions() * p.inner;
  parallel_for(0, count, grain_for(32 + p.windows.taps()), [&](int64_t begin, int64_t end) {
    for (int64_t at = begin; at < end; ++at) {
      const int64_t x = at / p.inner % columns.positions;
      const int64_t y = at / p.inner / columns.positions % rows.positions;
      const T* image = static_cast<const T*>(p.images) + at % p.inner +
                       at / p.inner / p.windows.positions() * p.windows.pixels() * p.inner;
      Value best = Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
      int64_t place = -1;
      const auto [down, across] = std::pair(rows.taps_inside(y), columns.taps_inside(x));
      for (int64_t i = down.begin; i < down.end; ++i) {
        for (int64_t j = across.begin; j < across.end; ++j) {
          const int64_t pixel = rows.coordinate(y, i) * columns.size + columns.coordinate(x, j);
          const auto candidate = static_cast<Value>(image[pixel * p.inner]);
          if (place >= 0 && candidate <= best) continue;
          if (place >= 0 && best != best && candidate == candidate) continue;  // NOLINT(misc-*)
          best = candidate;
          place = pixel;
        }
      }
      static_cast<T*>(p.maxima)[at] = static_cast<T>(best);
      p.indices[at] = place;
    }
  });
}

void max_pool_plainly(const MaxPoolProblem& p) {
  c10::impl::visit_dtype(p.dtype, [&]<class T>() {
    if constexpr (!std::is_same_v<T, bool>) max_pool_plainly<T>(p);
  });
}

// Copies a band of a few planes side by side, as `T`, and pools them all at once. It applies to
// reals, unless the rows of one window are too large to copy.
template <class T>
void max_pool(const MaxPoolProblem& p) {
  constexpr ScalarType kComputed = c10::impl::dtype_of<T>;
  constexpr int64_t kBandPixels = 512;
  constexpr int64_t kMostPixels = int64_t{1} << 17;
  const WindowAxis& rows = p.windows.rows;
  const WindowAxis& columns = p.windows.columns;
  const int64_t band =
      std::clamp<int64_t>(kBandPixels / (rows.stride * columns.size), 1, rows.positions);
  const int64_t lines =
      std::min(rows.size, rows.coordinate(band - 1, rows.taps - 1) + rows.padding + 1);
  if (lines * columns.size > kMostPixels || p.windows.pixels() > INT32_MAX)
    return max_pool_plainly(p);

  std::vector<Interval> column_taps(columns.positions);
  for (int64_t x = 0; x < columns.positions; ++x) column_taps[x] = columns.taps_inside(x);
  const int64_t lanes = simd::block_kernels<T>().lanes;
  const bool planes_last = p.inner > 1;
  const int64_t planes = planes_last ? p.inner : p.outer;
  const int64_t bundles = divup(planes, lanes);
  const int64_t bands = divup(rows.positions, band);
  const int64_t tasks = (planes_last ? p.outer : 1) * bands * bundles;

  parallel_for(0, tasks, grain_for(lines * columns.size * lanes), [&](int64_t begin, int64_t end) {
    const Scratch<T> pixels(lines * columns.size * lanes);
    const Scratch<T> maxima(band * columns.positions * lanes);
    const Scratch<int64_t> indices(band * columns.positions * lanes);
    std::fill_n(pixels.data(), lines * columns.size * lanes, T{0});
    for (int64_t task = begin; task < end; ++task) {
      // Tasks follow the order of memory.
      const int64_t plane = (planes_last ? task % bundles : task / bands) * lanes;
      const int64_t y = (planes_last ? task / bundles : task) % bands * band;
      const int64_t example = task / bands / bundles;
      const int64_t count = std::min(lanes, planes - plane);
      const auto part = [&](AnyArray array, int64_t size, int64_t first) {
        return planes_last
                   ? AnyMatrix{array + ((example * size + first) * planes + plane), planes, 1}
                   : AnyMatrix{array + (plane * size + first), 1, size};
      };
      const Interval some{y, std::min(rows.positions, y + band)};
      const int64_t top = std::clamp<int64_t>(rows.coordinate(y, 0), 0, rows.size);
      copy_converting({{pixels.data(), kComputed}, lanes, 1},
                      part({p.images, p.dtype}, p.windows.pixels(), top * columns.size),
                      std::min(lines, rows.size - top) * columns.size, count);
      simd::max_pool_lanes(kComputed, {p.windows, column_taps.data(), some, top, pixels.data(),
                                       maxima.data(), indices.data()});
      const Interval found{some.begin * columns.positions, some.end * columns.positions};
      copy_converting(part({p.maxima, p.dtype}, p.windows.positions(), found.begin),
                      {{maxima.data(), kComputed}, lanes, 1}, found.length(), count);
      copy_converting(part({p.indices, kLong}, p.windows.positions(), found.begin),
                      {{indices.data(), kLong}, lanes, 1}, found.length(), count);
    }
  });
}

// Windows that overlap may pick the same pixel, so a 16-bit image is summed in Float.
template <class T>
void route_gradients(const MaxPoolProblem& problem, int64_t begin, int64_t end) {
  const int64_t pixels = problem.windows.pixels();
  const int64_t positions = problem.windows.positions();
  const int64_t inner = problem.inner;
  using Sum = std::conditional_t<NarrowFloat<T>, float, T>;
  std::vector<Sum> sums(NarrowFloat<T> ? pixels * inner : 0);
  for (int64_t index = begin; index < end; ++index) {
    void* stored = static_cast<T*>(problem.images) + index * pixels * inner;
    Sum* image = NarrowFloat<T> ? sums.data() : static_cast<Sum*>(stored);
    const T* grad = static_cast<const T*>(problem.maxima) + index * positions * inner;
    const int64_t* winners = problem.indices + index * positions * inner;
    std::fill_n(image, pixels * inner, Sum{0});
    const auto route = [&](int64_t at, int64_t channel, int64_t channels) {
      const int64_t pixel = winners[at];
      if (pixel >= 0 && pixel < pixels) {
        image[pixel * channels + channel] += static_cast<Sum>(grad[at]);
      } else {
        TORCH_CHECK_INDEX(pixel == -1, "the index ", pixel, " is not one of the ", pixels,
                          " pixels of a plane");
      }
    };
    for (int64_t position = 0; inner == 1 && position < positions; ++position)
      route(position, 0, 1);
    for (int64_t position = 0; inner > 1 && position < positions; ++position) {
      for (int64_t channel = 0; channel < inner; ++channel)
        route(position * inner + channel, channel, inner);
    }
    if (NarrowFloat<T>) copy_converting({stored, problem.dtype}, {image, kFloat}, pixels * inner);
  }
}

// About how many steps one row of the result takes.
int64_t row_cost(const ResampleProblem& problem) {
  return (problem.rows[0].count * problem.width + 4 * std::ssize(problem.columns)) * problem.inner;
}

}  // namespace

void max_pool_kernel(const MaxPoolProblem& problem) {
  if (problem.outer * problem.inner == 0) return;
  if (!isFloatingType(problem.dtype)) return max_pool_plainly(problem);
  (problem.dtype == kDouble ? max_pool<double> : max_pool<float>)(problem);
}

void max_pool_backward_kernel(const MaxPoolProblem& problem) {
  const auto route = problem.dtype == kFloat    ? route_gradients<float>
                     : problem.dtype == kDouble ? route_gradients<double>
                     : problem.dtype == kHalf   ? route_gradients<Half>
                                                : route_gradients<BFloat16>;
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
