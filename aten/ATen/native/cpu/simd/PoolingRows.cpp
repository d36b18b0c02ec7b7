// Max pooling and resampling, as plain loops that the compiler vectorises for each target.
#include <ATen/native/cpu/simd/NetworkRows.h>

#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ATen/native/cpu/simd/PoolingRows.cpp"
#include <hwy/foreach_target.h>  // It includes this file again for each target.
// After foreach_target.h, as everything that is compiled for each target must be.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace at::native::simd::HWY_NAMESPACE {
namespace {

// Lets each of `count` candidates, `step` apart, replace its own maximum. The first of equals
// stays, and a NaN always wins.
template <class T>
HWY_INLINE void challenge(T* HWY_RESTRICT maxima, int64_t* HWY_RESTRICT indices,
                          const T* candidates, int64_t step, int64_t count, int64_t pixel,
                          int64_t pixel_step) {
  for (int64_t i = 0; i < count; ++i) {
    const T candidate = candidates[i * step];
    const bool is_nan = candidate != candidate;  // NOLINT(misc-redundant-expression)
    // Who wins cannot be predicted, so a mask takes the place of a branch.
    const int64_t wins = -(int64_t{candidate > maxima[i]} | int64_t{is_nan});
    indices[i] ^= (indices[i] ^ (pixel + i * pixel_step)) & wins;
    const T larger = candidate > maxima[i] ? candidate : maxima[i];
    maxima[i] = is_nan ? candidate : larger;
  }
}

template <class T>
void max_pool(const MaxPoolProblem& problem, int64_t begin, int64_t end) {
  using Limits = std::numeric_limits<T>;
  const auto [rows, columns] = problem.windows;
  const int64_t inner = problem.inner;
  const int64_t length = columns.positions * inner;

  // A window that holds nothing above the lowest value reports its first pixel.
  std::vector<Interval> column_taps(columns.positions);
  for (int64_t x = 0; x < columns.positions; ++x) column_taps[x] = columns.taps_inside(x);
  const Interval used_taps{column_taps.back().begin, column_taps.front().end};
  std::vector<Interval> reach(used_taps.end > used_taps.begin ? used_taps.length() : 0);
  for (int64_t tap = used_taps.begin; tap < used_taps.end; ++tap) {
    reach[tap - used_taps.begin] = columns.positions_inside(tap);
  }

  for (int64_t row = begin; row < end; ++row) {
    const int64_t y = row % rows.positions;
    const T* image = static_cast<const T*>(problem.images) +
                     row / rows.positions * problem.windows.pixels() * inner;
    T* maxima = static_cast<T*>(problem.maxima) + row * length;
    int64_t* indices = problem.indices + row * length;
    const Interval row_taps = rows.taps_inside(y);

    std::fill_n(maxima, length, Limits::has_infinity ? -Limits::infinity() : Limits::lowest());
    const int64_t first_line = rows.coordinate(y, row_taps.begin);
    for (int64_t x = 0; x < columns.positions; ++x) {
      const bool sees_image = row_taps.length() > 0 && column_taps[x].length() > 0;
      const int64_t first =
          sees_image ? first_line * columns.size + columns.coordinate(x, column_taps[x].begin) : -1;
      if (inner == 1) {
        indices[x] = first;
      } else {
        std::fill_n(indices + x * inner, inner, first);
      }
    }

    for (int64_t row_tap = row_taps.begin; row_tap < row_taps.end; ++row_tap) {
      const int64_t line = rows.coordinate(y, row_tap) * columns.size;
      for (int64_t tap = used_taps.begin; tap < used_taps.end; ++tap) {
        const auto [first, last] = reach[tap - used_taps.begin];
        if (first == last) continue;
        const int64_t pixel = line + columns.coordinate(first, tap);
        // Vectors run along the channels if those are innermost, and otherwise along the row,
        // which takes a stride that the compiler knows.
        if (inner > 1) {
          for (int64_t x = first, at = pixel; x < last; ++x, at += columns.stride) {
            challenge(maxima + x * inner, indices + x * inner, image + at * inner, 1, inner, at, 0);
          }
        } else if (columns.stride == 2) {
          challenge(maxima + first, indices + first, image + pixel, 2, last - first, pixel, 2);
        } else {
          challenge(maxima + first, indices + first, image + pixel, columns.stride, last - first,
                    pixel, columns.stride);
        }
      }
    }
  }
}

template <class T>
HWY_NOINLINE void add_scaled(T* HWY_RESTRICT out, const T* in, double weight, int64_t count) {
  for (int64_t i = 0; i < count; ++i) out[i] += static_cast<T>(weight) * in[i];
}

// The weighted sum of some of the runs of `length` elements in `runs`, not yet divided.
template <class T>
HWY_NOINLINE void blend_runs(T* HWY_RESTRICT out, const T* runs, const Blend& blend,
                             int64_t length) {
  const T* in = runs + blend.first * length;
  const auto weight = static_cast<T>(blend.first_weight);
  for (int64_t i = 0; i < length; ++i) out[i] = weight * in[i];
  for (int64_t k = 1; k < blend.count; ++k) {
    add_scaled(out, in + k * length, blend.later_weight, length);
  }
}

// The same for runs of one element, and divided.
template <class T>
HWY_INLINE T blend_elements(const T* line, const Blend& blend, double divisor) {
  using Sum = std::conditional_t<std::is_integral_v<T>, T, double>;
  const T* in = line + blend.first;
  Sum sum = static_cast<Sum>(blend.first_weight) * in[0];
  for (int64_t k = 1; k < blend.count; ++k) sum += static_cast<Sum>(blend.later_weight) * in[k];
  if (divisor == -1) return static_cast<T>(-sum);  // Dividing the lowest integer by it would trap.
  return static_cast<T>(divisor == 1 ? sum : sum / static_cast<Sum>(divisor));
}

template <class T>
void resample(const ResampleProblem& problem, int64_t begin, int64_t end) {
  const int64_t inner = problem.inner;
  const int64_t line_length = problem.width * inner;
  const auto rows = std::ssize(problem.rows);
  const auto columns = std::ssize(problem.columns);
  const bool copies_columns = std::ranges::all_of(problem.columns, &Blend::is_copy);
  std::vector<T> blended(line_length);

  for (int64_t index = begin; index < end; ++index) {
    const Blend& row = problem.rows[index % rows];
    const T* image =
        static_cast<const T*>(problem.source) + index / rows * problem.height * line_length;
    T* out = static_cast<T*>(problem.result) + index * columns * inner;

    // Blend whole rows into one line, and then blend along that line.
    if (!row.is_copy()) blend_runs(blended.data(), image, row, line_length);
    const T* line = row.is_copy() ? image + row.first * line_length : blended.data();
    if (inner == 1 && copies_columns && row.divisor == 1) {
      for (const Blend& column : problem.columns) *out++ = line[column.first];
      continue;
    }
    for (const Blend& column : problem.columns) {
      const double divisor = row.divisor * column.divisor;
      if (inner == 1) {
        *out = blend_elements(line, column, divisor);
      } else {
        blend_runs(out, line, column, inner);
        if (divisor == -1) {
          for (int64_t i = 0; i < inner; ++i) out[i] = -out[i];
        } else if (divisor != 1) {
          for (int64_t i = 0; i < inner; ++i) out[i] /= static_cast<T>(divisor);
        }
      }
      out += inner;
    }
  }
}

// The steps of resample() in reverse, each spreading what it gathered.
template <class T>
void resample_backward(const ResampleProblem& problem, int64_t begin, int64_t end) {
  const int64_t inner = problem.inner;
  const int64_t line_length = problem.width * inner;
  const T* grad = static_cast<const T*>(problem.result) +
                  begin * std::ssize(problem.rows) * std::ssize(problem.columns) * inner;
  std::vector<T> line(line_length);

  for (int64_t index = begin; index < end; ++index) {
    T* image = static_cast<T*>(problem.source) + index * problem.height * line_length;
    std::fill_n(image, problem.height * line_length, T{0});
    for (const Blend& row : problem.rows) {
      std::ranges::fill(line, T{0});
      for (const Blend& column : problem.columns) {
        const double share = 1 / column.divisor;
        for (int64_t k = 0; k < column.count; ++k) {
          if (inner == 1) {
            line[column.first + k] += static_cast<T>(column.weight(k) * share) * *grad;
          } else {
            add_scaled(&line[(column.first + k) * inner], grad, column.weight(k) * share, inner);
          }
        }
        grad += inner;
      }
      for (int64_t k = 0; k < row.count; ++k) {
        add_scaled(image + (row.first + k) * line_length, line.data(), row.weight(k) / row.divisor,
                   line_length);
      }
    }
  }
}

}  // namespace

