/// \file
/// The stubs behind average pooling, interpolation, and padding by reflection or replication.
///
/// Note [Resampling]
/// In all of these, a row of the result is a blend of neighbouring rows of the input, and a column
/// a blend of neighbouring columns. They differ only in the two tables that say which and how
/// much. So one kernel runs them all, and its transpose gives all their gradients.
#pragma once

#include <ATen/native/stubs/DispatchStub.h>
#include <c10/core/ScalarType.h>

#include <array>
#include <vector>

namespace at::native {

/// A weighted sum of `count` neighbours, at least one, divided by `divisor`.
struct Blend {
  int64_t first = 0;
  int64_t count = 1;
  double divisor = 1;
  /// The last serves every later neighbour too, as an average over a wide window needs.
  std::array<double, 4> weights = {1, 1, 1, 1};

  constexpr double weight(int64_t neighbour) const {
    return weights[neighbour < 3 ? neighbour : 3];
  }
  bool is_copy() const { return count == 1 && divisor == 1 && weights[0] == 1; }
};

/// The dtype in which elements of `dtype` are blended. Bytes are pictures: they are blended in
/// Float, and rounded to the nearest byte. For other integers, weights and divisors are whole.
constexpr ScalarType blending_dtype(ScalarType dtype) {
  if (dtype == kByte || isReducedFloatingType(dtype)) return kFloat;
  return isFloatingType(dtype) ? dtype : kLong;
}

/// Two contiguous arrays of any dtypes but Bool, which have the same blending_dtype().
struct ResampleProblem {
  ScalarType source_dtype;
  ScalarType result_dtype;
  int64_t outer;
  int64_t height;
  int64_t width;
  int64_t inner;
  std::vector<Blend> rows;
  std::vector<Blend> columns;
  void* source;  ///< [outer, height, width, inner]. Backward writes its gradient.
  void* result;  ///< [outer, rows, columns, inner]. Backward reads its gradient.
};

inline constinit DispatchStub<const ResampleProblem&> resample_stub("resample");
/// For reals only.
inline constinit DispatchStub<const ResampleProblem&> resample_backward_stub("resample backward");

}  // namespace at::native
