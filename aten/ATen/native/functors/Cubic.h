/// \file
/// Keys's cubic convolution, with the parameter of -0.75 that PyTorch chooses.
///
/// A place lies `t` beyond the element before it, where 0 <= t < 1. It is a blend of four
/// neighbours, `k` from 0 to 3, of which that element is number 1. `T` is a real or a Tensor.
#pragma once

namespace at::native::functors {

inline constexpr float kCubicParameter = -0.75F;

/// Neighbours 1 and 2 are at the distances x = t and x = 1 - t. Neighbours 0 and 3 are 1 further.
template <class T>
constexpr T cubic_weight(int k, const T& t) {
  constexpr float a = kCubicParameter;
  const T x = k < 2 ? t : 1 - t;
  if (k == 1 || k == 2) return ((a + 2) * x - (a + 3)) * x * x + 1;
  return a * x * (1 - x) * (1 - x);
}

/// The derivative of that with respect to `t`.
template <class T>
constexpr T cubic_slope(int k, const T& t) {
  constexpr float a = kCubicParameter;
  const T x = k < 2 ? t : 1 - t;
  const T along_x =
      k == 1 || k == 2 ? (3 * (a + 2) * x - 2 * (a + 3)) * x : a * (1 - x) * (1 - 3 * x);
  return k < 2 ? along_x : -along_x;
}

}  // namespace at::native::functors
