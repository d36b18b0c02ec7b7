// Softmax and its gradient along contiguous rows.
#include <ATen/native/cpu/WideArray.h>
#include <ATen/native/cpu/simd/Softmaxes.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ATen/native/cpu/simd/SoftmaxRows.cpp"
#include <hwy/foreach_target.h>  // It includes this file again for each target.
// After foreach_target.h, as everything that is compiled for each target must be.
#include <ATen/native/cpu/simd/SoftmaxSteps-inl.h>

HWY_BEFORE_NAMESPACE();
namespace at::native::simd::HWY_NAMESPACE {
namespace {

template <class T>
struct LogSoftmaxGradient {
  T total;
  HWY_INLINE Vec<T> operator()(Vec<T> grad, Vec<T> y) const {
    return hn::NegMulAdd(exp(y), splat(total), grad);
  }
};

template <class T>
struct SoftmaxGradient {
  T total;
  HWY_INLINE Vec<T> operator()(Vec<T> grad, Vec<T> y) const { return y * (grad - splat(total)); }
};

// What backward sums along a row: g for the logarithm, and otherwise g * y. See Note [Long sums].
template <class T>
HWY_INLINE double gradient_total(bool logarithm, const T* grad, const T* y, int64_t count) {
  double total = 0;
  for (int64_t i = 0; i < count;) {
    const int64_t end = std::min(count, i + kSummedTogether<T>);
    const auto add = [&](Vec<T> sum, int64_t at) HWY_ATTR {
      return logarithm ? sum + load(grad + at) : hn::MulAdd(load(grad + at), load(y + at), sum);
    };
    const int64_t odd = (end - i) % kLanes<T>;
    Vec<T> sums = load_some(grad + i, odd, T{0});
    if (!logarithm) sums = sums * load_some(y + i, odd, T{0});
    i += odd;
    // Three more vectors of sums, so that each addition need not wait for the one before.
    if (i + 8 * kLanes<T> <= end) {
      Vec<T> more[] = {splat(T{0}), splat(T{0}), splat(T{0})};
      for (; i + 4 * kLanes<T> <= end; i += 4 * kLanes<T>) {
        sums = add(sums, i);
#pragma GCC unroll 3
        for (int k = 0; k < 3; ++k) more[k] = add(more[k], i + (k + 1) * kLanes<T>);
      }
      sums = (sums + more[0]) + (more[1] + more[2]);
    }
    for (; i < end; i += kLanes<T>) sums = add(sums, i);
    total += sum_of_lanes(sums);
  }
  return total;
}

template <class T>
HWY_INLINE void write_gradient(bool logarithm, T* out, const T* grad, const T* y, double total,
                               int64_t count) {
  if (logarithm) {
    map_vectors(out, count, LogSoftmaxGradient<T>{static_cast<T>(total)}, grad, y);
  } else {
    map_vectors(out, count, SoftmaxGradient<T>{static_cast<T>(total)}, grad, y);
  }
}

// Whole rows of `n` elements, up to `count` elements in all.
template <class T>
void whole_rows(bool logarithm, T* out, const T* in, const T* grad, int64_t n, int64_t count) {
  for (int64_t at = 0; at < count; at += n) {
    if (grad != nullptr) {
      const double total = gradient_total(logarithm, grad + at, in + at, n);
      write_gradient(logarithm, out + at, grad + at, in + at, total, n);
      continue;
    }
    // Taking off the largest changes nothing, and keeps the exponentials from overflowing.
    const T shift = largest_of(in + at, n);
    const T total = exponentiate(out + at, in + at, shift, n);
    if (logarithm) {
      map_vectors(out + at, n, ScaleAndShift<T>{shift, 1, -std::log(total)}, in + at);
    } else {
      map_vectors(out + at, n, ScaleAndShift<T>{0, 1 / total, 0}, out + at);
    }
  }
}

// Rows of which the scores or the probabilities have 16 bits. They pass through tiles of floats.
class TiledRows {
 public:
  explicit TiledRows(const SoftmaxProblem& p) : p_(p), out_(p.out), in_(p.in), grad_(p.grad) {}

