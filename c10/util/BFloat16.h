/// \file
/// The upper half of a float: a sign, 8 bits of exponent and 7 of fraction.
///
/// It has float's range and about two decimal digits, so gradients do not overflow in it as they do
/// in Half. Kernels use it for storage only. See \ref book_scalar.
#pragma once

#include <c10/util/NarrowFloat.h>

#include <bit>
#include <cstdint>
#include <limits>

namespace c10 {

/// The element type of `bfloat16` tensors.
struct BFloat16 {
  /// Selects the constructor that takes a bit pattern.
  struct from_bits_t {};
  /// The tag for that constructor.
  static constexpr from_bits_t from_bits() { return {}; }

  BFloat16() = default;
  /// The number with these bits.
  constexpr BFloat16(uint16_t bits, from_bits_t /*tag*/) : x(bits) {}

  /// Rounds to the nearest, and to the even one on a tie.
  C10_HOST_DEVICE constexpr BFloat16(float value) : x(0) {
    const auto bits = std::bit_cast<uint32_t>(value);
    const uint32_t rounded = (bits + 0x7FFF + ((bits >> 16) & 1)) >> 16;
    // Rounding would turn some NaNs into infinity or zero.
    x = static_cast<uint16_t>((bits & 0x7FFFFFFF) > 0x7F800000 ? 0x7FC0 : rounded);
  }

  /// The same number as a float, exactly.
  C10_HOST_DEVICE constexpr operator float() const {
    return std::bit_cast<float>(uint32_t{x} << 16);
  }

  uint16_t x;  ///< The bits.
};

}  // namespace c10

/// The range and precision of c10::BFloat16.
template <>
class std::numeric_limits<c10::BFloat16> : public c10::detail::NarrowFloatLimits<c10::BFloat16, 7> {
};
