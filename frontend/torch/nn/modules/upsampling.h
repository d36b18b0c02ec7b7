/// \file
/// Resizes and warps signals, images and volumes.
#pragma once

#include <torch/nn/impl/Stateless.h>

namespace torch::nn {
namespace functional {

/// The settings of interpolate(). Give either a size or a factor.
struct InterpolateFuncOptions {
  /// The methods. TensorGlass lacks kNearestExact for volumes.
  using mode_t =
      std::variant<enumtype::kNearest, enumtype::kLinear, enumtype::kBilinear, enumtype::kBicubic,
                   enumtype::kTrilinear, enumtype::kArea, enumtype::kNearestExact>;

  /// The size of the result along each axis.
  TORCH_ARG(std::optional<std::vector<int64_t>>, size);
  /// What each axis is stretched by.
  TORCH_ARG(std::optional<std::vector<double>>, scale_factor);
  /// The method; kNearest by default.
  TORCH_ARG(mode_t, mode);
  /// Whether the centres of the outermost elements keep their places, and not their outer edges.
  TORCH_ARG(std::optional<bool>, align_corners);
  /// Whether samples are placed by the ratio of the sizes, after rounding, and not by the factor.
  TORCH_ARG(std::optional<bool>, recompute_scale_factor);
  /// Asks for smoothing before shrinking, which TensorGlass lacks.
  TORCH_ARG(bool, antialias) = false;
};

/// Resizes the axes that follow the batch and the channels.
Tensor interpolate(const Tensor& input, const InterpolateFuncOptions& options = {});

/// The settings of grid_sample().
struct GridSampleFuncOptions {
  /// The methods.
  using mode_t = std::variant<enumtype::kBilinear, enumtype::kNearest, enumtype::kBicubic>;
  /// What may lie outside the input.
  using padding_mode_t = std::variant<enumtype::kZeros, enumtype::kBorder, enumtype::kReflection>;

  /// The method; kBilinear by default.
  TORCH_ARG(mode_t, mode);
  /// What lies outside the input; kZeros by default.
  TORCH_ARG(padding_mode_t, padding_mode);
  /// Whether -1 and 1 are the centres of the outermost elements, and not their outer edges.
  TORCH_ARG(std::optional<bool>, align_corners);
};

/// Reads `input` at the places in `grid`, whose coordinates run from -1 to 1.
Tensor grid_sample(const Tensor& input, const Tensor& grid,
                   const GridSampleFuncOptions& options = {});
/// The grid with which grid_sample() applies the affine maps `theta`, for a result of this `size`.
Tensor affine_grid(const Tensor& theta, IntArrayRef size, bool align_corners = false);

}  // namespace functional

using UpsampleOptions = functional::InterpolateFuncOptions;  ///< The settings of Upsample.

/// Resizes the axes that follow the batch and the channels.
struct UpsampleImpl
    : Cloneable<UpsampleImpl, impl::Stateless<UpsampleOptions, functional::interpolate>> {
  using Cloneable::Cloneable;
  void pretty_print(std::ostream& out) const override;
};
using Upsample = ModuleHolder<UpsampleImpl>;  ///< Its holder.

}  // namespace torch::nn
