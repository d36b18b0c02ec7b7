// Softmax and its gradient down the columns of a matrix, a band of neighbouring columns at a time.
//
// Each pass walks down the band line by line, and keeps a number for each column. A matrix with too
// few columns to fill a vector is read with several of its rows to a line. Column c of the line
// then belongs to column c % inner of the matrix, and those are merged after each pass.
#include <ATen/native/cpu/WideArray.h>
#include <ATen/native/cpu/simd/Softmaxes.h>

#include <algorithm>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ATen/native/cpu/simd/SoftmaxBands.cpp"
#include <hwy/foreach_target.h>  // It includes this file again for each target.
// After foreach_target.h, as everything that is compiled for each target must be.
#include <ATen/native/cpu/simd/VectorMath-inl.h>

HWY_BEFORE_NAMESPACE();
namespace at::native::simd::HWY_NAMESPACE {
namespace {

struct Larger {
  template <class T>
  HWY_INLINE T operator()(T a, T b) const {
    return a > b ? a : b;
  }
};

struct Plus {
  HWY_INLINE double operator()(double a, double b) const { return a + b; }
};

struct ExpOfDifference {
  template <class V>
  HWY_INLINE V operator()(V x, V shift) const {
    return exp(x - shift);
  }
};

struct LogOfOnePlus {
  template <class V>
  HWY_INLINE V operator()(V x) const {
    return library::log1p(x);
  }
};

struct LessExpTimes {
  template <class V>
  HWY_INLINE V operator()(V grad, V y, V total) const {
    return hn::NegMulAdd(exp(y), total, grad);
  }
};

template <class T>
class Bands {
 public:
  explicit Bands(const SoftmaxProblem& p) : p_(p), out_(p.out), in_(p.in), grad_(p.grad) {}

  void run(int64_t width, int64_t begin, int64_t end) {
    constexpr int64_t kNarrowestLine = 64;
    const int64_t across = (p_.inner + width - 1) / width;
    const int64_t rows_to_a_line =
        across == 1 ? std::clamp<int64_t>(kNarrowestLine / p_.inner, 1, p_.length) : 1;
    step_ = rows_to_a_line * p_.inner;
    for (int64_t band = begin; band < end; ++band) {
      const int64_t matrix = band / across;
      const int64_t first_column = band % across * width;
      columns_ = std::min(width, p_.inner - first_column);
      width_ = rows_to_a_line * columns_;
      start_ = matrix * p_.length * p_.inner + first_column;
      end_ = (matrix + 1) * p_.length * p_.inner;
      p_.grad ? backward() : forward();
    }
  }

 private:
  int64_t count_at(int64_t at) const { return std::min(width_, end_ - at); }

  template <class Number, class Merge>
  void merge_columns(Number* numbers, Merge merge) const {
    for (int64_t c = 0; width_ > columns_ && c < columns_; ++c) {
      Number merged = numbers[c];
      for (int64_t at = c + columns_; at < width_; at += columns_)
        merged = merge(merged, numbers[at]);
      for (int64_t at = c; at < width_; at += columns_) numbers[at] = merged;
    }
  }

  // Sums are kept as `T` for a few lines, and then as doubles. See Note [Long sums].
  template <class AddLine>
  HWY_INLINE void sum_lines(AddLine add_line) {
    constexpr int64_t kLinesTogether = 16;
    std::fill_n(sums_, width_, 0.0);
    for (int64_t at = start_; at < end_;) {
      std::fill_n(totals_, width_, T{0});
      for (int64_t line = 0; line < kLinesTogether && at < end_; ++line, at += step_)
        add_line(at, count_at(at));
      for (int64_t c = 0; c < width_; ++c) sums_[c] += totals_[c];
    }
    merge_columns(sums_, Plus());
  }

