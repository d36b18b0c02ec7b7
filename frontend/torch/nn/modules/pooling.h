/// \file
/// Pooling over one, two or three axes: one number for each window of each channel.
#pragma once

#include <torch/nn/impl/Stateless.h>

namespace torch::nn {
namespace impl {
/// `wanted`, with the size of `input` along each of its last axes for which that has none.
DimVector pooled_sizes(const Tensor& input, ArrayRef<std::optional<int64_t>> wanted);
}  // namespace impl

/// The settings of max pooling over `D` axes.
template <size_t D>
struct MaxPoolOptions {
  /// With windows of this size, which do not overlap.
  MaxPoolOptions(ExpandingArray<D> kernel_size) : kernel_size_(kernel_size), stride_(kernel_size) {}

  /// The taps of a window.
  TORCH_ARG(ExpandingArray<D>, kernel_size);
  /// The step between windows.
  TORCH_ARG(ExpandingArray<D>, stride);
  /// What is added at each side.
  TORCH_ARG(ExpandingArray<D>, padding) = 0;
  /// The step between taps.
  TORCH_ARG(ExpandingArray<D>, dilation) = 1;
  /// Whether a last window may hang over the end.
  TORCH_ARG(bool, ceil_mode) = false;
};

/// The settings of average pooling over `D` axes.
template <size_t D>
struct AvgPoolOptions {
  /// With windows of this size, which do not overlap.
  AvgPoolOptions(ExpandingArray<D> kernel_size) : kernel_size_(kernel_size), stride_(kernel_size) {}

  /// \name As in MaxPoolOptions
  /// @{
  TORCH_ARG(ExpandingArray<D>, kernel_size);
  TORCH_ARG(ExpandingArray<D>, stride);
  TORCH_ARG(ExpandingArray<D>, padding) = 0;
  TORCH_ARG(bool, ceil_mode) = false;
  /// @}

  /// Whether the zeros of the padding count in the mean.
  TORCH_ARG(bool, count_include_pad) = true;
  /// What to divide each sum by, in place of the count. Not for one axis.
  TORCH_ARG(std::optional<int64_t>, divisor_override);
};

/// The settings of pooling by a norm over `D` axes.
template <size_t D>
struct LPPoolOptions {
  /// With windows of this size, which do not overlap.
  LPPoolOptions(double norm_type, ExpandingArray<D> kernel_size)
      : norm_type_(norm_type), kernel_size_(kernel_size), stride_(kernel_size) {}

  /// The power.
  TORCH_ARG(double, norm_type);
  /// \name As in MaxPoolOptions
  /// @{
  TORCH_ARG(ExpandingArray<D>, kernel_size);
  TORCH_ARG(ExpandingArray<D>, stride);
  TORCH_ARG(bool, ceil_mode) = false;
  /// @}
};

/// The settings of average pooling to a given size.
template <class Size>
struct AdaptiveAvgPoolOptions {
  /// With this setting.
  AdaptiveAvgPoolOptions(Size output_size) : output_size_(output_size) {}

