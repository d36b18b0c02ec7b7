// Resampling, as plain loops that the compiler vectorises for each target.
//
// They compute in Float, Double or Long. Another dtype is converted one line at a time.
#include <ATen/native/cpu/AnyMatrix.h>
#include <ATen/native/cpu/simd/NetworkRows.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ATen/native/cpu/simd/ResampleRows.cpp"
#include <hwy/foreach_target.h>  // It includes this file again for each target.
// After foreach_target.h, as everything that is compiled for each target must be.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace at::native::simd::HWY_NAMESPACE {
namespace {

using cpu::AnyArray;

template <class T>
HWY_NOINLINE void add_scaled(T* HWY_RESTRICT out, const T* in, double weight, int64_t count) {
  for (int64_t i = 0; i < count; ++i) out[i] += static_cast<T>(weight) * in[i];
}

// The weighted sum of some runs of `length` elements, not yet divided. `run_at(i)` gives run i.
template <class T, class RunAt>
HWY_NOINLINE void blend_runs(T* HWY_RESTRICT out, const Blend& blend, int64_t length,
                             RunAt run_at) {
  const T* in = run_at(blend.first);
  const auto weight = static_cast<T>(blend.weights[0]);
  for (int64_t i = 0; i < length; ++i) out[i] = weight * in[i];
  for (int64_t k = 1; k < blend.count; ++k) {
    add_scaled(out, run_at(blend.first + k), blend.weight(k), length);
  }
}

// An array as lines of `T`. Where it has another dtype, one line at a time stands in a buffer.
template <class T>
class Lines {
 public:
  Lines(AnyArray array, int64_t length)
      : array_(array), length_(length), buffer_(array.dtype == kComputed ? 0 : length) {}

  // Where to write a line, before store().
  T* place_of(int64_t line) {
    return buffer_.empty() ? static_cast<T*>(array_.data) + line * length_ : buffer_.data();
  }

  void store(int64_t line) {
    if (buffer_.empty()) return;
    if (array_.dtype == kByte) {
      for (T& value : buffer_) value = std::clamp<T>(value + static_cast<T>(0.5), 0, 255);
    }
    cpu::copy_converting(array_ + line * length_, {buffer_.data(), kComputed}, length_);
  }

  // It is good until the next call.
  const T* load(int64_t line) {
    if (!buffer_.empty()) {
      cpu::copy_converting({buffer_.data(), kComputed}, array_ + line * length_, length_);
    }
    return place_of(line);
  }

 private:
  static constexpr ScalarType kComputed = c10::impl::dtype_of<T>;

