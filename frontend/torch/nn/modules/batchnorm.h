/// \file
/// The normalisations that can keep running statistics: of a batch, and of each example.
///
/// In training they use the statistics of their input, and fold those into the running ones. Out of
/// training they use the running ones, so that an example's result does not depend on its batch.
#pragma once

#include <torch/nn/impl/Stateless.h>

namespace torch::nn {

/// The settings of batch normalisation.
struct BatchNormOptions {
  /// For this many channels.
  BatchNormOptions(int64_t num_features) : num_features_(num_features) {}

  /// How many channels the input has.
  TORCH_ARG(int64_t, num_features);
  /// What is added to the variance before its root is taken.
  TORCH_ARG(double, eps) = 1e-5;
  /// The share of a batch in the running statistics. If unset, all batches have equal shares.
  TORCH_ARG(std::optional<double>, momentum) = 0.1;
  /// Whether it learns a scale and a shift for each channel.
  TORCH_ARG(bool, affine) = true;
  /// Whether it keeps running statistics. If not, it always uses those of its input.
  TORCH_ARG(bool, track_running_stats) = true;
};

/// The settings of instance normalisation.
struct InstanceNormOptions {
  /// For this many channels.
  InstanceNormOptions(int64_t num_features) : num_features_(num_features) {}

  /// \name As in BatchNormOptions
  /// @{
  TORCH_ARG(int64_t, num_features);
  TORCH_ARG(double, eps) = 1e-5;
  TORCH_ARG(double, momentum) = 0.1;
  TORCH_ARG(bool, affine) = false;
  TORCH_ARG(bool, track_running_stats) = false;
  /// @}
};

/// \name The settings, by the number of axes
/// @{
using BatchNorm1dOptions = BatchNormOptions;
using BatchNorm2dOptions = BatchNormOptions;
using BatchNorm3dOptions = BatchNormOptions;
using InstanceNorm1dOptions = InstanceNormOptions;
using InstanceNorm2dOptions = InstanceNormOptions;
using InstanceNorm3dOptions = InstanceNormOptions;
/// @}

namespace functional {

/// The settings of batch_norm().
struct BatchNormFuncOptions {
  /// The scale of each channel.
  TORCH_ARG(Tensor, weight);
  /// The shift of each channel.
  TORCH_ARG(Tensor, bias);
  /// Whether it uses the statistics of the input, and updates the running ones.
  TORCH_ARG(bool, training) = false;
  /// The share of this batch in the running statistics.
  TORCH_ARG(double, momentum) = 0.1;
  /// What is added to the variance before its root is taken.
  TORCH_ARG(double, eps) = 1e-5;
};

/// The settings of instance_norm().
struct InstanceNormFuncOptions {
  /// Whether it uses the statistics of the input, and updates any running ones.
  TORCH_ARG(bool, use_input_stats) = true;
  /// \name As for batch_norm()
  /// @{
  TORCH_ARG(Tensor, running_mean);
  TORCH_ARG(Tensor, running_var);
  TORCH_ARG(Tensor, weight);
  TORCH_ARG(Tensor, bias);
  TORCH_ARG(double, momentum) = 0.1;
  TORCH_ARG(double, eps) = 1e-5;
  /// @}
};

/// Normalises each channel over the whole batch.
Tensor batch_norm(const Tensor& input, const Tensor& running_mean, const Tensor& running_var,
                  const BatchNormFuncOptions& options = {});
/// Normalises each channel of each example.
Tensor instance_norm(const Tensor& input, const InstanceNormFuncOptions& options = {});

}  // namespace functional

namespace impl {

/// The tensors of either kind. Those that the options turn off are undefined.
template <class Options>
class RunningNorm : public Resettable {
 public:
  explicit RunningNorm(const Options& settings);

  void reset() override;
  /// Forgets the batches that it has seen.
  void reset_running_stats();
  /// The same, and sets the scales to 1 and the shifts to 0.
  void reset_parameters();
  void pretty_print(std::ostream& out) const override;

  Options options;             ///< Its settings.
  Tensor weight;               ///< The scale of each channel.
  Tensor bias;                 ///< The shift of each channel.
  Tensor running_mean;         ///< A buffer.
  Tensor running_var;          ///< A buffer.
  Tensor num_batches_tracked;  ///< A buffer of one Long.
};

template <int64_t Axes>
class BatchNorm : public RunningNorm<BatchNormOptions> {
 public:
  using RunningNorm::RunningNorm;
  Tensor forward(const Tensor& input);
};

template <int64_t Axes>
class InstanceNorm : public RunningNorm<InstanceNormOptions> {
 public:
  using RunningNorm::RunningNorm;
  Tensor forward(const Tensor& input);
};

}  // namespace impl

/// Normalises each channel over a batch of vectors or signals.
struct BatchNorm1dImpl : Cloneable<BatchNorm1dImpl, impl::BatchNorm<1>> {
  using Cloneable::Cloneable;
};
using BatchNorm1d = ModuleHolder<BatchNorm1dImpl>;  ///< Its holder.

/// Normalises each channel over a batch of images.
struct BatchNorm2dImpl : Cloneable<BatchNorm2dImpl, impl::BatchNorm<2>> {
  using Cloneable::Cloneable;
};
using BatchNorm2d = ModuleHolder<BatchNorm2dImpl>;  ///< Its holder.

/// Normalises each channel over a batch of volumes.
struct BatchNorm3dImpl : Cloneable<BatchNorm3dImpl, impl::BatchNorm<3>> {
  using Cloneable::Cloneable;
};
using BatchNorm3d = ModuleHolder<BatchNorm3dImpl>;  ///< Its holder.

/// Normalises each channel of each of some signals.
struct InstanceNorm1dImpl : Cloneable<InstanceNorm1dImpl, impl::InstanceNorm<1>> {
  using Cloneable::Cloneable;
};
using InstanceNorm1d = ModuleHolder<InstanceNorm1dImpl>;  ///< Its holder.

/// Normalises each channel of each of some images.
struct InstanceNorm2dImpl : Cloneable<InstanceNorm2dImpl, impl::InstanceNorm<2>> {
  using Cloneable::Cloneable;
};
using InstanceNorm2d = ModuleHolder<InstanceNorm2dImpl>;  ///< Its holder.

/// Normalises each channel of each of some volumes.
struct InstanceNorm3dImpl : Cloneable<InstanceNorm3dImpl, impl::InstanceNorm<3>> {
  using Cloneable::Cloneable;
};
using InstanceNorm3d = ModuleHolder<InstanceNorm3dImpl>;  ///< Its holder.

}  // namespace torch::nn
