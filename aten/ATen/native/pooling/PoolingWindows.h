/// \file
/// The windows of max pooling and average pooling.
///
/// They slide as a convolution's do, with two more rules. An empty `stride` means windows that lie
/// side by side, and the padding may be at most half of a window.
#pragma once

#include <ATen/core/TensorBody.h>
#include <ATen/native/convolution/WindowGeometry.h>

namespace at::native {

/// Checks the arguments for one or two axes.
WindowShape pooling_window(int64_t axes, IntArrayRef kernel_size, IntArrayRef stride,
                           IntArrayRef padding, IntArrayRef dilation);

/// Slides a window over the last two dimensions of images.
Windows pooling_windows(const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride,
                        IntArrayRef padding, IntArrayRef dilation, bool ceil_mode);

/// Slides one through the depth of volumes.
WindowAxis pooling_depth(const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride,
                         IntArrayRef padding, IntArrayRef dilation, bool ceil_mode);

/// Throws unless `indices` could be those that max pooling gave with `maxima`.
void check_pooling_indices(const Tensor& indices, const Tensor& maxima);

}  // namespace at::native
