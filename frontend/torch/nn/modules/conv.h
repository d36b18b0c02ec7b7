/// \file
/// Convolutions and their transposes, over one, two or three axes.
#pragma once

#include <torch/nn/impl/Stateless.h>

namespace torch::nn {
namespace detail {

using conv_padding_mode_t =
    std::variant<enumtype::kZeros, enumtype::kReflect, enumtype::kReplicate, enumtype::kCircular>;
template <size_t D>
using conv_padding_t = std::variant<ExpandingArray<D>, enumtype::kValid, enumtype::kSame>;

}  // namespace detail

/// The settings of a convolution over `D` axes. A transposed one keeps its settings in this too.
template <size_t D>
struct ConvOptions {
  using padding_t = detail::conv_padding_t<D>;         ///< Numbers, kValid or kSame.
  using padding_mode_t = detail::conv_padding_mode_t;  ///< What padding may be filled with.

  /// With these sizes.
  ConvOptions(int64_t in_channels, int64_t out_channels, ExpandingArray<D> kernel_size)
      : in_channels_(in_channels), out_channels_(out_channels), kernel_size_(kernel_size) {}
  /// Sets the padding from braces.
  ConvOptions& padding(std::initializer_list<int64_t> sizes) {
    return padding(ExpandingArray<D>(sizes));
  }

  /// How many channels the input has.
  TORCH_ARG(int64_t, in_channels);
  /// How many channels the result has.
  TORCH_ARG(int64_t, out_channels);
  /// The taps of a window.
  TORCH_ARG(ExpandingArray<D>, kernel_size);
  /// The step between windows.
  TORCH_ARG(ExpandingArray<D>, stride) = 1;
  /// What is added at each side. kSame adds enough to keep the input's size.
  TORCH_ARG(padding_t, padding) = ExpandingArray<D>(0);
  /// The step between taps.
  TORCH_ARG(ExpandingArray<D>, dilation) = 1;
  /// How many parts the channels are cut into, which do not mix.
  TORCH_ARG(int64_t, groups) = 1;
  /// Whether it adds a learned bias.
  TORCH_ARG(bool, bias) = true;
  /// What the padding is filled with.
  TORCH_ARG(padding_mode_t, padding_mode) = kZeros;
  /// Whether it is transposed. The module sets this.
  TORCH_ARG(bool, transposed) = false;
  /// What a transposed one adds at the far side of its result.
  TORCH_ARG(ExpandingArray<D>, output_padding) = 0;
};

/// The settings of a transposed convolution. They describe the convolution that it transposes.
template <size_t D>
struct ConvTransposeOptions {
  using padding_mode_t = detail::conv_padding_mode_t;  ///< Of these, only kZeros can be used.

  /// With these sizes.
  ConvTransposeOptions(int64_t in_channels, int64_t out_channels, ExpandingArray<D> kernel_size)
      : in_channels_(in_channels), out_channels_(out_channels), kernel_size_(kernel_size) {}

  /// \name As in ConvOptions
  /// @{
  TORCH_ARG(int64_t, in_channels);
  TORCH_ARG(int64_t, out_channels);
  TORCH_ARG(ExpandingArray<D>, kernel_size);
  TORCH_ARG(ExpandingArray<D>, stride) = 1;
  TORCH_ARG(ExpandingArray<D>, padding) = 0;
  TORCH_ARG(ExpandingArray<D>, dilation) = 1;
  TORCH_ARG(int64_t, groups) = 1;
  TORCH_ARG(bool, bias) = true;
  TORCH_ARG(padding_mode_t, padding_mode) = kZeros;
  TORCH_ARG(ExpandingArray<D>, output_padding) = 0;
  /// @}
};

/// \name The settings, by the number of axes
/// @{
using Conv1dOptions = ConvOptions<1>;
using Conv2dOptions = ConvOptions<2>;
using Conv3dOptions = ConvOptions<3>;
using ConvTranspose1dOptions = ConvTransposeOptions<1>;
using ConvTranspose2dOptions = ConvTransposeOptions<2>;
using ConvTranspose3dOptions = ConvTransposeOptions<3>;
/// @}

namespace functional {

/// The settings of conv1d(), conv2d() and conv3d().
template <size_t D>
struct ConvFuncOptions {
  using padding_t = nn::detail::conv_padding_t<D>;  ///< Numbers, kValid or kSame.

  /// Sets the padding from braces.
  ConvFuncOptions& padding(std::initializer_list<int64_t> sizes) {
    return padding(ExpandingArray<D>(sizes));
  }

