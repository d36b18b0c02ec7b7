#include <ATen/ops/factories.h>
#include <ATen/ops/recurrent.h>
#include <torch/nn/impl/Printer.h>
#include <torch/nn/impl/TracedCall.h>
#include <torch/nn/impl/Weights.h>
#include <torch/nn/modules/rnncell.h>

namespace torch::nn {
namespace {

using Pair = std::tuple<Tensor, Tensor>;

// The operators take a batch, so one example becomes a batch of one and back.
struct Batch {
  Batch(const Tensor& given, int64_t hidden_size)
      : is_real(given.dim() != 1), input(enter(given)), features(hidden_size) {}

  Tensor enter(const Tensor& tensor) const { return is_real ? tensor : tensor.unsqueeze(0); }
  Tensor leave(const Tensor& tensor) const { return is_real ? tensor : tensor.squeeze(0); }
  Tensor state(const Tensor& given) const {
    return given.defined() ? enter(given) : input.new_zeros({input.size(0), features});
  }

  bool is_real;
  Tensor input;
  int64_t features;
};

}  // namespace

namespace impl {

template <class Options, int64_t Gates>
RecurrentCell<Options, Gates>::RecurrentCell(int64_t input_size, int64_t hidden_size)
    : RecurrentCell(Options(input_size, hidden_size)) {}

template <class Options, int64_t Gates>
RecurrentCell<Options, Gates>::RecurrentCell(const Options& settings) : options(settings) {
  RecurrentCell::reset();
}

template <class Options, int64_t Gates>
void RecurrentCell<Options, Gates>::reset() {
  const int64_t rows = Gates * options.hidden_size();
  weight_ih = register_parameter("weight_ih", torch::empty({rows, options.input_size()}));
  weight_hh = register_parameter("weight_hh", torch::empty({rows, options.hidden_size()}));
  bias_ih = register_parameter("bias_ih", empty_if(options.bias(), rows));
  bias_hh = register_parameter("bias_hh", empty_if(options.bias(), rows));
  reset_parameters();
}

template <class Options, int64_t Gates>
void RecurrentCell<Options, Gates>::reset_parameters() {
  draw_for_fan(options.hidden_size(), {weight_ih, weight_hh, bias_ih, bias_hh});
}

template <class Options, int64_t Gates>
void RecurrentCell<Options, Gates>::pretty_print(std::ostream& out) const {
  Printer call(out, *this);
  call.add(options.input_size()).add(options.hidden_size()).add_if(!options.bias(), "bias", false);
  if constexpr (Gates == 1) {
    call.add_if(std::holds_alternative<enumtype::kReLU>(options.nonlinearity()), "nonlinearity",
                "kReLU");
  }
}

template <class Options, int64_t Gates>
Module::ForwardDefaults RecurrentCell<Options, Gates>::forward_defaults() const {
  return {{1, Gates == 4 ? AnyValue(std::optional<Pair>()) : AnyValue(Tensor())}};
}

template class RecurrentCell<RNNCellOptions, 1>;
template class RecurrentCell<GRUCellOptions, 3>;
template class RecurrentCell<LSTMCellOptions, 4>;

}  // namespace impl

Tensor RNNCellImpl::forward(const Tensor& input, const Tensor& hx) {
  const impl::TracedCall call(*this);
  const Batch batch(input, options.hidden_size());
  const auto step = std::holds_alternative<enumtype::kTanh>(options.nonlinearity())
                        ? at::rnn_tanh_cell
                        : at::rnn_relu_cell;
  return batch.leave(step(batch.input, batch.state(hx), weight_ih, weight_hh, bias_ih, bias_hh));
}

Tensor GRUCellImpl::forward(const Tensor& input, const Tensor& hx) {
  const impl::TracedCall call(*this);
  const Batch batch(input, options.hidden_size());
  return batch.leave(
      at::gru_cell(batch.input, batch.state(hx), weight_ih, weight_hh, bias_ih, bias_hh));
}

Pair LSTMCellImpl::forward(const Tensor& input, const std::optional<Pair>& hx) {
  const impl::TracedCall call(*this);
  const Batch batch(input, options.hidden_size());
  const auto [hidden, cell] = hx.value_or(Pair());
  const Pair next = at::lstm_cell(batch.input, {batch.state(hidden), batch.state(cell)}, weight_ih,
                                  weight_hh, bias_ih, bias_hh);
  return {batch.leave(std::get<0>(next)), batch.leave(std::get<1>(next))};
}

}  // namespace torch::nn
