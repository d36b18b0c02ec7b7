#include <ATen/ops/factories.h>
#include <ATen/ops/recurrent.h>
#include <torch/nn/impl/Printer.h>
#include <torch/nn/impl/TracedCall.h>
#include <torch/nn/impl/Weights.h>
#include <torch/nn/modules/rnn.h>

namespace torch::nn {
namespace {

using utils::rnn::PackedSequence;
using Pair = std::tuple<Tensor, Tensor>;

template <class Options>
LSTMOptions common_settings(const Options& given) {
  return LSTMOptions(given.input_size(), given.hidden_size())
      .num_layers(given.num_layers())
      .bias(given.bias())
      .batch_first(given.batch_first())
      .dropout(given.dropout())
      .bidirectional(given.bidirectional());
}

std::vector<Tensor> as_list(const std::optional<Pair>& hx) {
  if (!hx) return {Tensor(), Tensor()};
  return {std::get<0>(*hx), std::get<1>(*hx)};
}

// Packing sorts the batch, but the caller's states are in the caller's order.
void reorder(std::vector<Tensor>& states, const Tensor& order) {
  for (Tensor& state : states) {
    if (!state.defined() || !order.defined()) continue;
    TORCH_CHECK(state.dim() == 3 && state.size(1) == order.numel(), "a state with sizes ",
                state.sizes(), " does not suit ", order.numel(), " sequences");
    state = state.index_select(1, order);
  }
}

}  // namespace

namespace impl {

Recurrent::Recurrent(Kind kind, const LSTMOptions& settings) : options_base(settings), kind_(kind) {
  Recurrent::reset();
}

void Recurrent::reset() {
  const LSTMOptions& o = options_base;
  TORCH_CHECK(o.hidden_size() > 0 && o.num_layers() > 0,
              "a recurrent module needs features and layers, not ", o.hidden_size(), " and ",
              o.num_layers());
  TORCH_CHECK(o.dropout() >= 0 && o.dropout() <= 1, "dropout takes a probability, not ",
              o.dropout());
  TORCH_CHECK(o.proj_size() >= 0 && o.proj_size() < o.hidden_size(), "proj_size is ", o.proj_size(),
              ", but it should be from 0 to below hidden_size, ", o.hidden_size());
  if (o.dropout() > 0 && o.num_layers() == 1) {
    TORCH_WARN("dropout comes between recurrent layers, so with one layer it does nothing");
  }

  const int64_t rows = o.hidden_size() * (kind_ == Kind::Lstm ? 4 : kind_ == Kind::Gru ? 3 : 1);
  const int64_t outputs = o.proj_size() > 0 ? o.proj_size() : o.hidden_size();
  const int64_t directions = o.bidirectional() ? 2 : 1;
  weights_.clear();
  for (int64_t layer = 0; layer < o.num_layers(); ++layer) {
    for (int64_t direction = 0; direction < directions; ++direction) {
      const auto add = [&](const char* name, IntArrayRef sizes) {
        weights_.push_back(register_parameter(
            str(name, "_l", layer, direction == 1 ? "_reverse" : ""), torch::empty(sizes)));
      };
      add("weight_ih", {rows, layer == 0 ? o.input_size() : outputs * directions});
      add("weight_hh", {rows, outputs});
      if (o.bias()) add("bias_ih", rows);
      if (o.bias()) add("bias_hh", rows);
      if (o.proj_size() > 0) add("weight_hr", {outputs, o.hidden_size()});
    }
  }
  reset_parameters();
}

void Recurrent::reset_parameters() { draw_for_fan(options_base.hidden_size(), weights_); }

void Recurrent::pretty_print(std::ostream& out) const {
  const LSTMOptions& o = options_base;
  Printer(out, *this)
      .add("input_size", o.input_size())
      .add("hidden_size", o.hidden_size())
      .add("num_layers", o.num_layers())
      .add("bias", o.bias())
      .add("batch_first", o.batch_first())
      .add("dropout", o.dropout())
      .add("bidirectional", o.bidirectional())
      .add_if(o.proj_size() > 0, "proj_size", o.proj_size());
}

// `input` is one tensor, or packed data and its batch sizes.
template <class... Input>
Tensor Recurrent::call_operator(std::vector<Tensor>& states, int64_t batch,
                                const Input&... input) const {
  const LSTMOptions& o = options_base;
  for (size_t i = 0; i < states.size(); ++i) {
    const int64_t features = i == 0 && o.proj_size() > 0 ? o.proj_size() : o.hidden_size();
    const DimVector sizes{o.num_layers() * (o.bidirectional() ? 2 : 1), batch, features};
    if (!states[i].defined()) states[i] = std::get<0>(std::tie(input...)).new_zeros(sizes);
    TORCH_CHECK(states[i].sizes() == IntArrayRef(sizes), name(), " needs a state with sizes ",
                IntArrayRef(sizes), ", not ", states[i].sizes());
  }

  Tensor output;
  const auto call = [&](const auto&... rest) {
    switch (kind_) {
      case Kind::Tanh:
        std::tie(output, states[0]) = at::rnn_tanh(input..., states[0], rest...);
        break;
      case Kind::Relu:
        std::tie(output, states[0]) = at::rnn_relu(input..., states[0], rest...);
        break;
      case Kind::Gru: std::tie(output, states[0]) = at::gru(input..., states[0], rest...); break;
      case Kind::Lstm: std::tie(output, states[0], states[1]) = at::lstm(input..., states, rest...);
    }
  };
  if constexpr (sizeof...(Input) == 1) {
    call(weights_, o.bias(), o.num_layers(), o.dropout(), is_training(), o.bidirectional(),
         o.batch_first());
  } else {
    call(weights_, o.bias(), o.num_layers(), o.dropout(), is_training(), o.bidirectional());
  }
  return output;
}

Tensor Recurrent::run(const Tensor& input, std::vector<Tensor>& states) const {
  const int64_t batch_dim = options_base.batch_first() ? 0 : 1;
  if (input.dim() == 3) return call_operator(states, input.size(batch_dim), input);

  TORCH_CHECK(input.dim() == 2, name(), " takes steps, perhaps a batch, and features, not sizes ",
              input.sizes());
  for (Tensor& state : states) {
    if (state.defined()) state = state.unsqueeze(1);
  }
  const Tensor output = call_operator(states, 1, input.unsqueeze(batch_dim));
  for (Tensor& state : states) state = state.squeeze(1);
  return output.squeeze(batch_dim);
}

PackedSequence Recurrent::run(const PackedSequence& input, std::vector<Tensor>& states) const {
  reorder(states, input.sorted_indices());
  const Tensor output = call_operator(states, input.batch_sizes()[0].item<int64_t>(), input.data(),
                                      input.batch_sizes());
  reorder(states, input.unsorted_indices());
  return PackedSequence(output, input.batch_sizes(), input.sorted_indices(),
                        input.unsorted_indices());
}

Pair OneStateRecurrent::forward(const Tensor& input, Tensor hx) {
  const impl::TracedCall call(*this);
  std::vector<Tensor> states{std::move(hx)};
  const Tensor output = run(input, states);
  return {output, states[0]};
}

std::tuple<PackedSequence, Tensor> OneStateRecurrent::forward_with_packed_input(
    const PackedSequence& input, Tensor hx) {
  std::vector<Tensor> states{std::move(hx)};
  const PackedSequence output = run(input, states);
  return {output, states[0]};
}

Module::ForwardDefaults OneStateRecurrent::forward_defaults() const {
  return {{1, AnyValue(Tensor())}};
}

}  // namespace impl

RNNImpl::RNNImpl(int64_t input_size, int64_t hidden_size)
    : RNNImpl(RNNOptions(input_size, hidden_size)) {}

RNNImpl::RNNImpl(const RNNOptions& settings)
    : Cloneable(std::holds_alternative<enumtype::kTanh>(settings.nonlinearity()) ? Kind::Tanh
                                                                                 : Kind::Relu,
                common_settings(settings)),
      options(settings) {}

GRUImpl::GRUImpl(int64_t input_size, int64_t hidden_size)
    : GRUImpl(GRUOptions(input_size, hidden_size)) {}

GRUImpl::GRUImpl(const GRUOptions& settings)
    : Cloneable(Kind::Gru, common_settings(settings)), options(settings) {}

LSTMImpl::LSTMImpl(int64_t input_size, int64_t hidden_size)
    : LSTMImpl(LSTMOptions(input_size, hidden_size)) {}

LSTMImpl::LSTMImpl(const LSTMOptions& settings)
    : Cloneable(Kind::Lstm, settings), options(settings) {}

std::tuple<Tensor, Pair> LSTMImpl::forward(const Tensor& input, const std::optional<Pair>& hx) {
  const impl::TracedCall call(*this);
  std::vector<Tensor> states = as_list(hx);
  const Tensor output = run(input, states);
  return {output, Pair(states[0], states[1])};
}

std::tuple<PackedSequence, Pair> LSTMImpl::forward_with_packed_input(
    const PackedSequence& input, const std::optional<Pair>& hx) {
  std::vector<Tensor> states = as_list(hx);
  const PackedSequence output = run(input, states);
  return {output, Pair(states[0], states[1])};
}

Module::ForwardDefaults LSTMImpl::forward_defaults() const {
  return {{1, AnyValue(std::optional<Pair>())}};
}

}  // namespace torch::nn
