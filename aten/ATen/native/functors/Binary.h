/// \file
/// The arithmetic of the pointwise operators that take several tensors. See Note [Functors].
#pragma once

#include <ATen/native/functors/Unary.h>
#include <c10/util/BFloat16.h>
#include <c10/util/Half.h>

#include <numbers>
#include <type_traits>

namespace at::native::functors {

// [add]
template <class T>
struct Add {
  static constexpr bool kTakesExactNumbers = true;
  T alpha;
  C10_HOST_DEVICE T operator()(T a, T b) const { return a + alpha * b; }
};
// [add]

template <class T>
struct Mul {
  static constexpr bool kTakesExactNumbers = true;
  static constexpr bool kScales = true;
  C10_HOST_DEVICE T operator()(T a, T b) const { return a * b; }
};

template <class T>
struct Div {
  static constexpr bool kTakesExactNumbers = true;
  static constexpr bool kScales = true;
  C10_HOST_DEVICE T operator()(T a, T b) const { return a / b; }
};

/// The lowest integer over -1 overflows, which traps on x86.
template <class T>
C10_HOST_DEVICE bool is_minus_one(T x) {
  return std::is_signed_v<T> && x == static_cast<T>(-1);
}

template <class T>
struct Fmod {
  static constexpr bool kDivides = true;
  C10_HOST_DEVICE T operator()(T a, T b) const {
    if constexpr (std::integral<T>) {
      return is_minus_one(b) ? 0 : a % b;
    } else {
      return std::fmod(a, b);
    }
  }
};

template <class T>
C10_HOST_DEVICE bool has_other_sign(T rest, T divisor) {
  return rest != 0 && (rest < T{0}) != (divisor < T{0});
}

template <class T>
struct Remainder {
  static constexpr bool kDivides = true;
  C10_HOST_DEVICE T operator()(T a, T b) const {
    const T rest = Fmod<T>()(a, b);
    return has_other_sign(rest, b) ? rest + b : rest;
  }
};

template <class T>
struct DivTrunc {
  static constexpr bool kTakesExactNumbers = true;
  static constexpr bool kScales = true;
  static constexpr bool kDivides = true;
  C10_HOST_DEVICE T operator()(T a, T b) const {
    if constexpr (std::integral<T>) {
      return is_minus_one(b) ? -a : a / b;
    } else {
      return std::trunc(a / b);
    }
  }
};

/// Between 16-bit tensors, the quotient is rounded to their precision before it is cut.
template <class T>
struct DivTruncNarrow {
  T is_half;
  C10_HOST_DEVICE T operator()(T a, T b) const {
    const auto quotient = static_cast<float>(a / b);
    return std::trunc(is_half != 0 ? static_cast<float>(c10::Half(quotient))
                                   : static_cast<float>(c10::BFloat16(quotient)));
  }
};

template <class T>
struct DivFloor {
  static constexpr bool kTakesExactNumbers = true;
  static constexpr bool kScales = true;
  static constexpr bool kDivides = true;
  C10_HOST_DEVICE T operator()(T a, T b) const {
    const T rest = Fmod<T>()(a, b);
    const T borrow = has_other_sign(rest, b) ? 1 : 0;
    if constexpr (std::integral<T>) {
      return DivTrunc<T>()(a, b) - borrow;
    } else {
      // floor(a / b) would be wrong where the division rounds up to a whole number, as in 1 // 0.1.
      const T quotient = std::nearbyint((a - rest) / b) - borrow;
      if (b == 0) return a / b;
      return quotient == 0 ? std::copysign(T{0}, a / b) : quotient;
    }
  }
};

template <class T>
struct Pow {
  C10_HOST_DEVICE T operator()(T base, T exponent) const {
    if constexpr (std::integral<T>) {
      // A negative power is a fraction, which is cut to 0 unless the base is 1 or -1.
      if (exponent < T{0}) {
        if (is_minus_one(base)) return (exponent & 1) != 0 ? base : 1;
        return base == 1 ? 1 : 0;
      }
      T result = 1;
      for (; exponent != 0; exponent >>= 1, base *= base) {
        if ((exponent & 1) != 0) result *= base;
      }
      return result;
    } else {
      return std::pow(base, exponent);
    }
  }
};

template <class T>
struct Maximum {
  C10_HOST_DEVICE T operator()(T a, T b) const { return ((a > b) | is_nan(a)) ? a : b; }
};

template <class T>
struct Minimum {
  C10_HOST_DEVICE T operator()(T a, T b) const { return ((a < b) | is_nan(a)) ? a : b; }
};

template <class T>
struct Fmax {
  C10_HOST_DEVICE T operator()(T a, T b) const { return ((a > b) | is_nan(b)) ? a : b; }
};

template <class T>
struct Fmin {
  C10_HOST_DEVICE T operator()(T a, T b) const { return ((a < b) | is_nan(b)) ? a : b; }
};

template <class T>
struct Logaddexp {
  C10_HOST_DEVICE T operator()(T a, T b) const {
    // Two equal infinities have no difference.
    return Maximum<T>()(a, b) + std::log1p(std::exp(a == b ? T{0} : -std::abs(a - b)));
  }
};

template <class T>
struct Logaddexp2 {
  C10_HOST_DEVICE T operator()(T a, T b) const {
    const T smaller = std::exp2(a == b ? T{0} : -std::abs(a - b));
    return Maximum<T>()(a, b) + std::log1p(smaller) * std::numbers::log2e_v<T>;
  }
};

/// A whole exponent is added to that of `x`, so the power of 2 need not fit in a `T` by itself.
template <class T>
struct Ldexp {
  C10_HOST_DEVICE T operator()(T x, T exponent) const {
    const bool is_whole = exponent == std::trunc(exponent) && std::abs(exponent) < T{1e6};
    return is_whole ? std::ldexp(x, static_cast<int>(exponent)) : x * std::exp2(exponent);
  }
};

/// Euclid's algorithm, on magnitudes that are unsigned so that the most negative one fits.
template <class T>
struct Gcd {
  C10_HOST_DEVICE T operator()(T a, T b) const {
    using Magnitude = std::make_unsigned_t<T>;
    const auto magnitude = [](T x) {
      const auto bits = static_cast<Magnitude>(x);
      return x > 0 ? bits : static_cast<Magnitude>(0 - bits);
    };
    Magnitude x = magnitude(a);
    Magnitude y = magnitude(b);
    while (y != 0) {
      const Magnitude rest = x % y;
      x = y;
      y = rest;
    }
    return static_cast<T>(x);
  }
};

template <class T>
struct Lcm {
  C10_HOST_DEVICE T operator()(T a, T b) const {
    const T divisor = Gcd<T>()(a, b);
    return divisor == 0 ? T{0} : Abs<T>()(static_cast<T>(a / divisor * b));
  }
};

template <class T>
struct Heaviside {
  C10_HOST_DEVICE T operator()(T x, T at_zero) const { return x == 0 ? at_zero : T(x > 0); }
};

template <class T>
struct Xlogy {
  C10_HOST_DEVICE T operator()(T x, T y) const {
    return x == 0 && !is_nan(y) ? 0 : x * std::log(y);
  }
};

/// Counts from the nearer end, so that both ends are exact.
template <class T>
struct Lerp {
  static constexpr bool kTakesExactNumbers = true;
  C10_HOST_DEVICE T operator()(T start, T end, T weight) const {
    const T span = end - start;
    return std::abs(weight) < T{0.5} ? start + weight * span : end - (1 - weight) * span;
  }
};

template <class T>
struct Clamp {
  C10_HOST_DEVICE T operator()(T x, T low, T high) const {
    return Minimum<T>()(Maximum<T>()(x, low), high);
  }
};

template <class T>
struct Addcmul {
  T value;
  C10_HOST_DEVICE T operator()(T x, T a, T b) const { return x + value * a * b; }
};

template <class T>
struct Addcdiv {
  T value;
  C10_HOST_DEVICE T operator()(T x, T a, T b) const { return x + value * a / b; }
};

template <class T>
struct Where {
  C10_HOST_DEVICE T operator()(bool condition, T a, T b) const { return condition ? a : b; }
};

template <class T>
C10_HOST_DEVICE bool is_whole_shift(T count) {
  return static_cast<std::make_unsigned_t<T>>(count) >= 8 * sizeof(T);
}

template <class T>
struct ShiftLeft {
  C10_HOST_DEVICE T operator()(T a, T count) const {
    return is_whole_shift(count) ? 0 : a << count;
  }
};

template <class T>
struct ShiftRight {
  C10_HOST_DEVICE T operator()(T a, T count) const {
    return is_whole_shift(count) ? static_cast<T>(a < T{0} ? -1 : 0) : a >> count;
  }
};

#define AT_OPERATOR_FUNCTOR(Name, Result, expression)                          \
  template <class T>                                                           \
  struct Name {                                                                \
    C10_HOST_DEVICE Result operator()(T a, T b) const { return (expression); } \
  };
AT_OPERATOR_FUNCTOR(Atan2, T, std::atan2(a, b))
AT_OPERATOR_FUNCTOR(Hypot, T, std::hypot(a, b))
AT_OPERATOR_FUNCTOR(Copysign, T, std::copysign(a, b))
AT_OPERATOR_FUNCTOR(BitwiseAnd, T, (a & b))
AT_OPERATOR_FUNCTOR(BitwiseOr, T, a | b)
AT_OPERATOR_FUNCTOR(BitwiseXor, T, a ^ b)
AT_OPERATOR_FUNCTOR(LogicalAnd, bool, (a != 0) & (b != 0))
AT_OPERATOR_FUNCTOR(LogicalOr, bool, (a != 0) | (b != 0))
AT_OPERATOR_FUNCTOR(LogicalXor, bool, (a != 0) != (b != 0))
AT_OPERATOR_FUNCTOR(Eq, bool, a == b)
AT_OPERATOR_FUNCTOR(Ne, bool, a != b)
AT_OPERATOR_FUNCTOR(Lt, bool, a < b)
AT_OPERATOR_FUNCTOR(Le, bool, a <= b)
AT_OPERATOR_FUNCTOR(Gt, bool, a > b)
AT_OPERATOR_FUNCTOR(Ge, bool, a >= b)
#undef AT_OPERATOR_FUNCTOR

}  // namespace at::native::functors
