// Softmax and its gradient along contiguous rows.
#include <ATen/native/cpu/simd/Simd.h>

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

// See Note [Long sums].
template <class T>
T dot(const T* a, const T* b, int64_t count) {
  double total = 0;
  for (int64_t i = 0; i < count;) {
    const int64_t end = std::min(count, i + kSummedTogether<T>);
    const int64_t odd = (end - i) % kLanes<T>;
    Vec<T> sums = load_some(a + i, odd, T{0}) * load_some(b + i, odd, T{0});
    for (i += odd; i < end; i += kLanes<T>) sums = hn::MulAdd(load(a + i), load(b + i), sums);
    total += sum_of_lanes(sums);
  }
  return static_cast<T>(total);
}

template <class T>
T fold(const ReduceKernel& kernel, const T* row, int64_t length) {
  Partial total = kernel.identity;
  kernel.row(total, row, length, 0);
  return static_cast<T>(total.real);
}

template <class T>
void rows_of(const SoftmaxProblem& problem, int64_t begin, int64_t end) {
  const ReduceKernel& sum = reduce_kernel(Reduce::Sum, problem.dtype);
  const int64_t n = problem.length;
  for (int64_t row = begin; row < end; ++row) {
    T* out = static_cast<T*>(problem.out) + row * n;
    const T* in = static_cast<const T*>(problem.in) + row * n;
    const T* grad =
        problem.grad != nullptr ? static_cast<const T*>(problem.grad) + row * n : nullptr;

    if (grad == nullptr) {
      // Taking off the largest changes nothing, and keeps the exponentials from overflowing.
      const T shift = largest_of(in, n);
      const T total = exponentiate(out, in, shift, n);
      if (problem.logarithm) {
        map_vectors(out, n, ScaleAndShift<T>{shift, 1, -std::log(total)}, in);
      } else {
        map_vectors(out, n, ScaleAndShift<T>{0, 1 / total, 0}, out);
      }
    } else if (problem.logarithm) {
      map_vectors(out, n, LogSoftmaxGradient<T>{fold(sum, grad, n)}, grad, in);
    } else {
      map_vectors(out, n, SoftmaxGradient<T>{dot(grad, in, n)}, grad, in);
    }
  }
}

}  // namespace

void run_rows(const SoftmaxProblem& problem, int64_t begin, int64_t end) {
  (problem.dtype == kFloat ? rows_of<float> : rows_of<double>)(problem, begin, end);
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
