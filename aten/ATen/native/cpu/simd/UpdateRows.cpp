// One pass over a parameter, its gradient and its state. The compiler vectorises the functors.
#include <ATen/native/cpu/simd/UpdateRows.h>
#include <ATen/native/functors/Update.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ATen/native/cpu/simd/UpdateRows.cpp"
#include <hwy/foreach_target.h>  // It includes this file again for each target.
// After foreach_target.h, as everything that is compiled for each target must be.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace at::native::simd::HWY_NAMESPACE {
namespace {

// [loop]
template <class Rule, class T>
HWY_INLINE void update_element(const Rule& rule, T* x, const T* grad, T* const* arrays, int64_t i) {
  T state[kMostUpdateStates] = {};
  for (int s = 0; s < Rule::kStates; ++s) state[s] = arrays[s][i];
  x[i] = rule(x[i], grad[i], state);
  for (int s = 0; s < Rule::kStates; ++s) arrays[s][i] = state[s];
}
// [loop]

template <class Rule, class T>
void apply(const UpdateProblem& problem) {
  const Rule rule{functors::UpdateRule<T>(problem.settings)};
  T* x = static_cast<T*>(problem.parameter);
  const T* grad = static_cast<const T*>(problem.grad);
  T* arrays[kMostUpdateStates];
  for (int s = 0; s < kMostUpdateStates; ++s) arrays[s] = static_cast<T*>(problem.states[s]);
  const int64_t count = problem.count;
  // Elements do not depend on one another. `omp simd` would say so too, but GCC then keeps the
  // state in memory.
#ifdef __clang__
#pragma clang loop vectorize(assume_safety)
#else
#pragma GCC ivdep
#endif
  for (int64_t i = 0; i < count; ++i) update_element(rule, x, grad, arrays, i);
}

template <class T>
void apply_rule(Update rule, const UpdateProblem& problem) {
  switch (rule) {
#define AT_UPDATE_ROW(Name) \
  case Update::Name: return apply<functors::Name<T>, T>(problem);
    AT_FORALL_UPDATES(AT_UPDATE_ROW)
#undef AT_UPDATE_ROW
  }
}

template <class T>
bool unscale(T* values, int64_t count, T factor) {
  T probe = 0;  // Zero times a value is zero, unless the value is infinite or NaN.
#pragma omp simd reduction(+ : probe)
  for (int64_t i = 0; i < count; ++i) {
    probe += values[i] * 0;
    values[i] *= factor;
  }
  return probe == 0;
}

}  // namespace

void run_update(Update rule, const UpdateProblem& problem) {
  (problem.dtype == kFloat ? apply_rule<float> : apply_rule<double>)(rule, problem);
}

bool run_unscale(ScalarType dtype, void* values, int64_t count, float factor) {
  return dtype == kFloat ? unscale<float>(static_cast<float*>(values), count, factor)
                         : unscale<double>(static_cast<double*>(values), count, factor);
}

}  // namespace at::native::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace at::native::simd {

HWY_EXPORT(run_update);
HWY_EXPORT(run_unscale);

void update_row(Update rule, const UpdateProblem& problem) {
  HWY_DYNAMIC_DISPATCH(run_update)(rule, problem);
}

bool unscale_row(ScalarType dtype, void* values, int64_t count, float factor) {
  return HWY_DYNAMIC_DISPATCH(run_unscale)(dtype, values, count, factor);
}

}  // namespace at::native::simd
#endif
