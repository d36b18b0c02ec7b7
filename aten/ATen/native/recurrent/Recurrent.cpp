// Recurrent layers. They are composites, so backward through time is autograd's ordinary work.
//
// What a layer makes of its input does not depend on its state, so that is one large product for
// all steps. Only the product with the state is left in the loop. Plain sequences run as packed
// ones whose batch never shrinks. Each step is products and pointwise operators, in the dtype of
// the weights. But the CPU has a kernel for a whole layer of an LSTM (LstmLayer.cpp), and on a GPU
// cuDNN runs all the layers (Cudnn.cpp).
//
// In PyTorch: ATen/native/RNN.h, and RNN.cpp beside it.
#include <ATen/native/Operands.h>
#include <ATen/native/recurrent/Cudnn.h>
#include <ATen/native/recurrent/PackedSequence.h>
#include <ATen/ops/dropout.h>
#include <ATen/ops/pointwise.h>
#include <ATen/ops/products.h>
#include <ATen/ops/rearrange.h>
#include <ATen/ops/recurrent.h>
#include <ATen/ops/recurrent_native.h>
#include <ATen/transforms/Transform.h>
#include <c10/core/DualLevel.h>
#include <c10/core/impl/LocalDispatchKeySet.h>

#include <algorithm>

namespace at::native {
namespace {

using Kind = RecurrentKind;

// `cell` is defined for an LSTM only.
struct State {
  Tensor hidden;
  Tensor cell;

  State rows(int64_t begin, int64_t end) const {
    return {hidden.slice(0, begin, end), cell.defined() ? cell.slice(0, begin, end) : Tensor()};
  }
};

State join(const std::vector<State>& states, Tensor (*how)(TensorList, int64_t)) {
  std::vector<Tensor> hidden, cells;
  for (const State& state : states) {
    hidden.push_back(state.hidden);
    if (state.cell.defined()) cells.push_back(state.cell);
  }
  return {how(hidden, 0), cells.empty() ? Tensor() : how(cells, 0)};
}

State lstm_state(TensorList hx) {
  TORCH_CHECK(hx.size() == 2, "an LSTM's state is two tensors, not ", hx.size());
  return {hx[0], hx[1]};
}

// The weights of one layer in one direction. The biases and the projection may be undefined.
struct Cell {
  Kind kind;
  Tensor w_ih, w_hh, b_ih, b_hh, w_hr;

  void check(int64_t features, const State& state, int64_t batch) const {
    check_rank(w_ih, 2, "w_ih");
    check_rank(w_hh, 2, "w_hh");
    TORCH_CHECK(features == w_ih.size(1), "the layer takes ", w_ih.size(1),
                " features, but the input has ", features);
    const int64_t gates = gate_count(kind);
    const int64_t width = w_ih.size(0) / gates;
    const int64_t outputs = w_hr.defined() ? w_hr.size(0) : width;
    check_sizes(w_ih, {gates * width, features}, "w_ih");
    check_sizes(w_hh, {gates * width, outputs}, "w_hh");
    if (b_ih.defined()) check_sizes(b_ih, gates * width, "b_ih");
    if (b_hh.defined()) check_sizes(b_hh, gates * width, "b_hh");
    check_sizes(state.hidden, {batch, outputs}, "hx");
    if (kind == Kind::Lstm) check_sizes(state.cell, {batch, width}, "cx");
  }

  // The input's share of the gates. It takes in the state's bias too, unless a gate scales that.
  Tensor drive(const Tensor& input) const {
    if (kind == Kind::Gru || !b_hh.defined()) return at::linear(input, w_ih, b_ih);
    return at::linear(input, w_ih, b_ih.defined() ? b_ih + b_hh : b_hh);
  }