void run_max_pool(const MaxPoolProblem& problem, int64_t begin, int64_t end) {
  if (problem.dtype == kFloat) return max_pool<float>(problem, begin, end);
  (problem.dtype == kDouble ? max_pool<double> : max_pool<int64_t>)(problem, begin, end);
}

void run_resample(const ResampleProblem& problem, int64_t begin, int64_t end) {
  if (problem.dtype == kFloat) return resample<float>(problem, begin, end);
  (problem.dtype == kDouble ? resample<double> : resample<int64_t>)(problem, begin, end);
}

void run_resample_backward(const ResampleProblem& problem, int64_t begin, int64_t end) {
  if (problem.dtype == kFloat) return resample_backward<float>(problem, begin, end);
  resample_backward<double>(problem, begin, end);
}

}  // namespace at::native::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace at::native::simd {

HWY_EXPORT(run_max_pool);
HWY_EXPORT(run_resample);
HWY_EXPORT(run_resample_backward);

void max_pool_rows(const MaxPoolProblem& problem, int64_t begin, int64_t end) {
  HWY_DYNAMIC_DISPATCH(run_max_pool)(problem, begin, end);
}

void resample_rows(const ResampleProblem& problem, int64_t begin, int64_t end) {
  HWY_DYNAMIC_DISPATCH(run_resample)(problem, begin, end);
}

void resample_backward_images(const ResampleProblem& problem, int64_t begin, int64_t end) {
  HWY_DYNAMIC_DISPATCH(run_resample_backward)(problem, begin, end);
}

}  // namespace at::native::simd
#endif
