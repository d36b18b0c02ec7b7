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
AT_TWIN(Log1p, library::log1p(x))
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
AT_TWIN(Sigmoid, splat(T{1}) / (splat(T{1}) + exp(hn::Neg(x))))
#undef AT_TWIN

}  // namespace at::native::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
