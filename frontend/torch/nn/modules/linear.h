/// \file
/// The fully connected layers, and those that only reshape.
#pragma once

#include <torch/nn/impl/Stateless.h>

namespace torch::nn {
namespace functional {

/// `input @ weight.t() + bias`.
Tensor linear(const Tensor& input, const Tensor& weight, const Tensor& bias = {});
/// For each matrix of `weight`, the form `input1 @ matrix @ input2`, plus a bias.
Tensor bilinear(const Tensor& input1, const Tensor& input2, const Tensor& weight,
                const Tensor& bias = {});

}  // namespace functional

/// The settings of a Linear layer.
struct LinearOptions {
  /// A layer from `in_features` numbers to `out_features`.
  LinearOptions(int64_t in_features, int64_t out_features)
      : in_features_(in_features), out_features_(out_features) {}

  /// The size of the input's last dimension.
  TORCH_ARG(int64_t, in_features);
  /// The size of the result's last dimension.
  TORCH_ARG(int64_t, out_features);
  /// Whether it adds a learned bias.
  TORCH_ARG(bool, bias) = true;
};

/// Computes `input @ weight.t() + bias`.
struct LinearImpl : Cloneable<LinearImpl> {
  /// A layer with a bias.
  LinearImpl(int64_t in_features, int64_t out_features);
  /// A layer with these settings.
  explicit LinearImpl(const LinearOptions& settings);

  void reset() override;
  /// Draws the weight and then the bias uniformly, within `1 / sqrt(in_features)` of zero.
  void reset_parameters();
  /// Applies the layer to the last dimension of `input`.
  Tensor forward(const Tensor& input);
  void pretty_print(std::ostream& out) const override;

  LinearOptions options;  ///< Its settings.
  Tensor weight;          ///< Of sizes [out_features, in_features].
  Tensor bias;            ///< Of sizes [out_features]; undefined if there is none.
};
/// A holder of a LinearImpl.
TORCH_MODULE(Linear);

/// The settings of a Bilinear layer.
struct BilinearOptions {
  /// With these sizes.
  BilinearOptions(int64_t in1_features, int64_t in2_features, int64_t out_features)
      : in1_features_(in1_features), in2_features_(in2_features), out_features_(out_features) {}

  /// The size of the first input's last dimension.
  TORCH_ARG(int64_t, in1_features);
  /// The size of the second input's last dimension.
  TORCH_ARG(int64_t, in2_features);
  /// The size of the result's last dimension.
  TORCH_ARG(int64_t, out_features);
  /// Whether it adds a learned bias.
  TORCH_ARG(bool, bias) = true;
};

/// A layer that is linear in each of two inputs.
struct BilinearImpl : Cloneable<BilinearImpl> {
  /// A layer with a bias.
  BilinearImpl(int64_t in1_features, int64_t in2_features, int64_t out_features);
  /// A layer with these settings.
  explicit BilinearImpl(const BilinearOptions& settings);

  void reset() override;
  /// Draws the weight and then the bias uniformly, within `1 / sqrt(in1_features)` of zero.
  void reset_parameters();
  /// Applies the layer to the last dimensions of the inputs.
  Tensor forward(const Tensor& input1, const Tensor& input2);
  void pretty_print(std::ostream& out) const override;

  BilinearOptions options;  ///< Its settings.
  Tensor weight;            ///< Of sizes [out_features, in1_features, in2_features].
  Tensor bias;              ///< Of sizes [out_features]; undefined if there is none.
};
using Bilinear = ModuleHolder<BilinearImpl>;  ///< Its holder.

/// Stands where a layer may be left out.
struct IdentityImpl : Cloneable<IdentityImpl, impl::Empty> {
  /// Returns `input`.
  Tensor forward(const Tensor& input);
};
using Identity = ModuleHolder<IdentityImpl>;  ///< Its holder.

/// The settings of Flatten.
struct FlattenOptions {
  /// The first dimension to join. By default the batch is kept.
  TORCH_ARG(int64_t, start_dim) = 1;
  /// The last dimension to join.
  TORCH_ARG(int64_t, end_dim) = -1;
};

/// Joins neighbouring dimensions into one.
struct FlattenImpl : Cloneable<FlattenImpl, impl::Configured<FlattenOptions>> {
  using Cloneable::Cloneable;
  /// Applies it.
  Tensor forward(const Tensor& input);
  void pretty_print(std::ostream& out) const override;
};
using Flatten = ModuleHolder<FlattenImpl>;  ///< Its holder.

/// The settings of Unflatten.
struct UnflattenOptions {
  /// With these settings.
  UnflattenOptions(int64_t dim, std::vector<int64_t> sizes) : dim_(dim), sizes_(std::move(sizes)) {}

  /// The dimension to cut up.
  TORCH_ARG(int64_t, dim);
  /// The sizes of its parts.
  TORCH_ARG(std::vector<int64_t>, sizes);
};

/// Cuts one dimension into several.
struct UnflattenImpl : Cloneable<UnflattenImpl, impl::Configured<UnflattenOptions>> {
  using Cloneable::Cloneable;
  /// With these settings.
  UnflattenImpl(int64_t dim, std::vector<int64_t> sizes);
  /// Applies it.
  Tensor forward(const Tensor& input);
  void pretty_print(std::ostream& out) const override;
};
using Unflatten = ModuleHolder<UnflattenImpl>;  ///< Its holder.

}  // namespace torch::nn
