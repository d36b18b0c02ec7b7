/// \file
/// Recurrent layers, which run over whole sequences. rnncell.h has their single steps.
///
/// The input is [steps, batch, features], or [steps, features] for one sequence. A state is
/// [layers * directions, batch, features], and is zeros if it is left out. Each returns the last
/// layer's output at every step, and every layer's last state.
#pragma once

#include <torch/nn/modules/rnncell.h>
#include <torch/nn/utils/rnn.h>

namespace torch::nn {

/// The settings of a GRU.
struct GRUOptions {
  /// With these sizes.
  GRUOptions(int64_t input_size, int64_t hidden_size)
      : input_size_(input_size), hidden_size_(hidden_size) {}

  /// How many features the input has.
  TORCH_ARG(int64_t, input_size);
  /// How many features the state has.
  TORCH_ARG(int64_t, hidden_size);
  /// How many layers are stacked.
  TORCH_ARG(int64_t, num_layers) = 1;
  /// Whether the layers have biases.
  TORCH_ARG(bool, bias) = true;
  /// Whether the input and the output, but not the states, have the batch before the steps.
  TORCH_ARG(bool, batch_first) = false;
  /// The probability of dropout between layers.
  TORCH_ARG(double, dropout) = 0.0;
  /// Whether each layer also runs backwards, with other weights.
  TORCH_ARG(bool, bidirectional) = false;
};

/// The settings of an RNN.
struct RNNOptions {
  using nonlinearity_t = std::variant<enumtype::kTanh, enumtype::kReLU>;  ///< The activations.

  /// With these sizes.
  RNNOptions(int64_t input_size, int64_t hidden_size)
      : input_size_(input_size), hidden_size_(hidden_size) {}

  /// \name As in GRUOptions
  /// @{
  TORCH_ARG(int64_t, input_size);
  TORCH_ARG(int64_t, hidden_size);
  TORCH_ARG(int64_t, num_layers) = 1;
  TORCH_ARG(bool, bias) = true;
  TORCH_ARG(bool, batch_first) = false;
  TORCH_ARG(double, dropout) = 0.0;
  TORCH_ARG(bool, bidirectional) = false;
  /// @}

  /// The activation; kTanh by default.
  TORCH_ARG(nonlinearity_t, nonlinearity);
};

/// The settings of an LSTM.
struct LSTMOptions {
  /// With these sizes.
  LSTMOptions(int64_t input_size, int64_t hidden_size)
      : input_size_(input_size), hidden_size_(hidden_size) {}

  /// \name As in GRUOptions
  /// @{
  TORCH_ARG(int64_t, input_size);
  TORCH_ARG(int64_t, hidden_size);
  TORCH_ARG(int64_t, num_layers) = 1;
  TORCH_ARG(bool, bias) = true;
  TORCH_ARG(bool, batch_first) = false;
  TORCH_ARG(double, dropout) = 0.0;
  TORCH_ARG(bool, bidirectional) = false;
  /// @}

  /// If it is not zero, the output and the first state are projected down to this many features.
  TORCH_ARG(int64_t, proj_size) = 0;
};

namespace impl {

/// The weights of the three kinds, and the way from their arguments to the operators'.
class Recurrent : public Resettable {
 public:
  void reset() override;
  /// Draws every weight and bias uniformly, within `1 / sqrt(hidden_size)` of zero.
  void reset_parameters();
  /// Does nothing, since no kernel here needs the weights to lie in one block.
  void flatten_parameters() {}
  /// The weights and biases, by layer and then by direction.
  std::vector<Tensor> all_weights() const { return weights_; }
  void pretty_print(std::ostream& out) const override;

  LSTMOptions options_base;  ///< The settings that all kinds have.

 protected:
  enum class Kind { Tanh, Relu, Gru, Lstm };

  Recurrent(Kind kind, const LSTMOptions& settings);
  /// Returns the output, and replaces `states`, which are undefined where they should be zeros.
  Tensor run(const Tensor& input, std::vector<Tensor>& states) const;
  utils::rnn::PackedSequence run(const utils::rnn::PackedSequence& input,
                                 std::vector<Tensor>& states) const;

 private:
  template <class... Input>
  Tensor call_operator(std::vector<Tensor>& states, int64_t batch, const Input&... input) const;

  Kind kind_;
  std::vector<Tensor> weights_;
};

/// The kinds whose state is one tensor.
class OneStateRecurrent : public Recurrent {
 public:
  std::tuple<Tensor, Tensor> forward(const Tensor& input, Tensor hx = {});
  std::tuple<utils::rnn::PackedSequence, Tensor> forward_with_packed_input(
      const utils::rnn::PackedSequence& input, Tensor hx = {});

 protected:
  using Recurrent::Recurrent;
  ForwardDefaults forward_defaults() const override;
};

}  // namespace impl

/// Elman's layers: the next state is an activation of a linear map of the input and the state.
struct RNNImpl : Cloneable<RNNImpl, impl::OneStateRecurrent> {
  /// With the usual settings.
  RNNImpl(int64_t input_size, int64_t hidden_size);
  /// With these settings.
  explicit RNNImpl(const RNNOptions& settings);

  RNNOptions options;  ///< Its settings.
};
using RNN = ModuleHolder<RNNImpl>;  ///< Its holder.

/// Gated recurrent units, which learn how much of their state to keep.
struct GRUImpl : Cloneable<GRUImpl, impl::OneStateRecurrent> {
  /// With the usual settings.
  GRUImpl(int64_t input_size, int64_t hidden_size);
  /// With these settings.
  explicit GRUImpl(const GRUOptions& settings);

  GRUOptions options;  ///< Its settings.
};
using GRU = ModuleHolder<GRUImpl>;  ///< Its holder.

/// Long short-term memory. Its state is a pair: the output, and a cell that only gates change.
struct LSTMImpl : Cloneable<LSTMImpl, impl::Recurrent> {
  /// With the usual settings.
  LSTMImpl(int64_t input_size, int64_t hidden_size);
  /// With these settings.
  explicit LSTMImpl(const LSTMOptions& settings);

  /// Runs over sequences of one length.
  std::tuple<Tensor, std::tuple<Tensor, Tensor>> forward(
      const Tensor& input, const std::optional<std::tuple<Tensor, Tensor>>& hx = {});
  /// Runs over packed sequences.
  std::tuple<utils::rnn::PackedSequence, std::tuple<Tensor, Tensor>> forward_with_packed_input(
      const utils::rnn::PackedSequence& input,
      const std::optional<std::tuple<Tensor, Tensor>>& hx = {});

  LSTMOptions options;  ///< Its settings.

 protected:
  ForwardDefaults forward_defaults() const override;
};
using LSTM = ModuleHolder<LSTMImpl>;  ///< Its holder.

}  // namespace torch::nn
