/// \file
/// How a quantized tensor's integers stand for real numbers.
///
/// No scheme has a backend here. They can be named, and asking a tensor for its scheme is an error.
#pragma once

#include <cstdint>
#include <string>

namespace c10 {

/// A scheme: one scale for the tensor or one for each channel, with a zero point or without.
enum class QScheme : uint8_t {
  PER_TENSOR_AFFINE,
  PER_CHANNEL_AFFINE,
  PER_TENSOR_SYMMETRIC,
  PER_CHANNEL_SYMMETRIC,
  PER_CHANNEL_AFFINE_FLOAT_QPARAMS,
};

/// \name The schemes
/// @{
inline constexpr QScheme kPerTensorAffine = QScheme::PER_TENSOR_AFFINE;
inline constexpr QScheme kPerChannelAffine = QScheme::PER_CHANNEL_AFFINE;
inline constexpr QScheme kPerTensorSymmetric = QScheme::PER_TENSOR_SYMMETRIC;
inline constexpr QScheme kPerChannelSymmetric = QScheme::PER_CHANNEL_SYMMETRIC;
inline constexpr QScheme kPerChannelAffineFloatQParams = QScheme::PER_CHANNEL_AFFINE_FLOAT_QPARAMS;
/// @}

/// Its name, such as "per_tensor_affine".
std::string toString(QScheme scheme);

}  // namespace c10