  /// What is added to each channel.
  TORCH_ARG(Tensor, bias);
  /// \name As in ConvOptions
  /// @{
  TORCH_ARG(ExpandingArray<D>, stride) = 1;
  TORCH_ARG(padding_t, padding) = ExpandingArray<D>(0);
  TORCH_ARG(ExpandingArray<D>, dilation) = 1;
  TORCH_ARG(int64_t, groups) = 1;
  /// @}
};

/// The settings of conv_transpose1d() and its kin.
template <size_t D>
struct ConvTransposeFuncOptions {
  /// What is added to each channel.
  TORCH_ARG(Tensor, bias);
  /// \name As in ConvOptions
  /// @{
  TORCH_ARG(ExpandingArray<D>, stride) = 1;
  TORCH_ARG(ExpandingArray<D>, padding) = 0;
  TORCH_ARG(ExpandingArray<D>, dilation) = 1;
  TORCH_ARG(int64_t, groups) = 1;
  TORCH_ARG(ExpandingArray<D>, output_padding) = 0;
  /// @}
};

/// \name The settings, by the number of axes
/// @{
using Conv1dFuncOptions = ConvFuncOptions<1>;
using Conv2dFuncOptions = ConvFuncOptions<2>;
using Conv3dFuncOptions = ConvFuncOptions<3>;
using ConvTranspose1dFuncOptions = ConvTransposeFuncOptions<1>;
using ConvTranspose2dFuncOptions = ConvTransposeFuncOptions<2>;
using ConvTranspose3dFuncOptions = ConvTransposeFuncOptions<3>;
/// @}

/// Slides filters of sizes [out, in / groups, taps] along a signal.
Tensor conv1d(const Tensor& input, const Tensor& weight, const Conv1dFuncOptions& options = {});
/// Slides filters of sizes [out, in / groups, height, width] over an image.
Tensor conv2d(const Tensor& input, const Tensor& weight, const Conv2dFuncOptions& options = {});
/// Slides filters of sizes [out, in / groups, depth, height, width] through a volume.
Tensor conv3d(const Tensor& input, const Tensor& weight, const Conv3dFuncOptions& options = {});
/// The transpose of conv1d(), which lengthens a signal.
Tensor conv_transpose1d(const Tensor& input, const Tensor& weight,
                        const ConvTranspose1dFuncOptions& options = {});
/// The transpose of conv2d(), which enlarges an image.
Tensor conv_transpose2d(const Tensor& input, const Tensor& weight,
                        const ConvTranspose2dFuncOptions& options = {});
/// The transpose of conv3d(), which enlarges a volume.
Tensor conv_transpose3d(const Tensor& input, const Tensor& weight,
                        const ConvTranspose3dFuncOptions& options = {});

}  // namespace functional

namespace impl {

/// The filters of a convolution, transposed or not.
template <size_t D>
class Filters : public Resettable {
 public:
  void reset() override;
  /// Draws the weight and then the bias uniformly, within `1 / sqrt(fan_in)` of zero.
  void reset_parameters();
  void pretty_print(std::ostream& out) const override;

  ConvOptions<D> options;  ///< Its settings.
  Tensor weight;           ///< [out, in / groups, ...], or if transposed [in, out / groups, ...].
  Tensor bias;             ///< [out]; undefined if there is none.

 protected:
  explicit Filters(const ConvOptions<D>& settings);
};

template <size_t D>
class Conv : public Filters<D> {
 public:
  Conv(int64_t in_channels, int64_t out_channels, ExpandingArray<D> kernel_size);
  explicit Conv(ConvOptions<D> settings);

  Tensor forward(const Tensor& input);
  /// The same, with another weight than its own.
  Tensor _conv_forward(const Tensor& input, const Tensor& filters);
};

template <size_t D>
class ConvTranspose : public Filters<D> {
 public:
  ConvTranspose(int64_t in_channels, int64_t out_channels, ExpandingArray<D> kernel_size);
  explicit ConvTranspose(const ConvTransposeOptions<D>& settings);

  /// With a stride, several sizes convolve to that of `input`. `output_size` picks among them.
  Tensor forward(const Tensor& input, const std::optional<IntArrayRef>& output_size = std::nullopt);

 protected:
  Module::ForwardDefaults forward_defaults() const override;
};

}  // namespace impl

/// A convolution of signals, [batch, channels, length].
struct Conv1dImpl : Cloneable<Conv1dImpl, impl::Conv<1>> {
  using Cloneable::Cloneable;
};
using Conv1d = ModuleHolder<Conv1dImpl>;  ///< Its holder.

/// A convolution of images, [batch, channels, height, width].
struct Conv2dImpl : Cloneable<Conv2dImpl, impl::Conv<2>> {
  using Cloneable::Cloneable;
};
using Conv2d = ModuleHolder<Conv2dImpl>;  ///< Its holder.

/// A convolution of volumes, [batch, channels, depth, height, width].
struct Conv3dImpl : Cloneable<Conv3dImpl, impl::Conv<3>> {
  using Cloneable::Cloneable;
};
using Conv3d = ModuleHolder<Conv3dImpl>;  ///< Its holder.

/// A transposed convolution of signals.
struct ConvTranspose1dImpl : Cloneable<ConvTranspose1dImpl, impl::ConvTranspose<1>> {
  using Cloneable::Cloneable;
};
using ConvTranspose1d = ModuleHolder<ConvTranspose1dImpl>;  ///< Its holder.

/// A transposed convolution of images.
struct ConvTranspose2dImpl : Cloneable<ConvTranspose2dImpl, impl::ConvTranspose<2>> {
  using Cloneable::Cloneable;
};
using ConvTranspose2d = ModuleHolder<ConvTranspose2dImpl>;  ///< Its holder.

/// A transposed convolution of volumes.
struct ConvTranspose3dImpl : Cloneable<ConvTranspose3dImpl, impl::ConvTranspose<3>> {
  using Cloneable::Cloneable;
};
using ConvTranspose3d = ModuleHolder<ConvTranspose3dImpl>;  ///< Its holder.

}  // namespace torch::nn
