/// \file
/// The three passes of a softmax along a contiguous row. Highway includes this for each target.

#if defined(AT_SOFTMAX_STEPS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AT_SOFTMAX_STEPS_INL_H
#undef AT_SOFTMAX_STEPS_INL_H
#else
#define AT_SOFTMAX_STEPS_INL_H
#endif

#include <ATen/native/cpu/simd/VectorMath-inl.h>

#include <algorithm>
#include <limits>

HWY_BEFORE_NAMESPACE();
namespace at::native::simd::HWY_NAMESPACE {

/// How many terms are summed in vectors before those are folded into a double, which costs more the
/// wider they are.
template <class T>
inline constexpr int64_t kSummedTogether = kLanes<T> * (4 + 4 * kLanes<T>);

/// It may drop a NaN, which still reaches a softmax's total through its exponential.
template <class T>
HWY_INLINE T largest_of(const T* in, int64_t count) {
  constexpr int64_t kStep = kLanes<T>;
  int64_t i = count % kStep;
  Vec<T> even = load_some(in, i, -std::numeric_limits<T>::infinity());
  Vec<T> odd = even;
  for (; i + 2 * kStep <= count; i += 2 * kStep) {
    even = hn::Max(even, load(in + i));
    odd = hn::Max(odd, load(in + i + kStep));
  }
  if (i < count) even = hn::Max(even, load(in + i));
  return hn::GetLane(hn::MaxOfLanes(Tag<T>(), hn::Max(even, odd)));
}

/// Writes each `exp(x - shift)`, and returns their sum. See Note [Long sums].
template <class T>
HWY_INLINE T exponentiate(T* out, const T* in, T shift, int64_t count) {
  double total = 0;
  for (int64_t i = 0; i < count;) {
    const int64_t end = std::min(count, i + kSummedTogether<T>);
    Vec<T> sums = splat(T{0});
    for (; i + kLanes<T> <= end; i += kLanes<T>) {
      const Vec<T> power = exp(load(in + i) - splat(shift));
      store(power, out + i);
      sums = sums + power;
    }
    if (i < end) {
      const Vec<T> power = exp(load_some(in + i, end - i, shift) - splat(shift));
      store_some(power, out + i, end - i);
      sums = sums + hn::IfThenElseZero(hn::FirstN(Tag<T>(), static_cast<size_t>(end - i)), power);
      i = end;
    }
    total += sum_of_lanes(sums);
  }
  return static_cast<T>(total);
}

/// `(x - centre) * scale + shift`
template <class T>
struct ScaleAndShift {
  T centre;
  T scale;
  T shift;
  HWY_INLINE Vec<T> operator()(Vec<T> x) const {
    return hn::MulAdd(x - splat(centre), splat(scale), splat(shift));
  }
};

}  // namespace at::native::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
