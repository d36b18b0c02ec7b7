// The losses of functors/Losses.h and functors/Ctc.h along a row.
//
// The compiler vectorises those that are plain arithmetic. The others are written again here, on
// whole vectors.
#include <ATen/native/cpu/simd/LossRows.h>
#include <ATen/native/functors/Ctc.h>
#include <ATen/native/functors/Losses.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ATen/native/cpu/simd/LossRows.cpp"
#include <hwy/foreach_target.h>  // It includes this file again for each target.
// After foreach_target.h, as everything that is compiled for each target must be.
#include <ATen/native/cpu/simd/VectorMath-inl.h>

HWY_BEFORE_NAMESPACE();
namespace at::native::simd::HWY_NAMESPACE {
namespace {

template <class V>
HWY_INLINE V constant(double value) {
  return splat(static_cast<Lane<V>>(value));
}

template <class V>
HWY_INLINE V log_of_sigmoid(V x) {
  return hn::IfThenElseZero(x < constant<V>(0), x) - library::log1p(exp(hn::Neg(hn::Abs(x))));
}

struct BinaryTwin {
  template <class V>
  HWY_INLINE V operator()(V p, V t) const {
    const V least = constant<V>(functors::kLeastLogarithm);
    return (t - constant<V>(1)) * maximum(library::log1p(hn::Neg(p)), least) -
           t * maximum(library::log(p), least);
  }
};

struct BinaryWithLogitsTwin {
  template <class V>
  HWY_INLINE V operator()(V x, V t, V pos_weight) const {
    const V log_yes = log_of_sigmoid(x);
    return (t - constant<V>(1)) * (log_yes - x) - t * pos_weight * log_yes;
  }
  template <class V>
  HWY_INLINE V operator()(V x, V t) const {
    return (*this)(x, t, constant<V>(1));
  }
};

struct SoftMarginTwin {
  template <class V>
  HWY_INLINE V operator()(V x, V t) const {
    return hn::Neg(log_of_sigmoid(x * t));
  }
};

template <class T>
struct SoftMarginSlopeTwin {
  T scale;
  HWY_INLINE Vec<T> operator()(Vec<T> x, Vec<T> t) const {
    return t / (splat(T{1}) + exp(x * t)) * splat(-scale);
  }
};

struct LogOfSumTwin {
  template <class V>
  HWY_INLINE V operator()(V a, V b, V unbarred, V barrier) const {
    const V c = unbarred + barrier;
    const V largest = hn::Max(hn::Max(a, b), c);
    const V shift = hn::IfThenZeroElse(largest == constant<V>(-HUGE_VAL), largest);
    return library::log(exp(a - shift) + exp(b - shift) + exp(c - shift)) + shift;
  }
};

struct Exponential {
  template <class V>
  HWY_INLINE V operator()(V x) const {
    return exp(x);
  }
};

template <class T, class Loss>
HWY_INLINE void each_loss(const Loss loss, T* out, const T* x, const T* t, int64_t count) {
  for (int64_t i = 0; i < count; ++i) out[i] = loss.loss(x[i], t[i]);
}

template <class T, class Loss>
HWY_INLINE void each_slope(const Loss loss, T* out, const T* x, const T* t, T scale,
                           int64_t count) {
  for (int64_t i = 0; i < count; ++i) out[i] = loss.slope(x[i], t[i]) * scale;
}

template <class T>
void check_probabilities(const T* p, int64_t count, int64_t is_target) {
  int64_t good = 0;
  for (int64_t i = 0; i < count; ++i) good += functors::BinaryLoss<T>::is_probability(p[i]);
  if (good < count) functors::raise_not_probabilities(&is_target);
}

template <class T>
functors::HuberLoss<T> huber_of(const ElementLossProblem& settings) {
  return {static_cast<T>(settings.knee), static_cast<T>(settings.divisor)};
}

template <class T>
void losses(ElementLoss kind, const ElementLossProblem& settings, T* out, const T* x, const T* t,
            const T* pos_weight, int64_t count) {
  switch (kind) {
    case ElementLoss::Squared: return each_loss(functors::SquaredLoss<T>(), out, x, t, count);
    case ElementLoss::Huber: return each_loss(huber_of<T>(settings), out, x, t, count);
    case ElementLoss::Binary:
      check_probabilities(x, count, /*is_target=*/0);
      check_probabilities(t, count, /*is_target=*/1);
      return map_vectors(out, count, BinaryTwin(), x, t);
    case ElementLoss::BinaryWithLogits:
      if (pos_weight == nullptr) return map_vectors(out, count, BinaryWithLogitsTwin(), x, t);
      return map_vectors(out, count, BinaryWithLogitsTwin(), x, t, pos_weight);
    case ElementLoss::SoftMargin: return map_vectors(out, count, SoftMarginTwin(), x, t);
  }
}

template <class T>
void slopes(ElementLoss kind, const ElementLossProblem& settings, T* out, const T* x, const T* t,
            T scale, int64_t count) {
  switch (kind) {
    case ElementLoss::Squared:
      return each_slope(functors::SquaredLoss<T>(), out, x, t, scale, count);
    case ElementLoss::Huber: return each_slope(huber_of<T>(settings), out, x, t, scale, count);
    case ElementLoss::Binary: return each_slope(functors::BinaryLoss<T>(), out, x, t, scale, count);
    default: return map_vectors(out, count, SoftMarginSlopeTwin<T>{scale}, x, t);
  }
}

template <class T>
void weigh(T* out, const T* factors, int64_t count) {
  for (int64_t i = 0; i < count; ++i) out[i] *= factors[i];
}

// Four sums, so that an addition need not wait for the one before.
template <class T>
double sum(const T* terms, int64_t count) {
  constexpr int64_t kWidth = 4 * kLanes<double>;
  double sums[kWidth] = {};
  int64_t i = 0;
  for (; i + kWidth <= count; i += kWidth) {
    for (int64_t k = 0; k < kWidth; ++k) sums[k] += terms[i + k];
  }
  double total = sum_of_lanes(load(sums) + load(sums + kWidth / 4) + load(sums + kWidth / 2) +
                              load(sums + 3 * kWidth / 4));
  for (; i < count; ++i) total += terms[i];
  return total;
}

template <class T>
void log_of_sums(T* out, const T* a, const T* b, const T* c, const T* barrier, int64_t count) {
  map_vectors(out, count, LogOfSumTwin(), a, b, c, barrier);
}

template <class T>
void exponentials(T* out, const T* x, int64_t count) {
  map_vectors(out, count, Exponential(), x);
}

template <class T>
constexpr LossRows<T> kRows = {losses<T>, slopes<T>,      weigh<T>,
                               sum<T>,    log_of_sums<T>, exponentials<T>};

}  // namespace

const LossRows<float>* float_losses() { return &kRows<float>; }
const LossRows<double>* double_losses() { return &kRows<double>; }

}  // namespace at::native::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace at::native::simd {

HWY_EXPORT(float_losses);
HWY_EXPORT(double_losses);

template <>
const LossRows<float>& loss_rows() {
  return *HWY_DYNAMIC_DISPATCH(float_losses)();
}

template <>
const LossRows<double>& loss_rows() {
  return *HWY_DYNAMIC_DISPATCH(double_losses)();
}

}  // namespace at::native::simd
#endif
