/// \file
/// IEEE 754 half precision: a sign, 5 bits of exponent and 10 of fraction.
///
/// It holds about three decimal digits and nothing above 65504. Kernels use it for storage only,
/// and compute in float. See \ref book_scalar.
#pragma once

#include <c10/util/NarrowFloat.h>

#include <bit>
#include <cstdint>
#include <limits>

namespace c10 {

/// The element type of `float16` tensors.
struct Half {
  /// Selects the constructor that takes a bit pattern.
  struct from_bits_t {};
  /// The tag for that constructor.
  static constexpr from_bits_t from_bits() { return {}; }

  Half() = default;
  /// The number with these bits.
  constexpr Half(uint16_t bits, from_bits_t /*tag*/) : x(bits) {}

  /// Rounds to the nearest half, and to the even one on a tie.
  C10_HOST_DEVICE constexpr Half(float value) : x(0) {
    const auto bits = std::bit_cast<uint32_t>(value);
    const uint32_t magnitude = bits & 0x7FFFFFFF;
    uint32_t rounded = 0;
    if (magnitude > kFloatInfinity) {
      rounded = 0x7E00;
    } else if (magnitude >= std::bit_cast<uint32_t>(65536.0F)) {
      rounded = 0x7C00;
    } else if (magnitude < std::bit_cast<uint32_t>(0x1p-14F)) {
      // Floats just above 0.5 lie 2^-24 apart, as subnormal halves do, so the sum does the
      // rounding.
      rounded = std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) -
                std::bit_cast<uint32_t>(0.5F);
    } else {
      const uint32_t odd = (magnitude >> kDroppedBits) & 1;
      rounded = (magnitude - kBiasGap + 0xFFF + odd) >> kDroppedBits;
    }
    x = static_cast<uint16_t>(((bits >> 16) & 0x8000) | rounded);
  }

  /// The same number as a float, exactly.
  C10_HOST_DEVICE constexpr operator float() const {
    const uint32_t magnitude = x & 0x7FFFU;
    uint32_t widened = (magnitude << kDroppedBits) + kBiasGap;
    if (magnitude >= 0x7C00) widened |= kFloatInfinity;
    if (magnitude < 0x0400) {
      widened = std::bit_cast<uint32_t>(static_cast<float>(magnitude) * 0x1p-24F);
    }
    return std::bit_cast<float>(((x & 0x8000U) << 16) | widened);
  }

  uint16_t x;  ///< The bits.

 private:
  static constexpr int kDroppedBits = 23 - 10;
  static constexpr uint32_t kBiasGap = uint32_t{127 - 15} << 23;
  static constexpr uint32_t kFloatInfinity = 0x7F800000;
};

}  // namespace c10

/// The range and precision of c10::Half.
template <>
class std::numeric_limits<c10::Half> : public c10::detail::NarrowFloatLimits<c10::Half, 10> {};
