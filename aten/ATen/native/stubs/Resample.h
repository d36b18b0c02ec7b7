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

#include <vector>

namespace at::native {

/// A weighted sum of `count` neighbours, at least one, divided by `divisor`.
struct Blend {
  int64_t first = 0;
  int64_t count = 1;
  double divisor = 1;
  double first_weight = 1;
  double later_weight = 1;  ///< Of each neighbour after the first.

  double weight(int64_t neighbour) const { return neighbour == 0 ? first_weight : later_weight; }
  bool is_copy() const { return count == 1 && divisor == 1 && first_weight == 1; }
};

/// Contiguous arrays of Float, Double or Long. For Long, weights and divisors are whole numbers.
struct ResampleProblem {
  ScalarType dtype;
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
/// For Float and Double only.
inline constinit DispatchStub<const ResampleProblem&> resample_backward_stub("resample backward");

}  // namespace at::native
