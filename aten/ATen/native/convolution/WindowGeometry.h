/// \file
/// Checks the arguments that say how a window slides, and works out where it stops.
#pragma once

#include <ATen/native/stubs/Windows.h>
#include <c10/util/ArrayRef.h>

#include <array>

namespace at::native {

/// A value for the rows and one for the columns.
using AxisPair = std::array<int64_t, 2>;

/// Reads an argument that has a value for each of `axes` axes, or one for all, each at least
/// `least`. With one axis, the image has a single row, for which the value is `least`.
AxisPair per_axis(IntArrayRef values, int64_t axes, int64_t least, const char* name);

/// Throws unless an axis is short enough for products of two sizes not to overflow.
void check_axis_size(int64_t size);

/// The shape and the steps of a window, already checked by per_axis().
struct WindowShape {
  AxisPair taps;
  AxisPair stride;
  AxisPair padding;
  AxisPair dilation;

  /// How many pixels it spans, from the first tap to the last.
  int64_t span(size_t axis) const { return (taps[axis] - 1) * dilation[axis] + 1; }

  /// Slides it over an image, and throws if it does not fit. With `may_overhang`, a last window
  /// that runs past the padding counts too, unless it would start in the padding.
  Windows over(AxisPair image, bool may_overhang = false) const;

  /// The image over which it stops at just these positions, with `extra` pixels left over.
  AxisPair image_for(AxisPair positions, AxisPair extra) const;

  /// Places it where the caller says.
  Windows at(AxisPair image, AxisPair positions) const;
};

/// \name Volumes
/// An argument has a value for each of three axes, or one for all. The depth is the first.
/// @{

/// The values for the height and the width.
inline IntArrayRef in_plane(IntArrayRef values) {
  return values.size() == 3 ? values.slice(1) : values;
}

/// A window of one column, whose rows stand for the depth.
WindowShape depth_window(IntArrayRef taps, IntArrayRef stride, IntArrayRef padding,
                         IntArrayRef dilation);

/// Slides such a window through `depth` planes.
WindowAxis depth_axis(const WindowShape& window, int64_t depth, bool may_overhang = false);

/// The same, through as many planes as make it stop at just these positions.
WindowAxis transposed_depth_axis(const WindowShape& window, int64_t positions,
                                 IntArrayRef output_padding);
/// @}

}  // namespace at::native
