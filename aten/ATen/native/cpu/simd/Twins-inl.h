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

/// Formula 26.2.17 of Abramowitz and Stegun, which is within 1e-7 and needs only one exponential.
HWY_INLINE Vec<float> normal_cdf(Vec<float> x) {
  const Vec<float> t = splat(1.0F) / hn::MulAdd(hn::Abs(x), splat(0.2316419F), splat(1.0F));
  Vec<float> sum = splat(1.330274429F);
  for (const float term : {-1.821255978F, 1.781477937F, -0.356563782F, 0.319381530F}) {
    sum = hn::MulAdd(sum, t, splat(term));
  }
  const Vec<float> tail = sum * t * splat(functors::kNormalPeak<float>) * exp(x * x * splat(-0.5F));
  return hn::IfThenElse(x < splat(0.0F), tail, splat(1.0F) - tail);
}

HWY_INLINE Vec<double> normal_cdf(Vec<double> x) {
  return library::erfc(x * splat(-std::numbers::sqrt2 / 2)) * splat(0.5);
}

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

#define AT_TWIN(Name, expression)                                          \
  template <class T>                                                       \
  HWY_INLINE Vec<T> twin(const functors::Name<T>& /*functor*/, Vec<T> x) { \
    return expression;                                                     \
  }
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
AT_TWIN(Asin, library::asin(x))
AT_TWIN(Acos, library::acos(x))
AT_TWIN(Atan, library::atan(x))
AT_TWIN(Tanh, tanh(x))
AT_TWIN(Atanh, library::atanh(x))
AT_TWIN(Erf, library::erf(x))
AT_TWIN(Erfc, library::erfc(x))
AT_TWIN(Sigmoid, sigmoid(x))
AT_TWIN(Silu, x / (splat(T{1}) + exp(hn::Neg(x))))
AT_TWIN(Gelu, (x * normal_cdf(x)))
AT_TWIN(GeluTanh, (x * gelu_tanh_gate(x)))
AT_TWIN(Mish, (x * mish_gate(x)))
AT_TWIN(LogSigmoid, hn::IfThenElseZero(x < splat(T{0}), x) - log1p(exp(hn::Neg(hn::Abs(x)))))
#undef AT_TWIN

template <class T>
HWY_INLINE Vec<T> twin(const functors::Logit<T>& functor, Vec<T> x) {
  const Vec<T> low = splat(functor.low);
  const Vec<T> high = splat(functor.high);
  const Vec<T> p = hn::IfThenElse(x < low, low, hn::IfThenElse(x > high, high, x));
  return library::log(p / (splat(T{1}) - p));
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
