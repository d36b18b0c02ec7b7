/// \file
/// The innermost loops of vector norms, and of the distances that are norms of differences.
#pragma once

#include <ATen/native/cpu/simd/Simd.h>

namespace at::native::simd {

/// Sums the squares of its terms, which are Float or Double.
const ReduceKernel& sum_of_squares_kernel(ScalarType compute);

/// One point, and `count` others that lie end to end. All arrays are of `dtype`: Float or Double.
struct DistanceRow {
  ScalarType dtype;
  double order;
  int64_t length;  ///< How many coordinates a point has.
  const void* point;
  const void* others;
  int64_t count;
};

/// Writes the distance to each of the others.
void distances(const DistanceRow& row, void* out);

/// Adds to `total` the gradient of each distance by the point, times that distance's `grad`.
void add_distance_gradients(const DistanceRow& row, const void* grad, const void* distances,
                            void* total);

}  // namespace at::native::simd
