/// \file
/// What Half and BFloat16 share: both are ways to store a float, and compute as one.
#pragma once

#include <c10/macros/Macros.h>

#include <concepts>
#include <iosfwd>

namespace c10 {

struct Half;
struct BFloat16;

/// One of the two 16-bit floating types.
template <class T>
concept NarrowFloat = std::same_as<T, Half> || std::same_as<T, BFloat16>;

/// \name Arithmetic on two narrow floats
/// It runs in float and rounds back. Mixed with any other number, a narrow float converts to float.
/// @{
template <NarrowFloat T>
C10_HOST_DEVICE T operator+(T a, T b) {
  return float{a} + float{b};
}
template <NarrowFloat T>
C10_HOST_DEVICE T operator-(T a, T b) {
  return float{a} - float{b};
}
template <NarrowFloat T>
C10_HOST_DEVICE T operator*(T a, T b) {
  return float{a} * float{b};
}
template <NarrowFloat T>
C10_HOST_DEVICE T operator/(T a, T b) {
  return float{a} / float{b};
}
template <NarrowFloat T>
C10_HOST_DEVICE T operator-(T a) {
  return -float{a};
}
template <NarrowFloat T, std::convertible_to<T> Number>
C10_HOST_DEVICE T& operator+=(T& a, const Number& b) {
  return a = a + T(b);
}
template <NarrowFloat T, std::convertible_to<T> Number>
C10_HOST_DEVICE T& operator-=(T& a, const Number& b) {
  return a = a - T(b);
}
template <NarrowFloat T, std::convertible_to<T> Number>
C10_HOST_DEVICE T& operator*=(T& a, const Number& b) {
  return a = a * T(b);
}
template <NarrowFloat T, std::convertible_to<T> Number>
C10_HOST_DEVICE T& operator/=(T& a, const Number& b) {
  return a = a / T(b);
}
/// @}

/// Prints it as a float.
template <class Char, class Traits, NarrowFloat T>
std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out, T number) {
  return out << float{number};
}

namespace detail {

/// The part of `std::numeric_limits` that follows from the layout of a 16-bit float.
template <class T, int kFractionBits>
struct NarrowFloatLimits {
  static constexpr bool is_specialized = true;
  static constexpr bool is_signed = true;
  static constexpr bool is_integer = false;
  static constexpr bool is_exact = false;
  static constexpr bool has_infinity = true;
  static constexpr bool has_quiet_NaN = true;
  static constexpr int radix = 2;
  static constexpr int digits = kFractionBits + 1;

  static constexpr T min() { return bits(kExponentOne); }
  static constexpr T max() { return bits(kInfinity - 1); }
  static constexpr T lowest() { return bits(0x8000 | (kInfinity - 1)); }
  static constexpr T epsilon() { return bits((kBias - kFractionBits) * kExponentOne); }
  static constexpr T infinity() { return bits(kInfinity); }
  static constexpr T quiet_NaN() { return bits(kInfinity | kExponentOne / 2); }
  static constexpr T denorm_min() { return bits(1); }

 private:
  static constexpr int kExponentOne = 1 << kFractionBits;
  static constexpr int kInfinity = 0x8000 - kExponentOne;
  static constexpr int kBias = (1 << (14 - kFractionBits)) - 1;
  static constexpr T bits(int pattern) { return T(pattern, T::from_bits()); }
};

}  // namespace detail
}  // namespace c10