  State step(const Tensor& driven, const State& state) const {
    // GRU:  r = σ(x₀ + h₀),  z = σ(x₁ + h₁),  n = tanh(x₂ + r · h₂),  h' = (1 - z) · n + z · h.
    // The state's share stays apart from the input's, since the reset gate scales a part of it.
    if (kind == Kind::Gru) {
      const auto x = driven.chunk(3, 1);
      const auto h = at::linear(state.hidden, w_hh, b_hh).chunk(3, 1);
      const Tensor reset = (x[0] + h[0]).sigmoid();
      const Tensor update = (x[1] + h[1]).sigmoid();
      const Tensor proposal = at::addcmul(x[2], reset, h[2]).tanh();
      return {proposal + update * (state.hidden - proposal), {}};
    }

    // Elman:  h' = f(x Wᵢₕᵀ + h Wₕₕᵀ + b), where f is tanh or ReLU.
    const Tensor sum = at::addmm(driven, state.hidden, w_hh.t());
    if (kind != Kind::Lstm) return {kind == Kind::Tanh ? sum.tanh() : sum.relu(), {}};

    // LSTM: that sum is four gates, for the input, forgetting, the proposal and the output.
    // c' = σ(f) · c + σ(i) · tanh(g),  h' = σ(o) · tanh(c').
    const auto gates = sum.chunk(4, 1);
    const Tensor cell = gates[1].sigmoid() * state.cell + gates[0].sigmoid() * gates[2].tanh();
    const Tensor hidden = gates[3].sigmoid() * cell.tanh();
    return {w_hr.defined() ? at::linear(hidden, w_hr) : hidden, cell};
  }
};

State run_cell(Kind kind, const Tensor& input, const State& state, const Tensor& w_ih,
               const Tensor& w_hh, const std::optional<Tensor>& b_ih,
               const std::optional<Tensor>& b_hh) {
  const Cell cell{kind, w_ih, w_hh, b_ih.value_or(Tensor()), b_hh.value_or(Tensor()), {}};
  check_rank(input, 2, "input");
  cell.check(input.size(-1), state, input.size(0));
  return cell.step(cell.drive(input), state);
}

// The output of each step, and the last state of each sequence.
struct Sweep {
  std::vector<Tensor> outputs;
  State last;
};

// Sequences leave the batch as they end, and their states are put aside.
Sweep sweep_forward(const Cell& cell, const std::vector<Tensor>& steps, State state) {
  std::vector<Tensor> outputs;
  std::vector<State> ended;
  for (const Tensor& driven : steps) {
    if (driven.size(0) < state.hidden.size(0)) {
      ended.push_back(state.rows(driven.size(0), state.hidden.size(0)));
      state = state.rows(0, driven.size(0));
    }
    state = cell.step(driven, state);
    outputs.push_back(state.hidden);
  }
  if (ended.empty()) return {outputs, state};
  ended.push_back(state);
  std::ranges::reverse(ended);
  return {outputs, join(ended, at::cat)};
}

// Sequences join the batch, with their first states, when the sweep reaches their ends.
Sweep sweep_backward(const Cell& cell, const std::vector<Tensor>& steps, const State& first) {
  std::vector<Tensor> outputs(steps.size());
  State state = first.rows(0, steps.back().size(0));
  for (size_t t = steps.size(); t-- > 0;) {
    if (steps[t].size(0) > state.hidden.size(0)) {
      state = join({state, first.rows(state.hidden.size(0), steps[t].size(0))}, at::cat);
    }
    state = cell.step(steps[t], state);
    outputs[t] = state.hidden;
  }
  return {outputs, state};
}

// Whether `_lstm_layer` may stand for the sweep. It packs the weights first, which a few steps
// repay. Modes, subclasses and transforms get the plain operators, which they know.
bool suits_kernel(const Cell& cell, const Tensor& driven, const State& state) {
  constexpr int64_t kLeastSteps = 4;
  const ScalarType dtype = driven.scalar_type();
  const auto is_plain = [&](const Tensor& tensor) {
    return tensor.is_cpu() && tensor.scalar_type() == dtype && tensor.numel() > 0 &&
           !tensor.key_set().has(DispatchKey::Python);
  };
  return cell.kind == Kind::Lstm && !cell.w_hr.defined() && driven.size(0) >= kLeastSteps &&
         (dtype == kFloat || dtype == kDouble) &&
         std::ranges::all_of(std::array{driven, cell.w_hh, state.hidden, state.cell}, is_plain) &&
         !c10::impl::tls_local_dispatch_key_set().included_.has(DispatchKey::Python) &&
         !c10::impl::is_dual_level_open() && impl::innermost_transform() == nullptr;
}

// Layers on top of each other, as the operators' arguments describe them.
struct Stack {
  Kind kind;
  State first;
  TensorList params;
  bool has_biases;
  int64_t layers;
  double dropout;
  bool train;
  bool bidirectional;

  int64_t directions() const { return bidirectional ? 2 : 1; }
  bool projects() const { return kind == Kind::Lstm && first.hidden.size(2) != first.cell.size(2); }
  int64_t params_per_cell() const { return (has_biases ? 4 : 2) + (projects() ? 1 : 0); }

  void check() const {
    TORCH_CHECK(layers > 0, "there should be at least one layer, not ", layers);
    const int64_t cells = product_of({layers, directions()});
    for (const Tensor& state : {first.hidden, kind == Kind::Lstm ? first.cell : first.hidden}) {
      TORCH_CHECK(state.dim() == 3 && state.size(0) == cells, "a state should be [", cells,
                  ", batch, features] for these layers and directions, not ", state.sizes());
    }
    TORCH_CHECK(std::ssize(params) == cells * params_per_cell(), "these layers take ",
                cells * params_per_cell(), " weights and biases, not ", params.size());
  }

