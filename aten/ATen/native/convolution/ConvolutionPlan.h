/// \file
/// What the meta functions of `convolution` and `convolution_backward` hand to their impls.
///
/// The kernels know of images, filters and responses, and not of inputs and gradients. See
/// Note [One convolution, three unknowns].
#pragma once

#include <ATen/core/TensorBody.h>
#include <ATen/native/stubs/Windows.h>

namespace at::native {

/// How the three arrays of a convolution are tied together.
struct ConvolutionGeometry {
  Windows windows;                  ///< Over the images.
  std::optional<WindowAxis> depth;  ///< The third axis, if they are volumes.
  int64_t groups;
  MemoryFormat order;  ///< That in which the unknown array is dense.
};

struct [[nodiscard]] ConvolutionPlan {
  ConvolutionGeometry geometry;
  bool transposed;  ///< Whether the input is the responses, and the output the images.
  const Tensor& input;
  const Tensor& weight;
  const Tensor& output;  ///< Forward writes it. Backward is given its gradient here.
  /// \name Each is null if it is absent, or not wanted
  /// @{
  const Tensor* bias = nullptr;
  const Tensor* grad_input = nullptr;
  const Tensor* grad_weight = nullptr;
  const Tensor* grad_bias = nullptr;
  /// @}
};

/// The three arrays. The two that are known may have any strides.
struct ConvolutionArrays {
  const Tensor& images;
  const Tensor& filters;
  const Tensor& responses;
  const Tensor* bias = nullptr;  ///< Added to unknown images or responses.

  const Tensor& operator[](ConvolutionUnknown which) const {
    if (which == ConvolutionUnknown::Images) return images;
    return which == ConvolutionUnknown::Filters ? filters : responses;
  }
};

/// Writes the `unknown` array, from the other two.
void solve_convolution(const ConvolutionGeometry& geometry, ConvolutionUnknown unknown,
                       const ConvolutionArrays& arrays);

/// Its case for volumes, none of them empty.
void solve_for_volumes(const ConvolutionGeometry& geometry, ConvolutionUnknown unknown,
                       const ConvolutionArrays& arrays);

}  // namespace at::native
