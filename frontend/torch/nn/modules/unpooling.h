/// \file
/// Undoes max pooling: each element goes back to where it was found, and the rest are zero.
#pragma once

#include <torch/nn/impl/Stateless.h>

namespace torch::nn {

/// The settings of unpooling over `D` axes, which are those of the pooling that it undoes.
template <size_t D>
struct MaxUnpoolOptions {
  /// With windows of this size, which do not overlap.
  MaxUnpoolOptions(ExpandingArray<D> kernel_size)
      : kernel_size_(kernel_size), stride_(kernel_size) {}

  /// \name As in MaxPoolOptions
  /// @{
  TORCH_ARG(ExpandingArray<D>, kernel_size);
  TORCH_ARG(ExpandingArray<D>, stride);
  TORCH_ARG(ExpandingArray<D>, padding) = 0;
  /// @}

  /// The sizes from before pooling, where the windows left some elements over.
  TORCH_ARG(std::optional<std::vector<int64_t>>, output_size);
};

/// \name The settings, by the number of axes
/// @{
using MaxUnpool1dOptions = MaxUnpoolOptions<1>;
using MaxUnpool2dOptions = MaxUnpoolOptions<2>;
using MaxUnpool3dOptions = MaxUnpoolOptions<3>;
/// @}

namespace functional {

/// \name The functions, and their settings
/// @{
using MaxUnpool1dFuncOptions = MaxUnpool1dOptions;
using MaxUnpool2dFuncOptions = MaxUnpool2dOptions;
using MaxUnpool3dFuncOptions = MaxUnpool3dOptions;
Tensor max_unpool1d(const Tensor& input, const Tensor& indices,
                    const MaxUnpool1dFuncOptions& options);
Tensor max_unpool2d(const Tensor& input, const Tensor& indices,
                    const MaxUnpool2dFuncOptions& options);
Tensor max_unpool3d(const Tensor& input, const Tensor& indices,
                    const MaxUnpool3dFuncOptions& options);
/// @}

}  // namespace functional

namespace impl {

template <size_t D>
class MaxUnpool : public Configured<MaxUnpoolOptions<D>> {
 public:
  MaxUnpool(ExpandingArray<D> kernel_size);
  explicit MaxUnpool(MaxUnpoolOptions<D> settings);

  /// `indices` are those that `forward_with_indices` gave.
  Tensor forward(const Tensor& input, const Tensor& indices,
                 const std::optional<std::vector<int64_t>>& output_size = std::nullopt);
  void pretty_print(std::ostream& out) const override;

 protected:
  Module::ForwardDefaults forward_defaults() const override;
};

}  // namespace impl

/// Undoes the max pooling of a signal.
struct MaxUnpool1dImpl : Cloneable<MaxUnpool1dImpl, impl::MaxUnpool<1>> {
  using Cloneable::Cloneable;
};
using MaxUnpool1d = ModuleHolder<MaxUnpool1dImpl>;  ///< Its holder.

/// Undoes the max pooling of an image.
struct MaxUnpool2dImpl : Cloneable<MaxUnpool2dImpl, impl::MaxUnpool<2>> {
  using Cloneable::Cloneable;
};
using MaxUnpool2d = ModuleHolder<MaxUnpool2dImpl>;  ///< Its holder.

/// Undoes the max pooling of a volume.
struct MaxUnpool3dImpl : Cloneable<MaxUnpool3dImpl, impl::MaxUnpool<3>> {
  using Cloneable::Cloneable;
};
using MaxUnpool3d = ModuleHolder<MaxUnpool3dImpl>;  ///< Its holder.

}  // namespace torch::nn