  Cell cell(int64_t index) const {
    const TensorList own = params.slice(index * params_per_cell(), params_per_cell());
    return {kind,
            own[0],
            own[1],
            has_biases ? own[2] : Tensor(),
            has_biases ? own[3] : Tensor(),
            projects() ? own.back() : Tensor()};
  }

  // cuDNN runs all the layers at once, or one at a time if there is dropout between them.
  std::optional<std::pair<Tensor, State>> run_on_gpu(Tensor input, IntArrayRef batch_sizes) const {
    const int64_t outputs = first.hidden.size(2);
    const int64_t width = kind == Kind::Lstm ? first.cell.size(2) : outputs;
    const State one{first.hidden[0], kind == Kind::Lstm ? first.cell[0] : Tensor()};
    for (int64_t index = 0; index < layers * directions(); ++index) {
      cell(index).check(index < directions() ? input.size(-1) : outputs * directions(), one,
                        batch_sizes.empty() ? input.size(1) : batch_sizes[0]);
      if (projects()) check_sizes(cell(index).w_hr, {outputs, width}, "w_hr");
    }

    const int64_t step = train && dropout != 0 ? 1 : layers;
    const int64_t cells = step * directions();
    std::vector<State> last;
    for (int64_t index = 0; index < layers * directions(); index += cells) {
      if (index > 0) input = at::dropout(input, dropout, train);
      const State state = step == layers ? first : first.rows(index, index + cells);
      const auto results = run_with_cudnn(
          {input.scalar_type(), kind, input.size(-1), width, outputs, step, bidirectional,
           has_biases},
          input, batch_sizes, params.slice(index * params_per_cell(), cells * params_per_cell()),
          state.hidden, state.cell);
      if (!results) return std::nullopt;
      input = (*results)[0];
      last.push_back({(*results)[1], (*results)[2]});
    }
    return std::pair(input, last.size() == 1 ? last[0] : join(last, at::cat));
  }

  // With no `batch_sizes`, `input` is [steps, batch, features].
  std::pair<Tensor, State> run(Tensor input, IntArrayRef batch_sizes) const {
    check();
    if (input.is_cuda()) {
      if (auto results = run_on_gpu(input, batch_sizes)) return *std::move(results);
    }
    const bool packed = !batch_sizes.empty();
    std::vector<State> last;
    for (int64_t layer = 0; layer < layers; ++layer) {
      // Each layer reads the outputs of the one below, from both directions side by side.
      if (layer > 0) input = at::dropout(input, dropout, train);
      std::vector<Tensor> outputs;
      for (int64_t direction = 0; direction < directions(); ++direction) {
        const int64_t index = layer * directions() + direction;
        const Cell weights = cell(index);
        const State state{first.hidden[index], kind == Kind::Lstm ? first.cell[index] : Tensor()};
        weights.check(input.size(-1), state, packed ? batch_sizes[0] : input.size(1));

        // One product for all the steps, and then the loop through time.
        const Tensor driven = weights.drive(input);
        if (!packed && suits_kernel(weights, driven, state)) {
          const auto [hidden, cells, gates] =
              at::_lstm_layer(driven, weights.w_hh, state.hidden, state.cell, direction == 1);
          const int64_t end = direction == 0 ? -1 : 0;
          outputs.push_back(hidden);
          last.push_back({hidden[end], cells[end]});
          continue;
        }
        const auto steps = packed ? driven.split_with_sizes(batch_sizes) : driven.unbind();
        const Sweep sweep = direction == 0 ? sweep_forward(weights, steps, state)
                                           : sweep_backward(weights, steps, state);
        outputs.push_back(packed ? at::cat(sweep.outputs) : at::stack(sweep.outputs));
        last.push_back(sweep.last);
      }
      input = bidirectional ? at::cat(outputs, -1) : outputs[0];
    }
    return {input, join(last, at::stack)};
  }

  std::pair<Tensor, State> run_plain(const Tensor& input, bool batch_first) const {
    check_rank(input, 3, "input");
    TORCH_CHECK(input.size(batch_first ? 1 : 0) > 0, "the sequences have no steps: the sizes are ",
                input.sizes());
    const auto [output, last] = run(batch_first ? input.transpose(0, 1) : input, {});
    return {batch_first ? output.transpose(0, 1) : output, last};
  }

