/// \file
/// The stub that reads images and volumes at any points.
#pragma once

#include <ATen/native/stubs/DispatchStub.h>
#include <c10/core/ScalarType.h>

namespace at::native {

/// How the elements around a point are blended. The operators know these by their numbers.
enum class GridInterpolation : uint8_t { Linear, Nearest, Cubic };
/// What lies outside an image. The same.
enum class GridPadding : uint8_t { Zeros, Border, Reflection };

/// Which of the three arrays the kernel writes. For the last two it writes their gradient, and
/// reads that of the samples.
enum class GridUnknown : uint8_t { Samples, Images, Points };

inline const char* name_of(GridUnknown unknown) {
  static constexpr const char* kNames[] = {"Samples", "Images", "Points"};
  return kNames[static_cast<size_t>(unknown)];
}

/// Contiguous arrays of one real dtype, none of them empty.
struct GridProblem {
  ScalarType dtype;
  GridInterpolation interpolation;  ///< Never Cubic with three axes.
  GridPadding padding;
  bool on_corners;  ///< Whether -1 and 1 are the centres of the outermost elements, or their edges.
  int axes;
  int64_t sizes[3];  ///< Of the axes, the last first, which is the order of a point's coordinates.
  int64_t batch;
  int64_t channels;
  int64_t pixels;
  int64_t count;       ///< Of the points of one example.
  const void* images;  ///< [batch, channels, pixels]
  const void* points;  ///< [batch, count, axes]
  const void* grad;    ///< [batch, channels, count]; null in forward.
  void* unknown;
};

inline constinit DispatchStub<GridUnknown, const GridProblem&> grid_sample_stub("grid_sample");

}  // namespace at::native