  void run(int64_t begin, int64_t end) {
    const int64_t n = p_.length;
    if (n > kTile) {
      for (int64_t row = begin; row < end; ++row) {
        p_.grad ? long_backward(row * n) : long_forward(row * n);
      }
      return;
    }
    const int64_t step = std::max<int64_t>(kTile / 4 / n, 1) * n;  // Three fit in the first cache.
    for (int64_t at = begin * n; at < end * n; at += step) {
      const int64_t count = std::min(step, end * n - at);
      float* out = out_.target(at, out_tile_);
      whole_rows(p_.logarithm, out, in(at, count), grad(at, count), n, count);
      out_.commit(at, count, out);
    }
  }

 private:
  static constexpr int64_t kTile = 4096;

  const float* in(int64_t at, int64_t count) { return in_.read(at, count, in_tile_); }
  const float* grad(int64_t at, int64_t count) { return grad_.read(at, count, grad_tile_); }

  // A row that no tile holds is read again for each pass.
  void long_forward(int64_t start) {
    const int64_t end = start + p_.length;
    float shift = -std::numeric_limits<float>::infinity();
    for (int64_t at = start; at < end; at += kTile) {
      const int64_t count = std::min(kTile, end - at);
      shift = std::max(shift, largest_of(in(at, count), count));
    }
    double sum = 0;
    for (int64_t at = start; at < end; at += kTile) {
      const int64_t count = std::min(kTile, end - at);
      sum += exponentiate(out_tile_, in(at, count), shift, count);
    }
    const auto total = static_cast<float>(sum);
    for (int64_t at = start; at < end; at += kTile) {
      const int64_t count = std::min(kTile, end - at);
      float* out = out_.target(at, out_tile_);
      if (p_.logarithm) {
        map_vectors(out, count, ScaleAndShift<float>{shift, 1, -std::log(total)}, in(at, count));
      } else {
        exponentiate(out, in(at, count), shift, count);
        map_vectors(out, count, ScaleAndShift<float>{0, 1 / total, 0}, out);
      }
      out_.commit(at, count, out);
    }
  }

  void long_backward(int64_t start) {
    const int64_t end = start + p_.length;
    double total = 0;
    for (int64_t at = start; at < end; at += kTile) {
      const int64_t count = std::min(kTile, end - at);
      const float* y = p_.logarithm ? nullptr : in(at, count);
      total += gradient_total(p_.logarithm, grad(at, count), y, count);
    }
    for (int64_t at = start; at < end; at += kTile) {
      const int64_t count = std::min(kTile, end - at);
      float* out = out_.target(at, out_tile_);
      write_gradient(p_.logarithm, out, grad(at, count), in(at, count), total, count);
      out_.commit(at, count, out);
    }
  }

  const SoftmaxProblem& p_;
  cpu::WideArray<float> out_;
  cpu::WideArray<float> in_;
  cpu::WideArray<float> grad_;
  alignas(64) float out_tile_[kTile];
  alignas(64) float in_tile_[kTile];
  alignas(64) float grad_tile_[kTile];
};

template <class T>
void direct_rows(const SoftmaxProblem& p, int64_t begin, int64_t end) {
  const int64_t at = begin * p.length;
  whole_rows(p.logarithm, static_cast<T*>(p.out.data) + at, static_cast<const T*>(p.in.data) + at,
             p.grad ? static_cast<const T*>(p.grad.data) + at : nullptr, p.length,
             (end - begin) * p.length);
}

}  // namespace

void run_rows(const SoftmaxProblem& p, int64_t begin, int64_t end) {
  if (p.in.dtype == kDouble) return direct_rows<double>(p, begin, end);
  if (p.in.dtype == kFloat && p.out.dtype == kFloat) return direct_rows<float>(p, begin, end);
  TiledRows(p).run(begin, end);
}

}  // namespace at::native::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace at::native::simd {

HWY_EXPORT(run_rows);

void softmax_rows(const SoftmaxProblem& problem, int64_t begin, int64_t end) {
  HWY_DYNAMIC_DISPATCH(run_rows)(problem, begin, end);
}

}  // namespace at::native::simd
#endif