  /// The size of the result along each axis.
  TORCH_ARG(Size, output_size);
};

/// \name The settings, by the number of axes
/// @{
using MaxPool1dOptions = MaxPoolOptions<1>;
using MaxPool2dOptions = MaxPoolOptions<2>;
using MaxPool3dOptions = MaxPoolOptions<3>;
using AvgPool1dOptions = AvgPoolOptions<1>;
using AvgPool2dOptions = AvgPoolOptions<2>;
using AvgPool3dOptions = AvgPoolOptions<3>;
using LPPool1dOptions = LPPoolOptions<1>;
using LPPool2dOptions = LPPoolOptions<2>;
using LPPool3dOptions = LPPoolOptions<3>;
using AdaptiveAvgPool1dOptions = AdaptiveAvgPoolOptions<ExpandingArray<1>>;
using AdaptiveAvgPool2dOptions = AdaptiveAvgPoolOptions<ExpandingArrayWithOptionalElem<2>>;
using AdaptiveAvgPool3dOptions = AdaptiveAvgPoolOptions<ExpandingArrayWithOptionalElem<3>>;
/// @}

namespace functional {

/// \name The settings of the functions
/// @{
using MaxPool1dFuncOptions = MaxPool1dOptions;
using MaxPool2dFuncOptions = MaxPool2dOptions;
using MaxPool3dFuncOptions = MaxPool3dOptions;
using AvgPool1dFuncOptions = AvgPool1dOptions;
using AvgPool2dFuncOptions = AvgPool2dOptions;
using AvgPool3dFuncOptions = AvgPool3dOptions;
using LPPool1dFuncOptions = LPPool1dOptions;
using LPPool2dFuncOptions = LPPool2dOptions;
using LPPool3dFuncOptions = LPPool3dOptions;
using AdaptiveAvgPool1dFuncOptions = AdaptiveAvgPool1dOptions;
using AdaptiveAvgPool2dFuncOptions = AdaptiveAvgPool2dOptions;
using AdaptiveAvgPool3dFuncOptions = AdaptiveAvgPool3dOptions;
/// @}

/// \name The greatest element of each window, and perhaps where in its channel that lies
/// @{
Tensor max_pool1d(const Tensor& input, const MaxPool1dFuncOptions& options);
Tensor max_pool2d(const Tensor& input, const MaxPool2dFuncOptions& options);
Tensor max_pool3d(const Tensor& input, const MaxPool3dFuncOptions& options);
std::tuple<Tensor, Tensor> max_pool1d_with_indices(const Tensor& input,
                                                   const MaxPool1dFuncOptions& options);
std::tuple<Tensor, Tensor> max_pool2d_with_indices(const Tensor& input,
                                                   const MaxPool2dFuncOptions& options);
std::tuple<Tensor, Tensor> max_pool3d_with_indices(const Tensor& input,
                                                   const MaxPool3dFuncOptions& options);
/// @}

/// \name The mean of each window
/// @{
Tensor avg_pool1d(const Tensor& input, const AvgPool1dFuncOptions& options);
Tensor avg_pool2d(const Tensor& input, const AvgPool2dFuncOptions& options);
Tensor avg_pool3d(const Tensor& input, const AvgPool3dFuncOptions& options);
Tensor adaptive_avg_pool1d(const Tensor& input, const AdaptiveAvgPool1dFuncOptions& options);
Tensor adaptive_avg_pool2d(const Tensor& input, const AdaptiveAvgPool2dFuncOptions& options);
Tensor adaptive_avg_pool3d(const Tensor& input, const AdaptiveAvgPool3dFuncOptions& options);
/// @}

/// \name The root of the sum of the powers in each window
/// @{
Tensor lp_pool1d(const Tensor& input, const LPPool1dFuncOptions& options);
Tensor lp_pool2d(const Tensor& input, const LPPool2dFuncOptions& options);
Tensor lp_pool3d(const Tensor& input, const LPPool3dFuncOptions& options);
/// @}

}  // namespace functional

/// The greatest element of each window of a signal.
struct MaxPool1dImpl
    : Cloneable<MaxPool1dImpl, impl::Stateless<MaxPool1dOptions, functional::max_pool1d>> {
  using Cloneable::Cloneable;
  /// With the usual settings.
  MaxPool1dImpl(ExpandingArray<1> kernel_size);
  /// Also returns where in its channel each element lay.
  std::tuple<Tensor, Tensor> forward_with_indices(const Tensor& input);
  void pretty_print(std::ostream& out) const override;
};
using MaxPool1d = ModuleHolder<MaxPool1dImpl>;  ///< Its holder.

/// The greatest element of each window of an image.
struct MaxPool2dImpl
    : Cloneable<MaxPool2dImpl, impl::Stateless<MaxPool2dOptions, functional::max_pool2d>> {
  using Cloneable::Cloneable;
  /// With the usual settings.
  MaxPool2dImpl(ExpandingArray<2> kernel_size);
  /// Also returns where in its channel each element lay.
  std::tuple<Tensor, Tensor> forward_with_indices(const Tensor& input);
  void pretty_print(std::ostream& out) const override;
};
using MaxPool2d = ModuleHolder<MaxPool2dImpl>;  ///< Its holder.

/// The greatest element of each window of a volume.
struct MaxPool3dImpl
    : Cloneable<MaxPool3dImpl, impl::Stateless<MaxPool3dOptions, functional::max_pool3d>> {
  using Cloneable::Cloneable;
  /// With the usual settings.
  MaxPool3dImpl(ExpandingArray<3> kernel_size);
  /// Also returns where in its channel each element lay.
  std::tuple<Tensor, Tensor> forward_with_indices(const Tensor& input);
  void pretty_print(std::ostream& out) const override;
};
using MaxPool3d = ModuleHolder<MaxPool3dImpl>;  ///< Its holder.

/// The mean of each window of a signal.
struct AvgPool1dImpl
    : Cloneable<AvgPool1dImpl, impl::Stateless<AvgPool1dOptions, functional::avg_pool1d>> {
  using Cloneable::Cloneable;
  /// With the usual settings.
  AvgPool1dImpl(ExpandingArray<1> kernel_size);
  void pretty_print(std::ostream& out) const override;
};
using AvgPool1d = ModuleHolder<AvgPool1dImpl>;  ///< Its holder.

/// The mean of each window of an image.
struct AvgPool2dImpl
    : Cloneable<AvgPool2dImpl, impl::Stateless<AvgPool2dOptions, functional::avg_pool2d>> {
  using Cloneable::Cloneable;
  /// With the usual settings.
  AvgPool2dImpl(ExpandingArray<2> kernel_size);
  void pretty_print(std::ostream& out) const override;
};
using AvgPool2d = ModuleHolder<AvgPool2dImpl>;  ///< Its holder.

/// The mean of each window of a volume.
struct AvgPool3dImpl
    : Cloneable<AvgPool3dImpl, impl::Stateless<AvgPool3dOptions, functional::avg_pool3d>> {
  using Cloneable::Cloneable;
  /// With the usual settings.
  AvgPool3dImpl(ExpandingArray<3> kernel_size);
  void pretty_print(std::ostream& out) const override;
};
using AvgPool3d = ModuleHolder<AvgPool3dImpl>;  ///< Its holder.

/// The norm of each window of a signal.
struct LPPool1dImpl
    : Cloneable<LPPool1dImpl, impl::Stateless<LPPool1dOptions, functional::lp_pool1d>> {
  using Cloneable::Cloneable;
  /// With the usual settings.
  LPPool1dImpl(double norm_type, ExpandingArray<1> kernel_size);
  void pretty_print(std::ostream& out) const override;
};
using LPPool1d = ModuleHolder<LPPool1dImpl>;  ///< Its holder.

/// The norm of each window of an image.
struct LPPool2dImpl
    : Cloneable<LPPool2dImpl, impl::Stateless<LPPool2dOptions, functional::lp_pool2d>> {
  using Cloneable::Cloneable;
  /// With the usual settings.
  LPPool2dImpl(double norm_type, ExpandingArray<2> kernel_size);
  void pretty_print(std::ostream& out) const override;
};
using LPPool2d = ModuleHolder<LPPool2dImpl>;  ///< Its holder.

/// The norm of each window of a volume.
struct LPPool3dImpl
    : Cloneable<LPPool3dImpl, impl::Stateless<LPPool3dOptions, functional::lp_pool3d>> {
  using Cloneable::Cloneable;
  /// With the usual settings.
  LPPool3dImpl(double norm_type, ExpandingArray<3> kernel_size);
  void pretty_print(std::ostream& out) const override;
};
using LPPool3d = ModuleHolder<LPPool3dImpl>;  ///< Its holder.

/// Means over windows chosen for the size of the result, of a signal.
struct AdaptiveAvgPool1dImpl
    : Cloneable<AdaptiveAvgPool1dImpl,
                impl::Stateless<AdaptiveAvgPool1dOptions, functional::adaptive_avg_pool1d>> {
  using Cloneable::Cloneable;
  /// With the usual settings.
  AdaptiveAvgPool1dImpl(ExpandingArray<1> output_size);
  void pretty_print(std::ostream& out) const override;
};
using AdaptiveAvgPool1d = ModuleHolder<AdaptiveAvgPool1dImpl>;  ///< Its holder.

/// Means over windows chosen for the size of the result, of an image.
struct AdaptiveAvgPool2dImpl
    : Cloneable<AdaptiveAvgPool2dImpl,
                impl::Stateless<AdaptiveAvgPool2dOptions, functional::adaptive_avg_pool2d>> {
  using Cloneable::Cloneable;
  /// With the usual settings.
  AdaptiveAvgPool2dImpl(ExpandingArrayWithOptionalElem<2> output_size);
  void pretty_print(std::ostream& out) const override;
};
using AdaptiveAvgPool2d = ModuleHolder<AdaptiveAvgPool2dImpl>;  ///< Its holder.

/// Means over windows chosen for the size of the result, of a volume.
struct AdaptiveAvgPool3dImpl
    : Cloneable<AdaptiveAvgPool3dImpl,
                impl::Stateless<AdaptiveAvgPool3dOptions, functional::adaptive_avg_pool3d>> {
  using Cloneable::Cloneable;
  /// With the usual settings.
  AdaptiveAvgPool3dImpl(ExpandingArrayWithOptionalElem<3> output_size);
  void pretty_print(std::ostream& out) const override;
};
using AdaptiveAvgPool3d = ModuleHolder<AdaptiveAvgPool3dImpl>;  ///< Its holder.

}  // namespace torch::nn
