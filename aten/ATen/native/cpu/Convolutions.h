/// \file
/// The ways in which the CPU convolves. `convolution_kernel` picks among them.
#pragma once

#include <ATen/native/stubs/Windows.h>

namespace at::native::cpu {

/// Copies what each tap sees into a matrix, and multiplies. Vectors run along the positions. It
/// takes Float, Double and Long, but not channels-last order.
void convolve_by_patches(ConvolutionUnknown unknown, const ConvolutionProblem& problem);

/// Multiplies the image where it lies. Vectors run along the filters or the channels. It takes
/// Half and BFloat16 too.
void convolve_in_place(ConvolutionUnknown unknown, const ConvolutionProblem& problem);

/// For groups of one channel. Vectors run along the groups.
void convolve_depthwise(ConvolutionUnknown unknown, const ConvolutionProblem& problem);

/// Whether the images are a convolution of the responses, as they are with a stride of 1.
bool can_flip(const Windows& windows);
/// Finds the images as that convolution, whose filters are these back to front.
void convolve_flipped(const ConvolutionProblem& problem);

/// For the narrower dtypes. It widens one tile at a time, and solves that in one of the ways above.
void convolve_in_tiles(ConvolutionUnknown unknown, const ConvolutionProblem& problem);

/// The strides, in elements, of an array of images, of filters or of responses.
struct PlaneStrides {
  PlaneStrides(int64_t planes, int64_t rows, int64_t columns, bool planes_last)
      : outer(planes * rows * columns),
        plane(planes_last ? 1 : rows * columns),
        column(planes_last ? planes : 1),
        row(columns * column) {}

  int64_t outer;
  int64_t plane;
  int64_t column;
  int64_t row;
};

}  // namespace at::native::cpu
