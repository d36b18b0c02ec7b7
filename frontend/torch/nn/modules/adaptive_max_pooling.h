/// \file
/// Max pooling over windows that are chosen for the size of the result.
#pragma once

#include <torch/nn/modules/pooling.h>

namespace torch::nn {

/// \name The settings, by the number of axes
/// @{
using AdaptiveMaxPool1dOptions = AdaptiveAvgPool1dOptions;
using AdaptiveMaxPool2dOptions = AdaptiveAvgPool2dOptions;
using AdaptiveMaxPool3dOptions = AdaptiveAvgPool3dOptions;
/// @}

namespace functional {

/// \name The greatest element of each window, and perhaps where in its channel that lies
/// @{
using AdaptiveMaxPool1dFuncOptions = AdaptiveMaxPool1dOptions;
using AdaptiveMaxPool2dFuncOptions = AdaptiveMaxPool2dOptions;
using AdaptiveMaxPool3dFuncOptions = AdaptiveMaxPool3dOptions;
Tensor adaptive_max_pool1d(const Tensor& input, const AdaptiveMaxPool1dFuncOptions& options);
Tensor adaptive_max_pool2d(const Tensor& input, const AdaptiveMaxPool2dFuncOptions& options);
Tensor adaptive_max_pool3d(const Tensor& input, const AdaptiveMaxPool3dFuncOptions& options);
std::tuple<Tensor, Tensor> adaptive_max_pool1d_with_indices(
    const Tensor& input, const AdaptiveMaxPool1dFuncOptions& options);
std::tuple<Tensor, Tensor> adaptive_max_pool2d_with_indices(
    const Tensor& input, const AdaptiveMaxPool2dFuncOptions& options);
std::tuple<Tensor, Tensor> adaptive_max_pool3d_with_indices(
    const Tensor& input, const AdaptiveMaxPool3dFuncOptions& options);
/// @}

}  // namespace functional

namespace impl {

template <class Size>
class AdaptiveMaxPool : public Configured<AdaptiveAvgPoolOptions<Size>> {
 public:
  AdaptiveMaxPool(Size output_size);
  explicit AdaptiveMaxPool(AdaptiveAvgPoolOptions<Size> settings);

  Tensor forward(const Tensor& input);
  /// Also returns where in its channel each element lay.
  std::tuple<Tensor, Tensor> forward_with_indices(const Tensor& input);
  void pretty_print(std::ostream& out) const override;
};

}  // namespace impl

/// Max pooling of a signal to a given size.
struct AdaptiveMaxPool1dImpl
    : Cloneable<AdaptiveMaxPool1dImpl, impl::AdaptiveMaxPool<ExpandingArray<1>>> {
  using Cloneable::Cloneable;
};
using AdaptiveMaxPool1d = ModuleHolder<AdaptiveMaxPool1dImpl>;  ///< Its holder.

/// Max pooling of an image to a given size.
struct AdaptiveMaxPool2dImpl
    : Cloneable<AdaptiveMaxPool2dImpl, impl::AdaptiveMaxPool<ExpandingArrayWithOptionalElem<2>>> {
  using Cloneable::Cloneable;
};
using AdaptiveMaxPool2d = ModuleHolder<AdaptiveMaxPool2dImpl>;  ///< Its holder.

/// Max pooling of a volume to a given size.
struct AdaptiveMaxPool3dImpl
    : Cloneable<AdaptiveMaxPool3dImpl, impl::AdaptiveMaxPool<ExpandingArrayWithOptionalElem<3>>> {
  using Cloneable::Cloneable;
};
using AdaptiveMaxPool3d = ModuleHolder<AdaptiveMaxPool3dImpl>;  ///< Its holder.

}  // namespace torch::nn
