/// \file
/// The fully connected layer.
#pragma once

#include <torch/arg.h>
#include <torch/nn/module.h>

namespace torch::nn {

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
class LinearImpl : public Module {
 public:
  /// A layer with a bias.
  LinearImpl(int64_t in_features, int64_t out_features)
      : LinearImpl(LinearOptions(in_features, out_features)) {}
  /// A layer with these settings.
  explicit LinearImpl(const LinearOptions& settings);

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

}  // namespace torch::nn
