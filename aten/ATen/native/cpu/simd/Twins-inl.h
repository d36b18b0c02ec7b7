/// \file
/// Vector twins of the functors that a compiler cannot vectorise by itself.
///
/// A twin is an overload of `twin` that takes the functor and vectors. It must give what the
/// functor gives, to within rounding. See Note [Functors].

#if defined(AT_TWINS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef AT_TWINS_INL_H
#undef AT_TWINS_INL_H
#else
#define AT_TWINS_INL_H
#endif

#include <ATen/native/cpu/simd/VectorMath-inl.h>
#include <ATen/native/functors/Activation.h>
#include <ATen/native/functors/Binary.h>
#include <ATen/native/functors/Polynomials.h>

HWY_BEFORE_NAMESPACE();
namespace at::native::simd::HWY_NAMESPACE {

/// SLEEF's overflows on the largest numbers, where adding 1 changes nothing anyway.
template <class V>
HWY_INLINE V log1p(V x) {
  const auto is_huge = x > splat(Lane<V>{0x1p100});
  if (hn::AllFalse(Tag<Lane<V>>(), is_huge)) return library::log1p(x);
  return hn::IfThenElse(is_huge, library::log(x), library::log1p(x));
}

template <class V>
HWY_INLINE V sigmoid(V x) {
  return splat(Lane<V>{1}) / (splat(Lane<V>{1}) + exp(hn::Neg(x)));
}

/// The highest term comes first. Odd and even terms are summed apart, which halves the number of
/// steps that wait for each other.
template <size_t kTerms>
HWY_INLINE Vec<float> polynomial(Vec<float> x, const float (&terms)[kTerms]) {
  const Vec<float> square = x * x;
  Vec<float> sums[] = {splat(terms[0]), splat(terms[1])};
#pragma GCC unroll 8
  for (size_t i = 2; i < kTerms; ++i)
    sums[i % 2] = hn::MulAdd(sums[i % 2], square, splat(terms[i]));
  return hn::MulAdd(sums[kTerms % 2], x, sums[1 - kTerms % 2]);
}

/// The logarithm of the normal tail is close to a parabola, so the tail is 2 to the power of a
/// polynomial. Both that and the one for 2^r are fits of ours, and the result is within 2e-7. It
/// may lose a NaN, which its callers get back from `x`.
HWY_INLINE Vec<float> normal_cdf(Vec<float> x) {
  const Vec<float> distance = hn::Min(hn::Abs(x), splat(6.0F));
  const Vec<float> power =
      polynomial(distance, {-1.32396415e-06F, 2.17667843e-05F, -0.000105561818F, -0.00032235046F,
                            0.00729058836F, -0.0526405395F, -0.459165941F, -1.15110929F, -1.0F});
  const Vec<float> whole = hn::Round(power);
  Vec<float> tail = polynomial(
      power - whole, {0.00133813F, 0.00966637F, 0.05550381F, 0.24022349F, 0.69314718F, 1.0F});
#if HWY_TARGET == HWY_AVX3
  tail.raw = _mm512_maskz_scalef_ps((distance < splat(6.0F)).raw, tail.raw, whole.raw);
#else
  tail = hn::IfThenElseZero(distance < splat(6.0F), tail * two_to_the(whole));
#endif
  return hn::IfThenElse(x < splat(0.0F), tail, splat(1.0F) - tail);
}

HWY_INLINE Vec<double> normal_cdf(Vec<double> x) {
  return library::erfc(x * splat(-std::numbers::sqrt2 / 2)) * splat(0.5);
}

/// Near 0 it is x times a polynomial in x². Further out, the logarithm of what it lacks of 1 is a
/// polynomial. Both are fits of ours, and the result is within 1.5 ULP.
HWY_INLINE Vec<float> erf(Vec<float> x) {
  const Vec<float> size = at_most(hn::Abs(x), 4.0F);
  const Vec<float> slope =
      polynomial(size * size, {7.88249745e-05F, -0.000801885501F, 0.00518931216F, -0.0268543288F,
                               0.112835974F, -0.37612626F, 0.128379166F});
  const Vec<float> tail =
      exp(polynomial(size, {0.000163235105F, -0.00271654408F, 0.0208998024F, -0.101123184F,
                            -0.640450001F, -1.12569153F, -0.000687309424F}));
  return hn::CopySign(
      hn::IfThenElse(size >= splat(1.0F), splat(1.0F) - tail, hn::MulAdd(slope, size, size)), x);
}

HWY_INLINE Vec<double> erf(Vec<double> x) { return library::erf(x); }

/// For a >= 0, erfc(a) * exp(a²) * (a + 2) is nearly flat, and a fit of ours in (a - 2) / (a + 2).
/// What rounding takes from a² would be magnified, so a fused multiply-add recovers it.
HWY_INLINE Vec<float> erfc(Vec<float> x) {
  if constexpr (!HWY_NATIVE_FMA) return library::erfc(x);
  const Vec<float> size = at_most(hn::Abs(x), 10.5F);
  const Vec<float> inverse = splat(1.0F) / (size + splat(2.0F));
  const Vec<float> t = (size - splat(2.0F)) * inverse;
  Vec<float> sum = splat(-5.16844448e-05F);
  for (const float term :
       {-0.000534789579F, -0.000721615274F, 0.00304862834F, 0.00643349998F, -0.0215046424F,
        -0.0364356153F, 0.279471695F, -0.687160969F, 1.02158272F})
    sum = hn::MulAdd(sum, t, splat(term));
  const Vec<float> square = size * size;
  const Vec<float> scaled = sum * inverse;
  const Vec<float> tail =
      hn::MulAdd(scaled, hn::NegMulAdd(size, size, square), scaled) * exp(hn::Neg(square));
  return hn::IfThenElse(x < splat(0.0F), splat(2.0F) - tail, tail);
}

HWY_INLINE Vec<double> erfc(Vec<double> x) { return library::erfc(x); }

template <class V>
HWY_INLINE V gelu_tanh_gate(V x) {
  using T = Lane<V>;
  return sigmoid(
      x * hn::MulAdd(x * x, splat(functors::kGeluCubic<T>), splat(functors::kGeluLinear<T>)));
}

/// `tanh(log(1 + e))` is `n / (n + 2)`, where `n = e * (e + 2)`. Above 20 it rounds to 1.
template <class V>
HWY_INLINE V mish_gate(V x) {
  const V two = splat(Lane<V>{2});
  const V e = exp(hn::Min(x, splat(Lane<V>{20})));
  const V n = e * (e + two);
  return n / (n + two);
}

namespace rough {
AT_VECTOR_FUNCTION(asin, u35, AT_SLEEF)
AT_VECTOR_FUNCTION(acos, u35, AT_SLEEF)
AT_VECTOR_FUNCTION(atan, u35, AT_SLEEF)
}  // namespace rough

/// Floats are widened for `function`, so that its result is the nearest float and not merely within
/// 1 ULP. Programs expect `4 * atan(1)` and `acos(-1)` to be pi. A rough double is ample for that.
template <class Function, class V>
HWY_INLINE V in_double(Function function, V x) {
  constexpr int64_t kCount = kLanes<Lane<V>>;
  Lane<V> lanes[kCount];
  double wide[kCount];
  store(x, lanes);
  for (int64_t i = 0; i < kCount; ++i) wide[i] = lanes[i];
  for (int64_t i = 0; i < kCount; i += kLanes<double>) store(function(load(wide + i)), wide + i);
  for (int64_t i = 0; i < kCount; ++i) lanes[i] = static_cast<Lane<V>>(wide[i]);
  return load(lanes);
}

#define AT_TWIN(Name, expression)                                          \
  template <class T>                                                       \
  HWY_INLINE Vec<T> twin(const functors::Name<T>& /*functor*/, Vec<T> x) { \
    return expression;                                                     \
  }
#define AT_NEAREST(name)    \
  std::is_same_v<T, double> \
      ? library::name(x)    \
      : in_double([](Vec<double> wide) HWY_ATTR { return rough::name(wide); }, x)
AT_TWIN(Exp, exp(x))
AT_TWIN(Exp2, library::exp2(x))
AT_TWIN(Expm1, library::expm1(x))
AT_TWIN(Log, library::log(x))
AT_TWIN(Log2, library::log2(x))
AT_TWIN(Log10, library::log10(x))
AT_TWIN(Log1p, log1p(x))
AT_TWIN(Sin, library::sin(x))
AT_TWIN(Cos, library::cos(x))
AT_TWIN(Tan, library::tan(x))
AT_TWIN(Asin, AT_NEAREST(asin))
AT_TWIN(Acos, AT_NEAREST(acos))
AT_TWIN(Atan, AT_NEAREST(atan))
AT_TWIN(Tanh, tanh(x))
AT_TWIN(Atanh, library::atanh(x))
AT_TWIN(Erf, erf(x))
AT_TWIN(Erfc, erfc(x))
AT_TWIN(Sigmoid, sigmoid(x))
AT_TWIN(Silu, x / (splat(T{1}) + exp(hn::Neg(x))))
AT_TWIN(Gelu, (x * normal_cdf(x)))
AT_TWIN(GeluTanh, (x * gelu_tanh_gate(x)))
AT_TWIN(Mish, (x * mish_gate(x)))
AT_TWIN(LogSigmoid, hn::IfThenElseZero(x < splat(T{0}), x) - log1p(exp(hn::Neg(hn::Abs(x)))))
#undef AT_NEAREST
#undef AT_TWIN

/// A twin that is only there to rule out branches, and costs no more than an addition.
template <class Functor>
inline constexpr bool kIsCheapTwin = false;
template <class T>
inline constexpr bool kIsCheapTwin<functors::Clamp<T>> = true;
template <class T>
inline constexpr bool kIsCheapTwin<functors::Hardtanh<T>> = true;

template <std::floating_point T>
HWY_INLINE Vec<T> twin(const functors::Clamp<T>& /*functor*/, Vec<T> x, Vec<T> low, Vec<T> high) {
  return minimum(maximum(x, low), high);
}

template <std::floating_point T>
HWY_INLINE Vec<T> twin(const functors::Hardtanh<T>& functor, Vec<T> x) {
  return minimum(maximum(x, splat(functor.low)), splat(functor.high));
}

template <class V>
HWY_INLINE V hard_gate(V x) {
  const V shifted = x + splat(Lane<V>{3});
  const V six = splat(Lane<V>{6});
  return hn::IfThenZeroElse(shifted < splat(Lane<V>{0}),
                            hn::IfThenElse(shifted > six, six, shifted));
}

template <class T>
HWY_INLINE Vec<T> twin(const functors::Hardsigmoid<T>& /*functor*/, Vec<T> x) {
  return hard_gate(x) / splat(T{6});
}

template <class T>
HWY_INLINE Vec<T> twin(const functors::Hardswish<T>& /*functor*/, Vec<T> x) {
  return x * hard_gate(x) / splat(T{6});
}

/// SLEEF's hyperbolic functions give up a little before the result overflows.
template <class Functor, class V>
HWY_INLINE V unless_huge(const Functor& functor, V x, V result) {
  const auto is_huge = hn::Abs(x) > splat(Lane<V>{88});
  if (hn::AllFalse(Tag<Lane<V>>(), is_huge)) return result;
  return hn::IfThenElse(is_huge, lane_by_lane(functor, x), result);
}

template <class T>
HWY_INLINE Vec<T> twin(const functors::Sinh<T>& functor, Vec<T> x) {
  return unless_huge(functor, x, library::sinh(x));
}

template <class T>
HWY_INLINE Vec<T> twin(const functors::Cosh<T>& functor, Vec<T> x) {
  return unless_huge(functor, x, library::cosh(x));
}

template <class T>
HWY_INLINE Vec<T> twin(const functors::Atan2<T>& /*functor*/, Vec<T> y, Vec<T> x) {
  return library::atan2(y, x);
}

template <class T>
HWY_INLINE Vec<T> twin(const functors::Hypot<T>& /*functor*/, Vec<T> x, Vec<T> y) {
  return library::hypot(x, y);
}

template <std::floating_point T>
HWY_INLINE Vec<T> twin(const functors::Pow<T>& /*functor*/, Vec<T> base, Vec<T> exponent) {
  return library::pow(base, exponent);
}

/// A fused multiply-add finds what is left with no rounding, so long as the whole quotient is small
/// enough to be exact. Division may round that up by one, and then the rest is negative.
template <class V>
HWY_INLINE V fmod(V a, V b) {
  using T = Lane<V>;
  const V quotient = hn::Trunc(hn::Abs(a / b));
  const auto is_exact = hn::And(quotient < splat(T{0x1p22}), hn::IsFinite(b));
  if (!HWY_NATIVE_FMA || !hn::AllTrue(Tag<T>(), is_exact)) {
    return lane_by_lane(functors::Fmod<T>(), a, b);
  }
  const V rest = hn::NegMulAdd(quotient, hn::Abs(b), hn::Abs(a));
  const V mended = hn::NegMulAdd(quotient - splat(T{1}), hn::Abs(b), hn::Abs(a));
  return hn::CopySign(hn::IfThenElse(rest < splat(T{0}), mended, rest), a);
}

template <class V>
HWY_INLINE auto has_other_sign(V rest, V divisor) {
  const V zero = splat(Lane<V>{0});
  return hn::AndNot(rest == zero, hn::Xor(rest < zero, divisor < zero));
}

template <std::floating_point T>
HWY_INLINE Vec<T> twin(const functors::Fmod<T>& /*functor*/, Vec<T> a, Vec<T> b) {
  return fmod(a, b);
}

template <std::floating_point T>
HWY_INLINE Vec<T> twin(const functors::Remainder<T>& /*functor*/, Vec<T> a, Vec<T> b) {
  const Vec<T> rest = fmod(a, b);
  return hn::IfThenElse(has_other_sign(rest, b), rest + b, rest);
}

template <std::floating_point T>
HWY_INLINE Vec<T> twin(const functors::DivFloor<T>& /*functor*/, Vec<T> a, Vec<T> b) {
  const Vec<T> zero = splat(T{0});
  const Vec<T> rest = fmod(a, b);
  const Vec<T> quotient =
      hn::Round((a - rest) / b) - hn::IfThenElseZero(has_other_sign(rest, b), splat(T{1}));
  return hn::IfThenElse(b == zero, a / b,
                        hn::IfThenElse(quotient == zero, hn::CopySign(zero, a / b), quotient));
}

template <class T>
HWY_INLINE Vec<T> twin(const functors::Logit<T>& functor, Vec<T> x) {
  const Vec<T> low = splat(functor.low);
  const Vec<T> high = splat(functor.high);
  const Vec<T> p = hn::IfThenElse(x < low, low, hn::IfThenElse(x > high, high, x));
  return library::log(p / (splat(T{1}) - p));
}

/// Lanes that have one low degree take the steps of the recurrence together.
template <class T>
HWY_INLINE Vec<T> twin(const functors::Polynomial<T>& functor, Vec<T> x, Vec<T> n) {
  const T degree = hn::GetLane(n);
  if (!(degree >= 0 && degree <= functors::kLowDegree) ||
      !hn::AllTrue(Tag<T>(), n == splat(degree)))
    return lane_by_lane(functor, x, n);
  const auto kind = static_cast<functors::PolynomialKind>(static_cast<int>(functor.kind));
  const auto recur = [&](Vec<double> place) HWY_ATTR {
    if (functor.is_shifted != 0) place = place + place - splat(1.0);
    Vec<double> earlier = splat(0.0);
    Vec<double> value = splat(1.0);
    for (int k = 0; k < static_cast<int>(degree); ++k) {
      const auto [a, b, c, d] = functors::recurrence_step(kind, k);
      const Vec<double> sum = (splat(a) * place + splat(b)) * value - splat(c) * earlier;
      earlier = value;
      value = d == 1 ? sum : sum / splat(d);
    }
    return value;
  };
  return in_double(recur, x);
}

template <class T>
HWY_INLINE Vec<T> twin(const functors::Xlogy<T>& /*functor*/, Vec<T> x, Vec<T> y) {
  return hn::IfThenZeroElse(hn::AndNot(hn::IsNaN(y), x == splat(T{0})), x * library::log(y));
}

template <class T>
HWY_INLINE Vec<T> twin(const functors::Logaddexp<T>& /*functor*/, Vec<T> a, Vec<T> b) {
  const Vec<T> gap = hn::IfThenZeroElse(a == b, hn::Abs(a - b));
  return hn::IfThenElse(a > b, a, b) + log1p(exp(hn::Neg(gap)));
}

template <class T>
HWY_INLINE Vec<T> twin(const functors::Elu<T>& functor, Vec<T> x) {
  const Vec<T> below = splat(functor.alpha) * library::expm1(x * splat(functor.rate));
  return splat(functor.scale) * hn::IfThenElse(x <= splat(T{0}), below, x);
}

template <class T>
HWY_INLINE Vec<T> twin(const functors::EluBackward<T>& functor, Vec<T> grad, Vec<T> x) {
  const Vec<T> below = splat(functor.alpha * functor.rate) * exp(x * splat(functor.rate));
  return grad * splat(functor.scale) * hn::IfThenElse(x > splat(T{0}), splat(T{1}), below);
}

template <class T>
HWY_INLINE Vec<T> twin(const functors::Glu<T>& /*functor*/, Vec<T> x, Vec<T> gate) {
  return x * sigmoid(gate);
}

template <class T>
HWY_INLINE Vec<T> twin(const functors::GeluBackward<T>& /*functor*/, Vec<T> grad, Vec<T> x) {
  const Vec<T> density = splat(functors::kNormalPeak<T>) * exp(x * x * splat(T{-0.5}));
  return grad * hn::MulAdd(x, density, normal_cdf(x));
}

template <class T>
HWY_INLINE Vec<T> twin(const functors::GeluTanhBackward<T>& /*functor*/, Vec<T> grad, Vec<T> x) {
  const Vec<T> gate = gelu_tanh_gate(x);
  const Vec<T> slope =
      hn::MulAdd(x * x, splat(3 * functors::kGeluCubic<T>), splat(functors::kGeluLinear<T>));
  return grad * hn::MulAdd(x * gate * (splat(T{1}) - gate), slope, gate);
}

template <class T>
HWY_INLINE Vec<T> twin(const functors::SiluBackward<T>& /*functor*/, Vec<T> grad, Vec<T> x) {
  const Vec<T> gate = sigmoid(x);
  return grad * gate * hn::MulAdd(x, splat(T{1}) - gate, splat(T{1}));
}

template <class T>
HWY_INLINE Vec<T> twin(const functors::MishBackward<T>& /*functor*/, Vec<T> grad, Vec<T> x) {
  const Vec<T> gate = mish_gate(x);
  return grad * hn::MulAdd(x * sigmoid(x), hn::NegMulAdd(gate, gate, splat(T{1})), gate);
}

template <class T>
HWY_INLINE Vec<T> twin(const functors::Softplus<T>& functor, Vec<T> x) {
  const Vec<T> beta = splat(functor.beta);
  return hn::IfThenElse(x * beta > splat(functor.threshold), x, log1p(exp(x * beta)) / beta);
}

template <class T>
HWY_INLINE Vec<T> twin(const functors::SoftplusBackward<T>& functor, Vec<T> grad, Vec<T> x) {
  const Vec<T> scaled = x * splat(functor.beta);
  return hn::IfThenElse(scaled > splat(functor.threshold), grad, grad * sigmoid(scaled));
}

template <class T>
HWY_INLINE Vec<T> twin(const functors::LogSigmoidBackward<T>& /*functor*/, Vec<T> grad, Vec<T> x) {
  return grad * sigmoid(hn::Neg(x));
}

}  // namespace at::native::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
