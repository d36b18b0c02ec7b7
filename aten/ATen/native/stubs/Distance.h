/// \file
/// The stubs that measure the distance within each pair of points, and find its gradient.
#pragma once

#include <ATen/native/stubs/DispatchStub.h>
#include <c10/core/ScalarType.h>
#include <c10/util/ArrayRef.h>

namespace at::native {

/// A batch of contiguous matrices, whose rows are points.
struct Points {
  const void* data;
  int64_t count;            ///< In each matrix.
  DimVector batch_strides;  ///< In elements; 0 where the batch is broadcast.
};

/// Pairs each point of `from` with each point of `to`. No size is 0, and the dtype is real.
struct PointPairs {
  ScalarType dtype;
  double order;    ///< From 0 to infinity.
  int64_t length;  ///< How many coordinates a point has.
  DimVector batch_sizes;
  Points from;
  Points to;
  /// An array with a number for each pair is `[batch, from.count, to.count]`. If it is *condensed*,
  /// `from` and `to` are one matrix, and it has only the pairs `i < j`, row after row.
  bool is_condensed;
};

/// Writes the distance of each pair.
inline constinit DispatchStub<const PointPairs&, void*> distance_stub("distance");

struct DistanceBackward {
  const void* grad;       ///< One for each pair.
  const void* distances;  ///< The same.
  void* grad_from;        ///< `[batch, from.count, length]`.
};

/// The order is not 0. Where the pairs are condensed, a point gets the gradient of both its roles.
inline constinit DispatchStub<const PointPairs&, const DistanceBackward&> distance_backward_stub(
    "distance backward");

}  // namespace at::native
