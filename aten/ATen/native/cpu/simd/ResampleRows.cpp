// Resampling, as plain loops that the compiler vectorises for each target.
//
// They compute in Float, Double or Long. Another dtype is converted one line at a time.
#include <ATen/native/cpu/AnyMatrix.h>
#include <ATen/native/cpu/simd/NetworkRows.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ATen/native/cpu/simd/ResampleRows.cpp"
#include <hwy/foreach_target.h>  // It includes this file again for each target.
// After foreach_target.h, as everything that is compiled for each target must be.
#include <ATen/native/cpu/simd/VectorMath-inl.h>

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

// The same for the channels of one pixel. They may be so few that the compiler's own vector loop
// would take longer to start than to run.
template <std::floating_point T>
HWY_INLINE void blend_channels(T* out, const T* line, const Blend& blend, double divisor,
                               int64_t inner) {
  for (int64_t c = 0; c < inner; c += kLanes<T>) {
    const T* in = line + blend.first * inner + c;
    const bool is_whole = c + kLanes<T> <= inner;
    Vec<T> sum = splat(T{0});
    for (int64_t k = 0; k < blend.count; ++k, in += inner) {
      const Vec<T> term = splat(static_cast<T>(blend.weight(k))) *
                          (is_whole ? load(in) : load_some(in, inner - c, T{0}));
      sum = k == 0 ? term : sum + term;
    }
    if (divisor != 1) sum = sum / splat(static_cast<T>(divisor));
    is_whole ? store(sum, out + c) : store_some(sum, out + c, inner - c);
  }
}

template <std::integral T>
void blend_channels(T* out, const T* line, const Blend& blend, double divisor, int64_t inner) {
  blend_runs(out, blend, inner, [=](int64_t x) { return line + x * inner; });
  for (int64_t i = 0; i < inner; ++i)
    out[i] = divisor == -1 ? -out[i] : out[i] / static_cast<T>(divisor);
}

// Blends along a line that is itself the blend `row`, and divides by both divisors.
template <class T>
HWY_NOINLINE void blend_columns(T* out, const T* line, const ResampleProblem& problem,
                                const Blend& row) {
  const int64_t inner = problem.inner;
  const double divisor = row.divisor;
  if (inner == 1) {
    for (const Blend& column : problem.columns)
      *out++ = blend_elements(line, column, divisor * column.divisor);
    return;
  }
  for (const Blend& column : problem.columns) {
    blend_channels(out, line, column, divisor * column.divisor, inner);
    out += inner;
  }
}

template <class T>
void resample(const ResampleProblem& problem, int64_t begin, int64_t end) {
  const int64_t line_length = problem.width * problem.inner;
  const auto rows = std::ssize(problem.rows);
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
    blend_columns(result.place_of(index), line, problem, row);
    result.store(index);
  }
}

template <class T>
HWY_INLINE void add_channels(T* out, const T* in, T weight, int64_t inner) {
  int64_t c = 0;
  for (; c + kLanes<T> <= inner; c += kLanes<T>)
    store(load(out + c) + splat(weight) * load(in + c), out + c);
  for (int64_t left = inner % kLanes<T>; left > 0; --left, ++c) out[c] += weight * in[c];
}

// The transpose of blend_columns(): adds each gradient to the columns that it was a blend of.
template <class T>
HWY_NOINLINE void spread_columns(T* line, const T* grad, const ResampleProblem& problem,
                                 IntArrayRef copied) {
  const int64_t inner = problem.inner;
  if (!copied.empty()) {
    for (const int64_t column : copied) {
      inner == 1 ? void(line[column] += *grad)
                 : add_channels(line + column * inner, grad, T{1}, inner);
      grad += inner;
    }
    return;
  }
  for (const Blend& column : problem.columns) {
    const double share = column.divisor == 1 ? 1 : 1 / column.divisor;
    T* first = line + column.first * inner;
    if (inner == 1) {
      const auto spread = [first, share, value = *grad](int64_t k, double weight) {
        first[k] += static_cast<T>(weight * share) * value;
      };
      spread(0, column.weights[0]);
      for_later_neighbours(column, spread);
    } else {
      for (int64_t k = 0; k < column.count; ++k)
        add_channels(first + k * inner, grad, static_cast<T>(column.weight(k) * share), inner);
    }
    grad += inner;
  }
}

// The steps of resample() in reverse, each spreading what it gathered. Rows of the result add into
// the same lines, so a band of lines takes in all the rows that reach it, and is then rounded.
template <class T>
void resample_backward(const ResampleProblem& problem, int64_t begin, int64_t end) {
  constexpr ScalarType kComputed = c10::impl::dtype_of<T>;
  const int64_t line_length = problem.width * problem.inner;
  const AnyArray images{problem.source, problem.source_dtype};
  Lines<T> grads({problem.result, problem.result_dtype},
                 std::ssize(problem.columns) * problem.inner);
  std::vector<T> line(line_length);
  std::vector<T> widened(
      images.dtype == kComputed ? 0 : std::min(end - begin, problem.height) * line_length);
  std::vector<int64_t> copied;  // The source of each column, if each is a plain copy.
  if (std::ranges::all_of(problem.columns, &Blend::is_copy)) {
    for (const Blend& column : problem.columns) copied.push_back(column.first);
  }

  for (int64_t height = 0; begin < end; begin += height) {
    const int64_t top = begin % problem.height;
    height = std::min(end - begin, problem.height - top);
    T* band = widened.empty() ? static_cast<T*>(images.data) + begin * line_length : widened.data();
    std::fill_n(band, height * line_length, T{0});
    int64_t number = begin / problem.height * std::ssize(problem.rows);
    for (const Blend& row : problem.rows) {
      const int64_t first = row.first - top;
      const Interval reached{std::max<int64_t>(first, 0), std::min(first + row.count, height)};
      const T* grad = reached.length() > 0 ? grads.load(number) : nullptr;
      ++number;
      if (grad == nullptr) continue;
      if (row.is_copy()) {
        spread_columns(band + first * line_length, grad, problem, copied);
        continue;
      }
      std::ranges::fill(line, T{0});
      spread_columns(line.data(), grad, problem, copied);
      for (int64_t y = reached.begin; y < reached.end; ++y) {
        add_scaled(band + y * line_length, line.data(), row.weight(y - first) / row.divisor,
                   line_length);
      }
    }
    if (!widened.empty())
      cpu::copy_converting(images + begin * line_length, {band, kComputed}, height * line_length);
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

void resample_backward_rows(const ResampleProblem& problem, int64_t begin, int64_t end) {
  HWY_DYNAMIC_DISPATCH(run_resample_backward)(problem, begin, end);
}

}  // namespace at::native::simd
#endif
