/// \file
/// The classical orthogonal polynomials. See Note [Functors].
///
/// Each family has a three-term recurrence, which gives degree k + 1 from degrees k and k - 1. They
/// are rare, so all share one functor, whose parameters say which is meant.
#pragma once

#include <ATen/native/functors/Special.h>

namespace at::native::functors {

enum class PolynomialKind : uint8_t {
  ChebyshevT,
  ChebyshevU,
  ChebyshevV,
  ChebyshevW,
  HermiteH,   ///< The physicists'.
  HermiteHe,  ///< The probabilists'.
  Laguerre,
  Legendre
};

/// The polynomial of degree k + 1 is ((a x + b) p - c q) / d, where p and q have degrees k and k
/// - 1. That of degree 0 is 1, and that of degree -1 is 0.
struct RecurrenceStep {
  double a;
  double b;
  double c;
  double d;
};

C10_HOST_DEVICE inline RecurrenceStep recurrence_step(PolynomialKind kind, double k) {
  switch (kind) {
    case PolynomialKind::ChebyshevT: return {k == 0 ? 1.0 : 2.0, 0, 1, 1};
    case PolynomialKind::ChebyshevU: return {2, 0, 1, 1};
    case PolynomialKind::ChebyshevV: return {2, k == 0 ? -1.0 : 0.0, 1, 1};
    case PolynomialKind::ChebyshevW: return {2, k == 0 ? 1.0 : 0.0, 1, 1};
    case PolynomialKind::HermiteH: return {2, 0, 2 * k, 1};
    case PolynomialKind::HermiteHe: return {1, 0, k, 1};
    case PolynomialKind::Laguerre: return {-1, 2 * k + 1, k, k + 1};
    default: return {2 * k + 1, 0, k, k + 1};
  }
}

/// Up to this degree, every family goes by its recurrence.
inline constexpr int64_t kLowDegree = 32;

/// An overflow soon ends it with NaN.
C10_HOST_DEVICE inline double by_recurrence(PolynomialKind kind, double x, int64_t degree) {
  double earlier = 0;
  double value = 1;
  for (int64_t k = 0; k < degree && !std::isnan(value); ++k) {
    const RecurrenceStep step = recurrence_step(kind, static_cast<double>(k));
    const double later = ((step.a * x + step.b) * value - step.c * earlier) / step.d;
    earlier = value;
    value = later;
  }
  return value;
}

/// With x = cos θ, the four kinds are cos nθ, sin (n + 1)θ / sin θ, cos (n + ½)θ / cos ½θ and
/// sin (n + ½)θ / sin ½θ. Above 1 the functions are hyperbolic. `x` may not be negative.
C10_HOST_DEVICE inline double chebyshev_by_angle(PolynomialKind kind, double x, double n) {
  const bool is_sine = kind == PolynomialKind::ChebyshevU || kind == PolynomialKind::ChebyshevW;
  const double shift =
      kind == PolynomialKind::ChebyshevT ? 0 : (kind == PolynomialKind::ChebyshevU ? 1 : 0.5);
  if (x == 1) return is_sine ? (n + shift) / shift : 1;
  if (x == HUGE_VAL) return x;
  const double angle = x < 1 ? std::acos(x) : std::acosh(x);
  const auto wave = [=](double turns) {
    if (x < 1) return is_sine ? std::sin(turns * angle) : std::cos(turns * angle);
    return is_sine ? std::sinh(turns * angle) : std::cosh(turns * angle);
  };
  return wave(n + shift) / wave(shift);
}

C10_HOST_DEVICE inline double chebyshev(PolynomialKind kind, double x, int64_t degree) {
  using Kind = PolynomialKind;
  const auto n = static_cast<double>(degree);
  if (!(x < 0)) return chebyshev_by_angle(kind, x, n);
  // Mirroring x gives the sign (-1)ⁿ, and exchanges V with W.
  const Kind mirrored = kind == Kind::ChebyshevV
                            ? Kind::ChebyshevW
                            : (kind == Kind::ChebyshevW ? Kind::ChebyshevV : kind);
  return (degree % 2 == 0 ? 1 : -1) * chebyshev_by_angle(mirrored, -x, n);
}

/// The degree is `n` without its fraction. A negative one, or one that is no integer's, gives 0.
C10_NOINLINE C10_HOST_DEVICE inline double polynomial(PolynomialKind kind, double x, double n) {
  if (!(n > -1 && n < 0x1p63)) return 0;
  const auto degree = static_cast<int64_t>(n);
  if (degree > kLowDegree && kind <= PolynomialKind::ChebyshevW) return chebyshev(kind, x, degree);
  // Here the recurrence would never overflow, however long it ran.
  if (kind == PolynomialKind::Laguerre && x == 0) return 1;
  if (kind == PolynomialKind::Legendre && std::abs(x) == 1) return degree % 2 == 0 ? 1 : x;
  return by_recurrence(kind, x, degree);
}

template <class T>
struct Polynomial {
  T kind;        ///< A PolynomialKind.
  T is_shifted;  ///< Whether its interval is [0, 1], in place of [-1, 1].
  C10_HOST_DEVICE T operator()(T x, T n) const {
    const double place = is_shifted != 0 ? 2 * static_cast<double>(x) - 1 : x;
    return static_cast<T>(
        polynomial(static_cast<PolynomialKind>(static_cast<int>(kind)), place, n));
  }
};

}  // namespace at::native::functors
