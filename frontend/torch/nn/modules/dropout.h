/// \file
/// Dropout. The modules drop only in training mode, and otherwise return their input.
#pragma once

#include <torch/nn/impl/Stateless.h>

namespace torch::nn {

/// The settings of each kind of dropout.
struct DropoutOptions {
  /// With this probability.
  DropoutOptions(double p = 0.5) : p_(p) {}

  /// The probability of being dropped.
  TORCH_ARG(double, p);
  /// Whether it overwrites its input.
  TORCH_ARG(bool, inplace) = false;
};

/// \name Its other names
/// @{
using Dropout2dOptions = DropoutOptions;
using Dropout3dOptions = DropoutOptions;
using AlphaDropoutOptions = DropoutOptions;
using FeatureAlphaDropoutOptions = DropoutOptions;
/// @}

namespace functional {

/// The settings of dropout().
struct DropoutFuncOptions {
  /// The probability of being dropped.
  TORCH_ARG(double, p) = 0.5;
  /// Whether it drops anything. A function cannot see the mode of the module that calls it.
  TORCH_ARG(bool, training) = true;
  /// Whether it overwrites its input.
  TORCH_ARG(bool, inplace) = false;
};

/// The settings of alpha_dropout().
struct AlphaDropoutFuncOptions {
  /// The probability of being dropped.
  TORCH_ARG(double, p) = 0.5;
  /// Whether it drops anything. A function cannot see the mode of the module that calls it.
  TORCH_ARG(bool, training) = false;
  /// Whether it overwrites its input.
  TORCH_ARG(bool, inplace) = false;
};

/// \name The settings of the other functions
/// @{
using Dropout2dFuncOptions = DropoutFuncOptions;
using Dropout3dFuncOptions = DropoutFuncOptions;
using FeatureAlphaDropoutFuncOptions = AlphaDropoutFuncOptions;
/// @}

/// Zeroes each element with probability `p`, and scales up the others.
Tensor dropout(const Tensor& input, const DropoutFuncOptions& options = {});
/// Dropout of whole channels of images.
Tensor dropout2d(const Tensor& input, const Dropout2dFuncOptions& options = {});
/// Dropout of whole channels of volumes.
Tensor dropout3d(const Tensor& input, const Dropout3dFuncOptions& options = {});
/// The dropout that suits SELU, since it keeps a mean of 0 and a variance of 1.
Tensor alpha_dropout(const Tensor& input, const AlphaDropoutFuncOptions& options = {});
/// Alpha dropout of whole channels.
Tensor feature_alpha_dropout(const Tensor& input,
                             const FeatureAlphaDropoutFuncOptions& options = {});

}  // namespace functional

namespace impl {

class Dropping : public Configured<DropoutOptions> {
 public:
  explicit Dropping(const DropoutOptions& settings = {});
  void pretty_print(std::ostream& out) const override;
};

}  // namespace impl

/// Zeroes each element with probability `p`, and scales up the others.
struct DropoutImpl : Cloneable<DropoutImpl, impl::Dropping> {
  using Cloneable::Cloneable;
  /// Applies it.
  Tensor forward(const Tensor& input);
};
using Dropout = ModuleHolder<DropoutImpl>;  ///< Its holder.

/// Dropout of whole channels of images.
struct Dropout2dImpl : Cloneable<Dropout2dImpl, impl::Dropping> {
  using Cloneable::Cloneable;
  /// Applies it.
  Tensor forward(const Tensor& input);
};
using Dropout2d = ModuleHolder<Dropout2dImpl>;  ///< Its holder.

/// Dropout of whole channels of volumes.
struct Dropout3dImpl : Cloneable<Dropout3dImpl, impl::Dropping> {
  using Cloneable::Cloneable;
  /// Applies it.
  Tensor forward(const Tensor& input);
};
using Dropout3d = ModuleHolder<Dropout3dImpl>;  ///< Its holder.

/// The dropout that suits SELU, since it keeps a mean of 0 and a variance of 1.
struct AlphaDropoutImpl : Cloneable<AlphaDropoutImpl, impl::Dropping> {
  using Cloneable::Cloneable;
  /// Applies it.
  Tensor forward(const Tensor& input);
};
using AlphaDropout = ModuleHolder<AlphaDropoutImpl>;  ///< Its holder.

/// Alpha dropout of whole channels.
struct FeatureAlphaDropoutImpl : Cloneable<FeatureAlphaDropoutImpl, impl::Dropping> {
  using Cloneable::Cloneable;
  /// Applies it.
  Tensor forward(const Tensor& input);
};
using FeatureAlphaDropout = ModuleHolder<FeatureAlphaDropoutImpl>;  ///< Its holder.

}  // namespace torch::nn
