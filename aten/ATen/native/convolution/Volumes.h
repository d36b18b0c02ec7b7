/// \file
/// Windows that slide along three axes, made from those that slide along two.
///
/// The planes of a volume that lie under a window's taps can be stacked as further channels. What
/// is left is a convolution of images, with one image for each position in depth.
#pragma once

#include <ATen/native/Operands.h>
#include <ATen/native/convolution/WindowGeometry.h>

namespace at::native {

/// The part for the height and the width of an argument that has a value for each of three axes,
/// or one for all.
inline IntArrayRef in_plane(IntArrayRef values) {
  return values.size() == 3 ? values.slice(1) : values;
}

/// A window as it slides in depth, whose size is taken from the first of `taps`, and so on.
WindowAxis depth_axis(int64_t depth, IntArrayRef taps, IntArrayRef stride, IntArrayRef padding,
                      IntArrayRef dilation, bool may_overhang);

/// The same for pooling, where an empty `stride` means windows that lie side by side.
WindowAxis pooling_depth(const Tensor& self, IntArrayRef taps, IntArrayRef stride,
                         IntArrayRef padding, IntArrayRef dilation, bool may_overhang);

/// `convolution` and `convolution_backward` for tensors of five dimensions that suit each other.
struct VolumeConvolution {
  Tensor forward(const Tensor& input, const Tensor& weight,
                 const std::optional<Tensor>& bias) const;
  std::tuple<Tensor, Tensor, Tensor> backward(const Tensor& grad, const Tensor& input,
                                              const Tensor& weight,
                                              std::array<bool, 3> wanted) const;
  /// The window over the input, or over the result if it is transposed.
  WindowAxis depth(const Tensor& input, const Tensor& weight) const;

  IntArrayRef stride;
  IntArrayRef padding;
  IntArrayRef dilation;
  bool transposed;
  IntArrayRef output_padding;
  int64_t groups;
};

}  // namespace at::native
