/// \file
/// Moves the pixels of images about: into columns and back, and between channels and space.
#pragma once

#include <torch/nn/impl/Stateless.h>

namespace torch::nn {

/// The settings of Unfold.
struct UnfoldOptions {
  /// With windows of this size.
  UnfoldOptions(ExpandingArray<2> kernel_size) : kernel_size_(kernel_size) {}

  /// \name As in ConvOptions
  /// @{
  TORCH_ARG(ExpandingArray<2>, kernel_size);
  TORCH_ARG(ExpandingArray<2>, dilation) = 1;
  TORCH_ARG(ExpandingArray<2>, padding) = 0;
  TORCH_ARG(ExpandingArray<2>, stride) = 1;
  /// @}
};

/// The settings of Fold.
struct FoldOptions {
  /// With images and windows of these sizes.
  FoldOptions(ExpandingArray<2> output_size, ExpandingArray<2> kernel_size)
      : output_size_(output_size), kernel_size_(kernel_size) {}

  /// The height and width of the result.
  TORCH_ARG(ExpandingArray<2>, output_size);
  /// \name As in ConvOptions
  /// @{
  TORCH_ARG(ExpandingArray<2>, kernel_size);
  TORCH_ARG(ExpandingArray<2>, dilation) = 1;
  TORCH_ARG(ExpandingArray<2>, padding) = 0;
  TORCH_ARG(ExpandingArray<2>, stride) = 1;
  /// @}
};

/// The settings of PixelShuffle.
struct PixelShuffleOptions {
  /// With this factor.
  PixelShuffleOptions(int64_t upscale_factor) : upscale_factor_(upscale_factor) {}

  /// What the height and the width are multiplied by.
  TORCH_ARG(int64_t, upscale_factor);
};

/// The settings of PixelUnshuffle.
struct PixelUnshuffleOptions {
  /// With this factor.
  PixelUnshuffleOptions(int64_t downscale_factor) : downscale_factor_(downscale_factor) {}

  /// What the height and the width are divided by.
  TORCH_ARG(int64_t, downscale_factor);
};

namespace functional {

/// \name The settings of the functions
/// @{
using UnfoldFuncOptions = UnfoldOptions;
using FoldFuncOptions = FoldOptions;
using PixelShuffleFuncOptions = PixelShuffleOptions;
using PixelUnshuffleFuncOptions = PixelUnshuffleOptions;
/// @}

/// Makes a column of each window of an image.
Tensor unfold(const Tensor& input, const UnfoldFuncOptions& options);
/// Adds columns back into the windows that unfold() would take them from.
Tensor fold(const Tensor& input, const FoldFuncOptions& options);
/// Spreads groups of channels over squares of pixels.
Tensor pixel_shuffle(const Tensor& input, const PixelShuffleFuncOptions& options);
/// Gathers squares of pixels into groups of channels.
Tensor pixel_unshuffle(const Tensor& input, const PixelUnshuffleFuncOptions& options);

}  // namespace functional

/// Makes a column of each window of an image.
struct UnfoldImpl : Cloneable<UnfoldImpl, impl::Stateless<UnfoldOptions, functional::unfold>> {
  using Cloneable::Cloneable;
  /// With the usual settings.
  UnfoldImpl(ExpandingArray<2> kernel_size);
  void pretty_print(std::ostream& out) const override;
};
using Unfold = ModuleHolder<UnfoldImpl>;  ///< Its holder.

/// Adds columns back into the windows that Unfold would take them from.
struct FoldImpl : Cloneable<FoldImpl, impl::Stateless<FoldOptions, functional::fold>> {
  using Cloneable::Cloneable;
  /// With the usual settings.
  FoldImpl(ExpandingArray<2> output_size, ExpandingArray<2> kernel_size);
  void pretty_print(std::ostream& out) const override;
};
using Fold = ModuleHolder<FoldImpl>;  ///< Its holder.

/// Spreads groups of channels over squares of pixels.
struct PixelShuffleImpl
    : Cloneable<PixelShuffleImpl, impl::Stateless<PixelShuffleOptions, functional::pixel_shuffle>> {
  using Cloneable::Cloneable;
  void pretty_print(std::ostream& out) const override;
};
using PixelShuffle = ModuleHolder<PixelShuffleImpl>;  ///< Its holder.

/// Gathers squares of pixels into groups of channels.
struct PixelUnshuffleImpl
    : Cloneable<PixelUnshuffleImpl,
                impl::Stateless<PixelUnshuffleOptions, functional::pixel_unshuffle>> {
  using Cloneable::Cloneable;
  void pretty_print(std::ostream& out) const override;
};
using PixelUnshuffle = ModuleHolder<PixelUnshuffleImpl>;  ///< Its holder.

}  // namespace torch::nn
