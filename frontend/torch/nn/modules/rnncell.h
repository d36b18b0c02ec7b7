/// \file
/// Single steps of the recurrent layers, for a loop of one's own.
///
/// The input and the state are [batch, features], or [features] for one example. A state that is
/// left out is zeros. Each returns the next state.
#pragma once

#include <torch/nn/impl/Stateless.h>

namespace torch::nn {

/// The settings of a GRUCell.
struct GRUCellOptions {
  /// With these sizes.
  GRUCellOptions(int64_t input_size, int64_t hidden_size)
      : input_size_(input_size), hidden_size_(hidden_size) {}

  /// How many features the input has.
  TORCH_ARG(int64_t, input_size);
  /// How many features the state has.
  TORCH_ARG(int64_t, hidden_size);
  /// Whether it has biases.
  TORCH_ARG(bool, bias) = true;
};

using LSTMCellOptions = GRUCellOptions;  ///< The settings of an LSTMCell.

/// The settings of an RNNCell.
struct RNNCellOptions {
  using nonlinearity_t = std::variant<enumtype::kTanh, enumtype::kReLU>;  ///< The activations.

  /// With these sizes.
  RNNCellOptions(int64_t input_size, int64_t hidden_size)
      : input_size_(input_size), hidden_size_(hidden_size) {}

  /// \name As in GRUCellOptions
  /// @{
  TORCH_ARG(int64_t, input_size);
  TORCH_ARG(int64_t, hidden_size);
  TORCH_ARG(bool, bias) = true;
  /// @}

  /// The activation; kTanh by default.
  TORCH_ARG(nonlinearity_t, nonlinearity);
};

namespace impl {

/// The weights of a cell, with those of its `Gates` gates stacked.
template <class Options, int64_t Gates>
class RecurrentCell : public Resettable {
 public:
  RecurrentCell(int64_t input_size, int64_t hidden_size);
  explicit RecurrentCell(const Options& settings);

  void reset() override;
  /// Draws every weight and bias uniformly, within `1 / sqrt(hidden_size)` of zero.
  void reset_parameters();
  void pretty_print(std::ostream& out) const override;

  Options options;   ///< Its settings.
  Tensor weight_ih;  ///< What the input is multiplied by.
  Tensor weight_hh;  ///< What the state is multiplied by.
  Tensor bias_ih;    ///< Undefined if there are no biases.
  Tensor bias_hh;    ///< Undefined if there are no biases.

 protected:
  ForwardDefaults forward_defaults() const override;
};

}  // namespace impl

/// One step of an RNN.
struct RNNCellImpl : Cloneable<RNNCellImpl, impl::RecurrentCell<RNNCellOptions, 1>> {
  using Cloneable::Cloneable;
  /// Takes the step.
  Tensor forward(const Tensor& input, const Tensor& hx = {});
};
using RNNCell = ModuleHolder<RNNCellImpl>;  ///< Its holder.

/// One step of a GRU.
struct GRUCellImpl : Cloneable<GRUCellImpl, impl::RecurrentCell<GRUCellOptions, 3>> {
  using Cloneable::Cloneable;
  /// Takes the step.
  Tensor forward(const Tensor& input, const Tensor& hx = {});
};
using GRUCell = ModuleHolder<GRUCellImpl>;  ///< Its holder.

/// One step of an LSTM.
struct LSTMCellImpl : Cloneable<LSTMCellImpl, impl::RecurrentCell<LSTMCellOptions, 4>> {
  using Cloneable::Cloneable;
  /// Takes the step.
  std::tuple<Tensor, Tensor> forward(const Tensor& input,
                                     const std::optional<std::tuple<Tensor, Tensor>>& hx = {});
};
using LSTMCell = ModuleHolder<LSTMCellImpl>;  ///< Its holder.

}  // namespace torch::nn