  std::pair<Tensor, State> run_packed(const Tensor& data, const Tensor& batch_sizes) const {
    check_rank(data, 2, "data");
    return run(data, checked_batch_sizes(data, batch_sizes));
  }
};

using Two = std::tuple<Tensor, Tensor>;
using Three = std::tuple<Tensor, Tensor, Tensor>;
using Bias = const std::optional<Tensor>&;

Two two(const std::pair<Tensor, State>& run) { return {run.first, run.second.hidden}; }
Three three(const std::pair<Tensor, State>& run) {
  return {run.first, run.second.hidden, run.second.cell};
}

}  // namespace

Two rnn_tanh(const Tensor& input, const Tensor& hx, TensorList params, bool has_biases,
             int64_t num_layers, double dropout, bool train, bool bidirectional, bool batch_first) {
  const Stack stack{Kind::Tanh, {hx, {}}, params, has_biases,
                    num_layers, dropout,  train,  bidirectional};
  return two(stack.run_plain(input, batch_first));
}

Two rnn_tanh(const Tensor& data, const Tensor& batch_sizes, const Tensor& hx, TensorList params,
             bool has_biases, int64_t num_layers, double dropout, bool train, bool bidirectional) {
  const Stack stack{Kind::Tanh, {hx, {}}, params, has_biases,
                    num_layers, dropout,  train,  bidirectional};
  return two(stack.run_packed(data, batch_sizes));
}

Tensor rnn_tanh_cell(const Tensor& input, const Tensor& hx, const Tensor& w_ih, const Tensor& w_hh,
                     Bias b_ih, Bias b_hh) {
  return run_cell(Kind::Tanh, input, {hx, {}}, w_ih, w_hh, b_ih, b_hh).hidden;
}

Two rnn_relu(const Tensor& input, const Tensor& hx, TensorList params, bool has_biases,
             int64_t num_layers, double dropout, bool train, bool bidirectional, bool batch_first) {
  const Stack stack{Kind::Relu, {hx, {}}, params, has_biases,
                    num_layers, dropout,  train,  bidirectional};
  return two(stack.run_plain(input, batch_first));
}

Two rnn_relu(const Tensor& data, const Tensor& batch_sizes, const Tensor& hx, TensorList params,
             bool has_biases, int64_t num_layers, double dropout, bool train, bool bidirectional) {
  const Stack stack{Kind::Relu, {hx, {}}, params, has_biases,
                    num_layers, dropout,  train,  bidirectional};
  return two(stack.run_packed(data, batch_sizes));
}

Tensor rnn_relu_cell(const Tensor& input, const Tensor& hx, const Tensor& w_ih, const Tensor& w_hh,
                     Bias b_ih, Bias b_hh) {
  return run_cell(Kind::Relu, input, {hx, {}}, w_ih, w_hh, b_ih, b_hh).hidden;
}

Two gru(const Tensor& input, const Tensor& hx, TensorList params, bool has_biases,
        int64_t num_layers, double dropout, bool train, bool bidirectional, bool batch_first) {
  const Stack stack{Kind::Gru,  {hx, {}}, params, has_biases,
                    num_layers, dropout,  train,  bidirectional};
  return two(stack.run_plain(input, batch_first));
}

Two gru(const Tensor& data, const Tensor& batch_sizes, const Tensor& hx, TensorList params,
        bool has_biases, int64_t num_layers, double dropout, bool train, bool bidirectional) {
  const Stack stack{Kind::Gru,  {hx, {}}, params, has_biases,
                    num_layers, dropout,  train,  bidirectional};
  return two(stack.run_packed(data, batch_sizes));
}

Tensor gru_cell(const Tensor& input, const Tensor& hx, const Tensor& w_ih, const Tensor& w_hh,
                Bias b_ih, Bias b_hh) {
  return run_cell(Kind::Gru, input, {hx, {}}, w_ih, w_hh, b_ih, b_hh).hidden;
}

Three lstm(const Tensor& input, TensorList hx, TensorList params, bool has_biases,
           int64_t num_layers, double dropout, bool train, bool bidirectional, bool batch_first) {
  const Stack stack{Kind::Lstm, lstm_state(hx), params, has_biases,
                    num_layers, dropout,        train,  bidirectional};
  return three(stack.run_plain(input, batch_first));
}

Three lstm(const Tensor& data, const Tensor& batch_sizes, TensorList hx, TensorList params,
           bool has_biases, int64_t num_layers, double dropout, bool train, bool bidirectional) {
  const Stack stack{Kind::Lstm, lstm_state(hx), params, has_biases,
                    num_layers, dropout,        train,  bidirectional};
  return three(stack.run_packed(data, batch_sizes));
}

Two lstm_cell(const Tensor& input, TensorList hx, const Tensor& w_ih, const Tensor& w_hh, Bias b_ih,
              Bias b_hh) {
  const State next = run_cell(Kind::Lstm, input, lstm_state(hx), w_ih, w_hh, b_ih, b_hh);
  return {next.hidden, next.cell};
}

}  // namespace at::native
