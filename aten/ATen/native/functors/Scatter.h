/// \file
/// How a scatter combines the values that meet in one element. See Note [Scatters round once].
#pragma once

#include <ATen/native/functors/Unary.h>

#include <cstdint>

namespace at::native {

/// What an indexed kernel does with the element that an index picks.
enum class Indexed : uint8_t { Read, Write, Accumulate, Multiply, Mean, Maximum, Minimum };

namespace functors {

/// The type that holds a running total of `T`s.
template <class T>
using Combined = std::conditional_t<std::is_integral_v<T>, int64_t,
                                    std::conditional_t<std::is_same_v<T, double>, double, float>>;

/// `total`, once `value` has been scattered into it. In an extreme a NaN wins, and then stays.
template <class T>
C10_HOST_DEVICE T combine(Indexed access, T total, T value) {
  switch (access) {
    case Indexed::Accumulate:
    case Indexed::Mean: return total + value;
    case Indexed::Multiply: return total * value;
    case Indexed::Maximum: return value > total || is_nan(value) ? value : total;
    case Indexed::Minimum: return value < total || is_nan(value) ? value : total;
    default: return value;
  }
}

/// The mean of `count` values. That of integers is rounded down.
template <class T>
C10_HOST_DEVICE T mean_of(T sum, int64_t count) {
  if constexpr (std::is_integral_v<T>) {
    return sum / count - (sum % count < 0 ? 1 : 0);
  } else {
    return sum / static_cast<T>(count);
  }
}

}  // namespace functors
}  // namespace at::native
