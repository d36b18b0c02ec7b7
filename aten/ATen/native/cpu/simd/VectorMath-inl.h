/// \file
/// Elementary functions on whole vectors, and a loop that applies them to arrays.
///
/// Highway includes this once for each target. The exponential family of floats is our own, since
/// networks spend their time there; the rest comes from SLEEF. All handle NaN and infinities.

#if defined(AT_VECTOR_MATH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AT_VECTOR_MATH_INL_H
#undef AT_VECTOR_MATH_INL_H
#else
#define AT_VECTOR_MATH_INL_H
#endif

#include <hwy/highway.h>

#include <cmath>
#include <cstring>

// AT_VECTOR_FUNCTION(name, accuracy) defines `name` for vectors of floats and of doubles. <sleef.h>
// declares only what the whole file is compiled for, so we declare what we call.
#undef AT_SLEEF
#undef AT_VECTOR_FUNCTION
#define AT_SLEEF(name, T, symbol)                                 \
  extern "C" decltype(Vec<T>::raw) symbol(decltype(Vec<T>::raw)); \
  HWY_INLINE Vec<T> name(Vec<T> x) { return {symbol(x.raw)}; }
#if HWY_TARGET == HWY_AVX3
#define AT_VECTOR_FUNCTION(name, accuracy)                     \
  AT_SLEEF(name, float, Sleef_##name##f16_##accuracy##avx512f) \
  AT_SLEEF(name, double, Sleef_##name##d8_##accuracy##avx512f)
#elif HWY_TARGET == HWY_AVX2
#define AT_VECTOR_FUNCTION(name, accuracy)                 \
  AT_SLEEF(name, float, Sleef_##name##f8_##accuracy##avx2) \
  AT_SLEEF(name, double, Sleef_##name##d4_##accuracy##avx2)
#else
#define AT_VECTOR_FUNCTION(name, accuracy)                             \
  template <class V>                                                   \
  HWY_INLINE V name(V x) {                                             \
    return lane_by_lane(x, [](auto lane) { return std::name(lane); }); \
  }
#endif

HWY_BEFORE_NAMESPACE();
namespace at::native::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::ScalableTag<T>;
template <class T>
using Vec = hn::Vec<Tag<T>>;
template <class V>
using Lane = hn::TFromV<V>;
template <class T>
inline constexpr int64_t kLanes = static_cast<int64_t>(hn::MaxLanes(Tag<T>()));

template <class T>
HWY_INLINE Vec<T> splat(T value) {
  return hn::Set(Tag<T>(), value);
}

/// The first `count` lanes from `in`, and `padding` in the others.
template <class T>
HWY_INLINE Vec<T> load_some(const T* in, int64_t count, T padding) {
#if HWY_TARGET == HWY_AVX3
  const auto mask = hn::FirstN(Tag<T>(), static_cast<size_t>(count));
  return hn::IfThenElse(mask, hn::MaskedLoad(mask, Tag<T>(), in), splat(padding));
#else
  T lanes[kLanes<T>];
  for (int64_t i = 0; i < kLanes<T>; ++i) lanes[i] = i < count ? in[i] : padding;
  return hn::LoadU(Tag<T>(), lanes);
#endif
}

template <class T>
HWY_INLINE void store_some(Vec<T> vector, T* out, int64_t count) {
  T lanes[kLanes<T>];
  hn::StoreU(vector, Tag<T>(), lanes);
  for (int64_t i = 0; i < kLanes<T>; ++i) {
    if (i < count) out[i] = lanes[i];
  }
}

/// `out[i] = function(in[i]...)`. The tail runs through the same vector code as the body, so that
/// an element's result does not depend on where it stands.
template <class T, class Function, class... In>
HWY_INLINE void map_vectors(T* out, int64_t count, const Function& function, const In*... in) {
  int64_t i = 0;
  for (; i + kLanes<T> <= count; i += kLanes<T>) {
    hn::StoreU(function(hn::LoadU(Tag<T>(), in + i)...), Tag<T>(), out + i);
  }
  if (i < count) store_some(function(load_some(in + i, count - i, T{1})...), out + i, count - i);
}

template <class V, class Function>
HWY_INLINE V lane_by_lane(V x, Function function) {
  Lane<V> lanes[kLanes<Lane<V>>];
  hn::StoreU(x, Tag<Lane<V>>(), lanes);
  for (Lane<V>& lane : lanes) lane = function(lane);
  return hn::LoadU(Tag<Lane<V>>(), lanes);
}

/// The maths library's functions.
namespace library {
AT_VECTOR_FUNCTION(exp, u10)
AT_VECTOR_FUNCTION(exp2, u10)
AT_VECTOR_FUNCTION(expm1, u10)
AT_VECTOR_FUNCTION(log, u35)
AT_VECTOR_FUNCTION(log2, u10)
AT_VECTOR_FUNCTION(log10, u10)
AT_VECTOR_FUNCTION(log1p, u10)
AT_VECTOR_FUNCTION(sin, u35)
AT_VECTOR_FUNCTION(cos, u35)
AT_VECTOR_FUNCTION(tan, u35)
AT_VECTOR_FUNCTION(asin, u35)
AT_VECTOR_FUNCTION(acos, u35)
AT_VECTOR_FUNCTION(atan, u35)
AT_VECTOR_FUNCTION(tanh, u10)
AT_VECTOR_FUNCTION(atanh, u10)
AT_VECTOR_FUNCTION(erf, u10)
AT_VECTOR_FUNCTION(erfc, u15)
}  // namespace library

// [exp]
/// e^x is 2^n * (1 + rest), where n is the integer nearest to x / ln 2.
struct SplitExp {
  Vec<int32_t> n;
  Vec<float> rest;
};

HWY_INLINE SplitExp split_exp(Vec<float> x) {
  const Vec<int32_t> n = hn::NearestInt(x * splat(1.442695041F));
  const Vec<float> whole = hn::ConvertTo(Tag<float>(), n);
  // ln 2 is taken off in two parts. The first has few enough bits for its product to be exact.
  const Vec<float> r = hn::NegMulAdd(whole, splat(1.428606820e-6F),
                                     hn::NegMulAdd(whole, splat(0.693145751953125F), x));
  // As |r| <= 0.35, seven terms of Taylor's series reach a float's precision.
  Vec<float> sum = splat(1.0F / 5040);
  for (const float term : {1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 1.0F / 2}) {
    sum = hn::MulAdd(sum, r, splat(term));
  }
  return {n, hn::MulAdd(sum * r, r, r)};
}

HWY_INLINE Vec<float> two_to_the(Vec<int32_t> n) {
  return hn::BitCast(Tag<float>(), hn::ShiftLeft<23>(n + splat<int32_t>(127)));
}

HWY_INLINE Vec<float> exp(Vec<float> x) {
  // Far below the range the answer is 0. Computing it by underflow would be very slow on some
  // chips.
  const auto vanishes = x < splat(-104.0F);
  const auto [n, rest] = split_exp(hn::IfThenZeroElse(vanishes, hn::Min(x, splat(89.0F))));
  // Scaling in two halves lets the result overflow, or become subnormal, by itself.
  const Vec<int32_t> half = hn::ShiftRight<1>(n);
  const Vec<float> result = (rest + splat(1.0F)) * two_to_the(half) * two_to_the(n - half);
  return hn::IfThenElse(hn::IsNaN(x), x, hn::IfThenZeroElse(vanishes, result));
}
// [exp]

/// (e^2x - 1) / (e^2x + 1), with the subtraction done before anything is rounded away.
HWY_INLINE Vec<float> tanh(Vec<float> x) {
  const Vec<float> magnitude = hn::Min(hn::Abs(x), splat(10.0F));
  const auto [n, rest] = split_exp(magnitude + magnitude);
  const Vec<float> scale = two_to_the(n);
  const Vec<float> less_one = hn::MulAdd(scale, rest, scale - splat(1.0F));
  return hn::IfThenElse(hn::IsNaN(x), x, hn::CopySignToAbs(less_one / (less_one + splat(2.0F)), x));
}

HWY_INLINE Vec<double> exp(Vec<double> x) { return library::exp(x); }
HWY_INLINE Vec<double> tanh(Vec<double> x) { return library::tanh(x); }

}  // namespace at::native::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
