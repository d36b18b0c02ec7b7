// Resampling, as plain loops that the compiler vectorises for each target.
#include <ATen/native/cpu/simd/NetworkRows.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ATen/native/cpu/simd/ResampleRows.cpp"
#include <hwy/foreach_target.h>  // It includes this file again for each target.
// After foreach_target.h, as everything that is compiled for each target must be.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace at::native::simd::HWY_NAMESPACE {
namespace {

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

// Where each element of a line comes from, if each is a plain copy of one. Otherwise nothing.
std::vector<int64_t> copied_columns(const ResampleProblem& problem) {
  std::vector<int64_t> sources;
  if (problem.inner == 1 && std::ranges::all_of(problem.columns, &Blend::is_copy)) {
    for (const Blend& column : problem.columns) sources.push_back(column.first);
  }
  return sources;
}

template <class T>
void resample(const ResampleProblem& problem, int64_t begin, int64_t end) {
  const int64_t inner = problem.inner;
  const int64_t line_length = problem.width * inner;
  const auto rows = std::ssize(problem.rows);
  const auto columns = std::ssize(problem.columns);
  const std::vector<int64_t> sources = copied_columns(problem);
  std::vector<T> blended(line_length);

  for (int64_t index = begin; index < end; ++index) {
    const Blend& row = problem.rows[index % rows];
    const T* image =
        static_cast<const T*>(problem.source) + index / rows * problem.height * line_length;
    T* out = static_cast<T*>(problem.result) + index * columns * inner;

    // Blend whole rows into one line, and then blend along that line.
    if (!row.is_copy()) blend_runs(blended.data(), image, row, line_length);
    const T* line = row.is_copy() ? image + row.first * line_length : blended.data();
    if (!sources.empty() && row.divisor == 1) {
      for (const int64_t column : sources) *out++ = line[column];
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
  const std::vector<int64_t> sources = copied_columns(problem);

  for (int64_t index = begin; index < end; ++index) {
    T* image = static_cast<T*>(problem.source) + index * problem.height * line_length;
    std::fill_n(image, problem.height * line_length, T{0});
    for (const Blend& row : problem.rows) {
      if (!sources.empty() && row.is_copy() && row.divisor == 1) {
        T* source_line = image + row.first * line_length;
        for (const int64_t column : sources) source_line[column] += *grad++;
        continue;
      }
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

HWY_EXPORT(run_resample);
HWY_EXPORT(run_resample_backward);

void resample_rows(const ResampleProblem& problem, int64_t begin, int64_t end) {
  HWY_DYNAMIC_DISPATCH(run_resample)(problem, begin, end);
}

void resample_backward_images(const ResampleProblem& problem, int64_t begin, int64_t end) {
  HWY_DYNAMIC_DISPATCH(run_resample_backward)(problem, begin, end);
}

}  // namespace at::native::simd
#endif
