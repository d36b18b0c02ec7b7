/// \file
/// The `torch` namespace: all of `at`, with factories that honour `requires_grad`, and short names.
#pragma once

#include <ATen/ATen.h>
#include <torch/csrc/autograd/generated/variable_factories.h>
#include <torch/detail/TensorDataContainer.h>

/// What programs use. Everything in `at` and `c10` is visible here too.
namespace torch {

using Dtype = at::ScalarType;  ///< The type of a tensor's elements.

/// \name The dtypes, by their widths
/// @{
inline constexpr Dtype kUInt8 = at::kByte;
inline constexpr Dtype kInt8 = at::kChar;
inline constexpr Dtype kInt16 = at::kShort;
inline constexpr Dtype kInt32 = at::kInt;
inline constexpr Dtype kInt64 = at::kLong;
inline constexpr Dtype kFloat16 = at::kHalf;
inline constexpr Dtype kFloat32 = at::kFloat;
inline constexpr Dtype kFloat64 = at::kDouble;
inline constexpr Dtype kU8 = kUInt8;
inline constexpr Dtype kI8 = kInt8;
inline constexpr Dtype kI16 = kInt16;
inline constexpr Dtype kI32 = kInt32;
inline constexpr Dtype kI64 = kInt64;
inline constexpr Dtype kF16 = kFloat16;
inline constexpr Dtype kF32 = kFloat32;
inline constexpr Dtype kF64 = kFloat64;
/// @}

/// A tensor of a number, of nested braces, or of a vector's elements. Unless `options` say
/// otherwise, `int`s give Long and reals give the default dtype.
Tensor tensor(const detail::TensorDataContainer& data, const TensorOptions& options = {});

}  // namespace torch
