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

// AT_VECTOR_FUNCTION defines `name` for vectors of floats and of doubles. <sleef.h>
// declares only what the whole file is compiled for, so we declare what we call. Clang passes wide
// vectors in memory unless the whole file is compiled for them, whereas SLEEF looks in registers.
// So under Clang, as on other targets, the standard library takes one lane at a time.
#undef AT_SLEEF
#undef AT_SLEEF_OF_TWO
#undef AT_VECTOR_FUNCTION
#define AT_SLEEF(name, T, symbol)                                 \
  extern "C" decltype(Vec<T>::raw) symbol(decltype(Vec<T>::raw)); \
  HWY_INLINE Vec<T> name(Vec<T> x) { return Vec<T>{symbol(x.raw)}; }
#define AT_SLEEF_OF_TWO(name, T, symbol)                                                 \
  extern "C" decltype(Vec<T>::raw) symbol(decltype(Vec<T>::raw), decltype(Vec<T>::raw)); \
  HWY_INLINE Vec<T> name(Vec<T> x, Vec<T> y) { return Vec<T>{symbol(x.raw, y.raw)}; }
#if HWY_TARGET == HWY_AVX3 && !defined(__clang__)
#define AT_VECTOR_FUNCTION(name, accuracy, define)           \
  define(name, float, Sleef_##name##f16_##accuracy##avx512f) \
      define(name, double, Sleef_##name##d8_##accuracy##avx512f)
#elif HWY_TARGET == HWY_AVX2 && !defined(__clang__)
#define AT_VECTOR_FUNCTION(name, accuracy, define)       \
  define(name, float, Sleef_##name##f8_##accuracy##avx2) \
      define(name, double, Sleef_##name##d4_##accuracy##avx2)
#elif HWY_TARGET == HWY_SSE4
#define AT_VECTOR_FUNCTION(name, accuracy, define)       \
  define(name, float, Sleef_##name##f4_##accuracy##sse4) \
      define(name, double, Sleef_##name##d2_##accuracy##sse4)
#elif HWY_TARGET == HWY_NEON && HWY_ARCH_ARM_A64
#define AT_VECTOR_FUNCTION(name, accuracy, define)          \
  define(name, float, Sleef_##name##f4_##accuracy##advsimd) \
      define(name, double, Sleef_##name##d2_##accuracy##advsimd)
#else
#define AT_VECTOR_FUNCTION(name, accuracy, define)                              \
  template <class... V>                                                         \
  HWY_INLINE auto name(V... x) {                                                \
    return lane_by_lane([](auto... lane) { return std::name(lane...); }, x...); \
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

template <class T>
HWY_INLINE Vec<T> load(const T* in) {
  return hn::LoadU(Tag<T>(), in);
}

template <class T>
HWY_INLINE void store(Vec<T> vector, T* out) {
  hn::StoreU(vector, Tag<T>(), out);
}

template <class V>
HWY_INLINE Lane<V> sum_of_lanes(V vector) {
  return hn::GetLane(hn::SumOfLanes(Tag<Lane<V>>(), vector));
}

/// The first `count` lanes from `in`, and `padding` in the others.
template <class T>
HWY_INLINE Vec<T> load_some(const T* in, int64_t count, T padding) {
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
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
#if HWY_TARGET == HWY_AVX3
  hn::BlendedStore(vector, hn::FirstN(Tag<T>(), static_cast<size_t>(count)), Tag<T>(), out);
#else  // AVX2 has a masked store too, but on some processors it is very slow.
  T lanes[kLanes<T>];
  hn::StoreU(vector, Tag<T>(), lanes);
  for (int64_t i = 0; i < kLanes<T>; ++i) {
    if (i < count) out[i] = lanes[i];
  }
#endif
}

/// `out[i] = function(in[i]...)`. The tail runs through the same vector code as the body, so that
/// an element's result does not depend on where it stands.
template <class T, class Function, class... In>
HWY_INLINE void map_vectors(T* out, int64_t count, const Function function, const In*... in) {
  int64_t i = 0;
  for (; i + kLanes<T> <= count; i += kLanes<T>) {
    hn::StoreU(function(hn::LoadU(Tag<T>(), in + i)...), Tag<T>(), out + i);
  }
  if (i < count) store_some(function(load_some(in + i, count - i, T{1})...), out + i, count - i);
}

/// `function` of each lane, or of each pair of lanes.
template <class Function, class V>
HWY_INLINE V lane_by_lane(Function function, V x) {
  Lane<V> lanes[kLanes<Lane<V>>];
  store(x, lanes);
  for (Lane<V>& lane : lanes) lane = function(lane);
  return load(lanes);
}

template <class Function, class V>
HWY_INLINE V lane_by_lane(Function function, V x, V y) {
  Lane<V> lanes[kLanes<Lane<V>>];
  Lane<V> others[kLanes<Lane<V>>];
  store(x, lanes);
  store(y, others);
  for (int64_t i = 0; i < kLanes<Lane<V>>; ++i) lanes[i] = function(lanes[i], others[i]);
  return load(lanes);
}

/// The larger and the smaller. Unlike Highway's, these keep a NaN on every target. The instructions
/// of x86 give their second operand unless the first wins, so only a NaN in the first needs care.
inline constexpr bool kKeepsSecond = HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4;

template <class V>
HWY_INLINE V maximum(V a, V b) {
  if constexpr (kKeepsSecond) return hn::IfThenElse(hn::IsNaN(a), a, hn::Max(a, b));
  return hn::IfThenElse(hn::Or(a > b, hn::IsNaN(a)), a, b);
}

template <class V>
HWY_INLINE V minimum(V a, V b) {
  if constexpr (kKeepsSecond) return hn::IfThenElse(hn::IsNaN(a), a, hn::Min(a, b));
  return hn::IfThenElse(hn::Or(a < b, hn::IsNaN(a)), a, b);
}

/// The maths library's functions, each with its greatest error: u10 is 1.0 ULP.
namespace library {
AT_VECTOR_FUNCTION(exp, u10, AT_SLEEF)
AT_VECTOR_FUNCTION(exp2, u10, AT_SLEEF)
AT_VECTOR_FUNCTION(expm1, u10, AT_SLEEF)
AT_VECTOR_FUNCTION(log, u10, AT_SLEEF)
AT_VECTOR_FUNCTION(log2, u10, AT_SLEEF)
AT_VECTOR_FUNCTION(log10, u10, AT_SLEEF)
AT_VECTOR_FUNCTION(log1p, u10, AT_SLEEF)
AT_VECTOR_FUNCTION(sin, u10, AT_SLEEF)
AT_VECTOR_FUNCTION(cos, u10, AT_SLEEF)
AT_VECTOR_FUNCTION(tan, u10, AT_SLEEF)
AT_VECTOR_FUNCTION(asin, u10, AT_SLEEF)
AT_VECTOR_FUNCTION(acos, u10, AT_SLEEF)
AT_VECTOR_FUNCTION(atan, u10, AT_SLEEF)
AT_VECTOR_FUNCTION(tanh, u10, AT_SLEEF)
AT_VECTOR_FUNCTION(atanh, u10, AT_SLEEF)
AT_VECTOR_FUNCTION(erf, u10, AT_SLEEF)
AT_VECTOR_FUNCTION(erfc, u15, AT_SLEEF)
AT_VECTOR_FUNCTION(sinh, u10, AT_SLEEF)
AT_VECTOR_FUNCTION(cosh, u10, AT_SLEEF)
AT_VECTOR_FUNCTION(atan2, u10, AT_SLEEF_OF_TWO)
AT_VECTOR_FUNCTION(hypot, u05, AT_SLEEF_OF_TWO)
AT_VECTOR_FUNCTION(pow, u10, AT_SLEEF_OF_TWO)
}  // namespace library

/// Within 3.5 ULP, which is enough for making random numbers.
namespace rough {
AT_VECTOR_FUNCTION(log, u35, AT_SLEEF)
}  // namespace rough

// [exp]
/// e^x is 2^n * (1 + rest), where n is the integer nearest to x / ln 2.
struct SplitExp {
  Vec<float> n;
  Vec<float> rest;
};

/// A float this large has no fraction, so adding it rounds, and leaves n + 127 in the lowest bits.
inline constexpr float kRounder = 0x1.8p23F + 127;

HWY_INLINE SplitExp split_exp(Vec<float> x) {
  const Vec<float> n = hn::MulAdd(x, splat(1.442695041F), splat(kRounder)) - splat(kRounder);
  // ln 2 is taken off in two parts. The first has few enough bits for its product to be exact.
  const Vec<float> r =
      hn::NegMulAdd(n, splat(1.428606820e-6F), hn::NegMulAdd(n, splat(0.693145751953125F), x));
  // A fit to (e^r - 1 - r) / r^2 over |r| <= 0.35, at Chebyshev's nodes.
  Vec<float> sum = splat(0.00139263806F);
  for (const float term : {0.00836317763F, 0.0416665516F, 0.16666577F, 0.5F}) {
    sum = hn::MulAdd(sum, r, splat(term));
  }
  return {n, hn::MulAdd(sum * r, r, r)};
}

HWY_INLINE Vec<float> two_to_the(Vec<float> n) {
  const Vec<int32_t> biased = hn::BitCast(Tag<int32_t>(), n + splat(kRounder));
  return hn::BitCast(Tag<float>(), hn::ShiftLeft<23>(biased));
}

/// `limit` where x is above it. Unlike hn::Min, this keeps a NaN on every target.
HWY_INLINE Vec<float> at_most(Vec<float> x, float limit) {
  return hn::IfThenElse(x > splat(limit), splat(limit), x);
}

HWY_INLINE Vec<float> exp(Vec<float> x) {
  // Far below the range the answer is 0. Computing it by underflow would be very slow on some
  // chips.
  const auto vanishes = x < splat(-104.0F);
  const auto [n, rest] = split_exp(hn::IfThenZeroElse(vanishes, at_most(x, 89.0F)));
#if HWY_TARGET == HWY_AVX3
  const Vec<float> result{_mm512_maskz_scalef_ps(0xFFFF, (rest + splat(1.0F)).raw, n.raw)};
#else
  // Scaling in two parts lets the result overflow, or become subnormal, by itself.
  const Vec<float> part = hn::CopySignToAbs(splat(64.0F), n);
  const Vec<float> result = (rest + splat(1.0F)) * two_to_the(n - part) * two_to_the(part);
#endif
  return hn::IfThenZeroElse(vanishes, result);
}
// [exp]

/// (e^2x - 1) / (e^2x + 1), with the subtraction done before anything is rounded away.
HWY_INLINE Vec<float> tanh(Vec<float> x) {
  const Vec<float> magnitude = at_most(hn::Abs(x), 10.0F);
  const auto [n, rest] = split_exp(magnitude + magnitude);
  const Vec<float> scale = two_to_the(n);
  const Vec<float> less_one = hn::MulAdd(scale, rest, scale - splat(1.0F));
  return hn::CopySignToAbs(less_one / (less_one + splat(2.0F)), x);
}

HWY_INLINE Vec<double> exp(Vec<double> x) { return library::exp(x); }
HWY_INLINE Vec<double> tanh(Vec<double> x) { return library::tanh(x); }

}  // namespace at::native::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
