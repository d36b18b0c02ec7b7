/// \file
/// The gamma function's family and the inverse error function. See Note [Functors].
///
/// They are long, so each is computed in double and out of line, once for every dtype and target.
#pragma once

#include <c10/macros/Macros.h>

#include <cmath>

namespace at::native::functors {

inline constexpr double kPi = 3.14159265358979323846;

/// The logarithm of the magnitude of the gamma function.
C10_HOST_DEVICE inline double log_gamma(double x) {
#ifdef __CUDA_ARCH__
  return ::lgamma(x);
#else
  int sign = 0;  // std::lgamma would write this to a global, from every thread.
  return ::lgamma_r(x, &sign);
#endif
}

/// The derivative of order `n` of the digamma function, for a positive `x`.
C10_HOST_DEVICE inline double polygamma_of_positive(double n, double x) {
  // It is a sum over 1 / (x + k)^(n + 1). The first terms are added one by one.
  const auto power = [n](double base) { return n == 0 ? 1 / base : std::pow(base, -n - 1); };
  double sum = 0;
  for (int terms = 0; terms < 400 && x < 12 + n; ++terms) sum += power(x++);

  // Euler and Maclaurin's formula gives the rest. These are the Bernoulli numbers B(2k) / (2k)!.
  constexpr double kWeights[] = {1.0 / 12,         -1.0 / 720,     1.0 / 30240,
                                 -1.0 / 1209600,   1.0 / 47900160, -691.0 / 1307674368000,
                                 1.0 / 74724249600};
  double term = power(x);
  sum += (n == 0 ? -std::log(x) : std::pow(x, -n) / n) + term / 2;
  term *= (n + 1) / x;
  double order = n + 2;
  for (const double weight : kWeights) {
    sum += weight * term;
    term *= order * (order + 1) / (x * x);
    order += 2;
  }
  return n == 0 ? -sum : (std::fmod(n, 2.0) == 0 ? -sum : sum) * std::tgamma(n + 1);
}

/// The same for any `x`.
[[gnu::noinline]] C10_HOST_DEVICE inline double polygamma_of(double n, double x) {
  if (!(x <= 0)) return polygamma_of_positive(n, x);
  const double sign = std::fmod(n, 2.0) == 0 ? -1 : 1;
  const double fraction = x - std::floor(x);
  if (fraction == 0) return n > 0 ? sign * HUGE_VAL : (x == 0 ? -1 / x : NAN);
  // The terms from x up to 0 are those from 1 - fraction up to 1 - x, mirrored.
  const double mirrored = polygamma_of_positive(n, 1 - fraction) - polygamma_of_positive(n, 1 - x);
  return polygamma_of_positive(n, fraction) + sign * mirrored;
}

/// Winitzki's estimate, which has three digits, and then steps of Halley's method.
[[gnu::noinline]] C10_HOST_DEVICE inline double inverse_erf(double y) {
  const double size = std::abs(y);
  if (!(size < 1)) return size == 1 ? y * HUGE_VAL : NAN;
  const double half_root_pi = std::sqrt(kPi) / 2;
  const double logarithm = std::log((1 - size) * (1 + size));
  const double middle = 2 / (kPi * 0.147) + logarithm / 2;
  double x = size < 0.01 ? size * half_root_pi
                         : std::sqrt(std::sqrt(middle * middle - logarithm / 0.147) - middle);
  for (int step = 0; step < 3; ++step) {
    const double excess = size < 0.5 ? std::erf(x) - size : (1 - size) - std::erfc(x);
    const double newton = excess * half_root_pi * std::exp(x * x);
    x -= newton / (1 + x * newton);
  }
  return std::copysign(x, y);
}

template <class T>
struct Lgamma {
  C10_HOST_DEVICE T operator()(T x) const { return static_cast<T>(log_gamma(x)); }
};

template <class T>
struct Polygamma {
  T order;
  C10_HOST_DEVICE T operator()(T x) const { return static_cast<T>(polygamma_of(order, x)); }
};

template <class T>
struct Erfinv {
  C10_HOST_DEVICE T operator()(T y) const { return static_cast<T>(inverse_erf(y)); }
};

}  // namespace at::native::functors