  void forward() {
    // The largest of each column. A NaN is dropped here, and reaches the sum by its exponential.
    std::fill_n(shifts_, width_, -std::numeric_limits<T>::infinity());
    for (int64_t at = start_; at < end_; at += step_) {
      const int64_t count = count_at(at);
      const T* x = in_.read(at, count, in_tile_);
      for (int64_t c = 0; c < count; ++c) shifts_[c] = x[c] > shifts_[c] ? x[c] : shifts_[c];
    }
    merge_columns(shifts_, Larger());

    // The sum of the exponentials, which wait in the result if that would not round them.
    const bool keeps_powers = !p_.logarithm && !out_.converts();
    sum_lines([&](int64_t at, int64_t count) HWY_ATTR {
      T* powers = keeps_powers ? out_.target(at, out_tile_) : out_tile_;
      map_vectors(powers, count, ExpOfDifference(), in_.read(at, count, in_tile_), shifts_);
      for (int64_t c = 0; c < count; ++c) totals_[c] += powers[c];
    });
    p_.logarithm ? write_logarithms() : write_quotients(keeps_powers);
  }

  void write_logarithms() {
    for (int64_t c = 0; c < width_; ++c) totals_[c] = static_cast<T>(sums_[c] - 1);
    map_vectors(totals_, width_, LogOfOnePlus(), totals_);
    for (int64_t at = start_; at < end_; at += step_) {
      const int64_t count = count_at(at);
      const T* x = in_.read(at, count, in_tile_);
      T* out = out_.target(at, out_tile_);
      for (int64_t c = 0; c < count; ++c) out[c] = x[c] - shifts_[c] - totals_[c];
      out_.commit(at, count, out);
    }
  }

  void write_quotients(bool has_powers) {
    for (int64_t c = 0; c < width_; ++c) totals_[c] = 1 / static_cast<T>(sums_[c]);
    for (int64_t at = start_; at < end_; at += step_) {
      const int64_t count = count_at(at);
      T* out = out_.target(at, out_tile_);
      if (!has_powers) {
        map_vectors(out, count, ExpOfDifference(), in_.read(at, count, in_tile_), shifts_);
      }
      for (int64_t c = 0; c < count; ++c) out[c] *= totals_[c];
      out_.commit(at, count, out);
    }
  }

  void backward() {
    // The sum of g for the logarithm, and otherwise of g * y.
    sum_lines([&](int64_t at, int64_t count) HWY_ATTR {
      const T* g = grad_.read(at, count, grad_tile_);
      const T* y = p_.logarithm ? nullptr : in_.read(at, count, in_tile_);
      for (int64_t c = 0; c < count; ++c) totals_[c] += y == nullptr ? g[c] : g[c] * y[c];
    });
    for (int64_t c = 0; c < width_; ++c) totals_[c] = static_cast<T>(sums_[c]);

    for (int64_t at = start_; at < end_; at += step_) {
      const int64_t count = count_at(at);
      const T* g = grad_.read(at, count, grad_tile_);
      const T* y = in_.read(at, count, in_tile_);
      T* out = out_.target(at, out_tile_);
      if (p_.logarithm) {
        map_vectors(out, count, LessExpTimes(), g, y, totals_);
      } else {
        for (int64_t c = 0; c < count; ++c) out[c] = y[c] * (g[c] - totals_[c]);
      }
      out_.commit(at, count, out);
    }
  }

  const SoftmaxProblem& p_;
  cpu::WideArray<T> out_;
  cpu::WideArray<T> in_;
  cpu::WideArray<T> grad_;
  int64_t start_ = 0;    // Of the band.
  int64_t end_ = 0;      // Of its matrix.
  int64_t step_ = 0;     // From one line to the next.
  int64_t columns_ = 0;  // Of the band.
  int64_t width_ = 0;    // Of a line.
  alignas(64) T out_tile_[kWidestBand];
  alignas(64) T in_tile_[kWidestBand];
  alignas(64) T grad_tile_[kWidestBand];
  alignas(64) T shifts_[kWidestBand];
  alignas(64) T totals_[kWidestBand];
  alignas(64) double sums_[kWidestBand];  // See Note [Long sums].
};

}  // namespace

void run_bands(const SoftmaxProblem& problem, int64_t width, int64_t begin, int64_t end) {
  if (problem.in.dtype == kDouble) return Bands<double>(problem).run(width, begin, end);
  Bands<float>(problem).run(width, begin, end);
}

}  // namespace at::native::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace at::native::simd {

HWY_EXPORT(run_bands);

void softmax_bands(const SoftmaxProblem& problem, int64_t width, int64_t begin, int64_t end) {
  HWY_DYNAMIC_DISPATCH(run_bands)(problem, width, begin, end);
}

}  // namespace at::native::simd
#endif
