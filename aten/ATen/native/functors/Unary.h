/// \file
/// The arithmetic of the pointwise operators that take one tensor. See Note [Functors].
#pragma once

#include <c10/macros/Macros.h>

#include <cmath>
#include <concepts>
#include <limits>
#include <numbers>

namespace at::native::functors {

// Each of these is the function of that name in <cmath>.
#define AT_CMATH_FUNCTOR(Name, function)                                 \
  template <class T>                                                     \
  struct Name {                                                          \
    C10_HOST_DEVICE T operator()(T x) const { return std::function(x); } \
  };
AT_CMATH_FUNCTOR(Sqrt, sqrt)
AT_CMATH_FUNCTOR(Exp, exp)
AT_CMATH_FUNCTOR(Exp2, exp2)
AT_CMATH_FUNCTOR(Expm1, expm1)
AT_CMATH_FUNCTOR(Log, log)
AT_CMATH_FUNCTOR(Log2, log2)
AT_CMATH_FUNCTOR(Log10, log10)
AT_CMATH_FUNCTOR(Log1p, log1p)
AT_CMATH_FUNCTOR(Sin, sin)
AT_CMATH_FUNCTOR(Cos, cos)
AT_CMATH_FUNCTOR(Tan, tan)
AT_CMATH_FUNCTOR(Asin, asin)
AT_CMATH_FUNCTOR(Acos, acos)
AT_CMATH_FUNCTOR(Atan, atan)
AT_CMATH_FUNCTOR(Sinh, sinh)
AT_CMATH_FUNCTOR(Cosh, cosh)
AT_CMATH_FUNCTOR(Tanh, tanh)
AT_CMATH_FUNCTOR(Asinh, asinh)
AT_CMATH_FUNCTOR(Acosh, acosh)
AT_CMATH_FUNCTOR(Atanh, atanh)
AT_CMATH_FUNCTOR(Erf, erf)
AT_CMATH_FUNCTOR(Erfc, erfc)
AT_CMATH_FUNCTOR(Floor, floor)
AT_CMATH_FUNCTOR(Ceil, ceil)
AT_CMATH_FUNCTOR(Trunc, trunc)
AT_CMATH_FUNCTOR(Round, nearbyint)
#undef AT_CMATH_FUNCTOR

template <class T>
C10_HOST_DEVICE bool is_nan(T x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}

template <class T>
struct Identity {
  C10_HOST_DEVICE T operator()(T x) const { return x; }
};

// These two exist for the sake of complex numbers: see Complex.h.
template <class T>
struct Conj {
  C10_HOST_DEVICE T operator()(T x) const { return x; }
};

template <class T>
struct Angle {
  C10_HOST_DEVICE T operator()(T x) const {
    return is_nan(x) ? x : x < 0 ? std::numbers::pi_v<T> : T(0);
  }
};

template <class T>
struct Abs {
  C10_HOST_DEVICE T operator()(T x) const {
    if constexpr (std::is_floating_point_v<T>) {
      return std::abs(x);
    } else {  // The least integer wraps round to itself, which std::abs() leaves undefined.
      return x > 0 ? x : static_cast<T>(-x);
    }
  }
};

template <class T>
struct Neg {
  C10_HOST_DEVICE T operator()(T x) const { return static_cast<T>(-x); }
};

template <class T>
struct Sign {
  C10_HOST_DEVICE T operator()(T x) const {
    return (x > T{0} ? T{1} : T{0}) - (x < T{0} ? T{1} : T{0});
  }
};

template <class T>
struct Signbit {
  C10_HOST_DEVICE bool operator()(T x) const { return std::signbit(x); }
};

template <class T>
struct Reciprocal {
  C10_HOST_DEVICE T operator()(T x) const { return 1 / x; }
};

template <class T>
struct Rsqrt {
  C10_HOST_DEVICE T operator()(T x) const { return 1 / std::sqrt(x); }
};

template <class T>
struct Square {
  C10_HOST_DEVICE T operator()(T x) const { return x * x; }
};

template <class T>
struct Cube {
  C10_HOST_DEVICE T operator()(T x) const { return x * x * x; }
};

template <class T>
struct Frac {
  C10_HOST_DEVICE T operator()(T x) const { return x - std::trunc(x); }
};

template <class T>
struct BitwiseNot {
  C10_HOST_DEVICE T operator()(T x) const { return static_cast<T>(~x); }
};

template <class T>
struct LogicalNot {
  C10_HOST_DEVICE bool operator()(T x) const { return x == 0; }
};

template <class T>
struct IsNan {
  C10_HOST_DEVICE bool operator()(T x) const { return is_nan(x); }
};

template <class T>
struct IsInf {
  C10_HOST_DEVICE bool operator()(T x) const {
    return std::floating_point<T> && std::abs(x) == std::numeric_limits<T>::infinity();
  }
};

template <class T>
struct Logit {
  T low;
  T high;
  C10_HOST_DEVICE T operator()(T x) const {
    const T p = x < low ? low : (x > high ? high : x);
    return std::log(p / (1 - p));
  }
};

template <class T>
struct LogitBackward {
  T low;
  T high;
  T outside;  ///< 0 where `logit` clamps, and NaN where it has no value.
  C10_HOST_DEVICE T operator()(T grad, T x) const {
    const T slope = grad / (x * (1 - x));
    return ((x < low) | (x > high)) ? outside : slope;
  }
};

template <class T>
struct NanToNum {
  T for_nan;
  T for_top;
  T for_bottom;
  C10_HOST_DEVICE T operator()(T x) const {
    const T for_infinity = x > 0 ? for_top : for_bottom;
    return is_nan(x) ? for_nan : (IsInf<T>()(x) ? for_infinity : x);
  }
};

/// One of the factors is 1. The other is a power of ten, which is exact where its inverse is not.
template <class T>
struct RoundDecimals {
  T up;
  T down;
  C10_HOST_DEVICE T operator()(T x) const { return std::nearbyint(x * up / down) * down / up; }
};

}  // namespace at::native::functors
