// Softmax and its gradient along contiguous rows.
#include <ATen/native/cpu/simd/Simd.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ATen/native/cpu/simd/SoftmaxRows.cpp"
#include <hwy/foreach_target.h>  // It includes this file again for each target.
// After foreach_target.h, as everything that is compiled for each target must be.
#include <ATen/native/cpu/simd/VectorMath-inl.h>

HWY_BEFORE_NAMESPACE();
namespace at::native::simd::HWY_NAMESPACE {
namespace {

template <class T>
struct ExpLess {
  T shift;
  HWY_INLINE Vec<T> operator()(Vec<T> x) const { return exp(x - splat(shift)); }
};

template <class T>
struct LogSoftmaxGradient {
  T total;
  HWY_INLINE Vec<T> operator()(Vec<T> grad, Vec<T> y) const {
    return hn::NegMulAdd(exp(y), splat(total), grad);
  }
};

template <class T>
T fold(const ReduceKernel& kernel, const T* row, int64_t length) {
  Partial total = kernel.identity;
  kernel.row(total, row, length, 0);
  return static_cast<T>(total.real);
}

template <class T>
void rows_of(const SoftmaxProblem& problem, int64_t begin, int64_t end) {
  const ReduceKernel& largest = reduce_kernel(Reduce::Max, problem.dtype);
  const ReduceKernel& sum = reduce_kernel(Reduce::Sum, problem.dtype);
  const int64_t n = problem.length;
  for (int64_t row = begin; row < end; ++row) {
    T* out = static_cast<T*>(problem.out) + row * n;
    const T* in = static_cast<const T*>(problem.in) + row * n;
    const T* grad =
        problem.grad != nullptr ? static_cast<const T*>(problem.grad) + row * n : nullptr;

    if (grad == nullptr) {
      // Taking off the largest changes nothing, and keeps the exponentials from overflowing.
      const T shift = fold(largest, in, n);
      map_vectors(out, n, ExpLess<T>{shift}, in);
      const T total = fold(sum, out, n);
      if (problem.logarithm) {
        const T log_total = std::log(total);
        for (int64_t i = 0; i < n; ++i) out[i] = in[i] - shift - log_total;
      } else {
        const T scale = 1 / total;
        for (int64_t i = 0; i < n; ++i) out[i] *= scale;
      }
    } else if (problem.logarithm) {
      map_vectors(out, n, LogSoftmaxGradient<T>{fold(sum, grad, n)}, grad, in);
    } else {
      for (int64_t i = 0; i < n; ++i) out[i] = grad[i] * in[i];
      const T total = fold(sum, out, n);
      for (int64_t i = 0; i < n; ++i) out[i] = in[i] * (grad[i] - total);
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