  AnyArray array_;
  int64_t length_;
  std::vector<T> buffer_;
};

// Calls `visit(k, weight)` for each neighbour but the first. Most blends are short, so the start of
// the loop is written out.
template <class Visit>
HWY_INLINE void for_later_neighbours(const Blend& blend, Visit visit) {
  if (blend.count < 2) return;
  visit(1, blend.weights[1]);
  if (blend.count < 3) return;
  visit(2, blend.weights[2]);
  const double rest = blend.weights[3];
  for (int64_t k = 3; k < blend.count; ++k) visit(k, rest);
}

// The same as blend_runs() for runs of one element, and divided.
template <class T>
HWY_INLINE T blend_elements(const T* line, const Blend& blend, double divisor) {
  using Sum = std::conditional_t<std::is_integral_v<T>, T, double>;
  const T* in = line + blend.first;
  Sum sum = static_cast<Sum>(blend.weights[0]) * in[0];
  for_later_neighbours(blend,
                       [&](int64_t k, double weight) { sum += static_cast<Sum>(weight) * in[k]; });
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

// Blends along a line that is itself the blend `row`, and divides by both divisors.
template <class T>
HWY_INLINE void blend_columns(T* out, const T* line, const ResampleProblem& problem,
                              const Blend& row) {
  const int64_t inner = problem.inner;
  for (const Blend& column : problem.columns) {
    const double divisor = row.divisor * column.divisor;
    if (inner == 1) {
      *out = blend_elements(line, column, divisor);
    } else {
      blend_runs(out, column, inner, [=](int64_t x) { return line + x * inner; });
      if (divisor == -1) {
        for (int64_t i = 0; i < inner; ++i) out[i] = -out[i];
      } else if (divisor != 1) {
        for (int64_t i = 0; i < inner; ++i) out[i] /= static_cast<T>(divisor);
      }
    }
    out += inner;
  }
}

template <class T>
void resample(const ResampleProblem& problem, int64_t begin, int64_t end) {
  const int64_t line_length = problem.width * problem.inner;
  const auto rows = std::ssize(problem.rows);
  const std::vector<int64_t> sources = copied_columns(problem);
  Lines<T> source({problem.source, problem.source_dtype}, line_length);
  Lines<T> result({problem.result, problem.result_dtype},
                  std::ssize(problem.columns) * problem.inner);
  std::vector<T> blended(line_length);

  for (int64_t index = begin; index < end; ++index) {
    const Blend& row = problem.rows[index % rows];
    const int64_t top = index / rows * problem.height;
    const auto line_at = [&source, top](int64_t y) { return source.load(top + y); };

    // Blend whole rows into one line, and then blend along that line.
    if (!row.is_copy()) blend_runs(blended.data(), row, line_length, line_at);
    const T* line = row.is_copy() ? line_at(row.first) : blended.data();
    T* out = result.place_of(index);
    if (!sources.empty() && row.divisor == 1) {
      for (const int64_t column : sources) *out++ = line[column];
    } else {
      blend_columns(out, line, problem, row);
    }
    result.store(index);
  }
}

// The steps of resample() in reverse, each spreading what it gathered. Rows add into each other's
// lines, so here a whole image is the line that waits to be rounded.
template <class T>
void resample_backward(const ResampleProblem& problem, int64_t begin, int64_t end) {
  const int64_t inner = problem.inner;
  const int64_t line_length = problem.width * inner;
  const std::vector<int64_t> sources = copied_columns(problem);
  Lines<T> images({problem.source, problem.source_dtype}, problem.height * line_length);
  Lines<T> grads({problem.result, problem.result_dtype}, std::ssize(problem.columns) * inner);
  std::vector<T> line(line_length);

  int64_t next_grad = begin * std::ssize(problem.rows);
  for (int64_t index = begin; index < end; ++index) {
    T* image = images.place_of(index);
    std::fill_n(image, problem.height * line_length, T{0});
    for (const Blend& row : problem.rows) {
      const T* grad = grads.load(next_grad++);
      if (!sources.empty() && row.is_copy()) {
        T* source_line = image + row.first * line_length;
        for (const int64_t column : sources) source_line[column] += *grad++;
        continue;
      }
      std::ranges::fill(line, T{0});
      for (const Blend& column : problem.columns) {
        const double share = 1 / column.divisor;
        T* first = &line[column.first * inner];
        if (inner == 1) {
          const auto spread = [first, share, value = *grad](int64_t k, double weight) {
            first[k] += static_cast<T>(weight * share) * value;
          };
          spread(0, column.weights[0]);
          for_later_neighbours(column, spread);
        } else {
          for (int64_t k = 0; k < column.count; ++k) {
            add_scaled(first + k * inner, grad, column.weight(k) * share, inner);
          }
        }
        grad += inner;
      }
      for (int64_t k = 0; k < row.count; ++k) {
        add_scaled(image + (row.first + k) * line_length, line.data(), row.weight(k) / row.divisor,
                   line_length);
      }
    }
    images.store(index);
  }
}

}  // namespace

void run_resample(const ResampleProblem& problem, int64_t begin, int64_t end) {
  const ScalarType dtype = blending_dtype(problem.source_dtype);
  if (dtype == kFloat) return resample<float>(problem, begin, end);
  (dtype == kDouble ? resample<double> : resample<int64_t>)(problem, begin, end);
}

void run_resample_backward(const ResampleProblem& problem, int64_t begin, int64_t end) {
  if (problem.source_dtype != kDouble) return resample_backward<float>(problem, begin, end);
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
