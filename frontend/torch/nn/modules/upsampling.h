/// \file
/// Resizes signals and images.
#pragma once

#include <torch/nn/impl/Stateless.h>

namespace torch::nn {
namespace functional {

/// The settings of interpolate(). Give either a size or a factor.
struct InterpolateFuncOptions {
  /// The methods. TensorGlass lacks kBicubic and kTrilinear.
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
