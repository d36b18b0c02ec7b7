/// \file
/// The innermost loop of depthwise convolution: a correlation of two images, in each lane of a
/// vector.
#pragma once

#include <c10/util/ArrayRef.h>

namespace at::native::simd {

/// The terms of one sum along one axis: `count` pairs, from this pixel and this factor on.
struct Overlap {
  int64_t pixel;
  int64_t factor;
  int64_t count;
};

struct CorrelationAxis {
  ArrayRef<Overlap> overlaps;  ///< One for each result.
  int64_t pixel_step;          ///< From one term to the next.
  int64_t factor_step;
};

/// An image, from the row `top` on, whose channels are contiguous. Strides are in elements.
template <class T>
struct LaneImage {
  T* at(int64_t y, int64_t x) const { return data + (y - top) * row + x * column; }

  T* data;
  int64_t row;
  int64_t column;
  int64_t top = 0;
};

/// In each channel, `out[y][x]` is `start[y][x]` plus the sum of pixels times factors over the
/// overlaps y and x. `start` may be `out`.
template <class T>
struct LaneCorrelation {
  CorrelationAxis rows;
  CorrelationAxis columns;
  int64_t channels;
  LaneImage<T> pixels;
  LaneImage<T> factors;
  LaneImage<T> start;
  LaneImage<T> out;
};

void correlate_lanes(const LaneCorrelation<float>& correlation);
void correlate_lanes(const LaneCorrelation<double>& correlation);

}  // namespace at::native::simd
