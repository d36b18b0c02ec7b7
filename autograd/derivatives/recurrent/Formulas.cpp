#include <ATen/ops/factories.h>
#include <ATen/ops/pointwise.h>
#include <ATen/ops/rearrange.h>
#include <ATen/ops/recurrent.h>
#include <ATen/transforms/Transform.h>
#include <autograd/derivatives/recurrent/Formulas.h>
#include <c10/core/DualLevel.h>
#include <c10/core/GradMode.h>

namespace torch::autograd::formulas {
namespace {

// The state before each step: `first`, and then all but the last of `states`.
Tensor before_each_step(const Tensor& states, const Tensor& first, bool reverse) {
  return reverse ? at::cat({states.slice(0, 1), first.unsqueeze(0)})
                 : at::cat({first.unsqueeze(0), states.slice(0, 0, -1)});
}

// `_lstm_layer_backward` in plain operators, which can be differentiated and batched. A second
// derivative also reaches the gates, since this reads them.
std::tuple<Tensor, Tensor, Tensor> back_through_time(TensorList grads, const Tensor& w_hh,
                                                     const Tensor& cx, const Tensor& cells,
                                                     const Tensor& gates, bool reverse) {
  const auto by_step = [](const Tensor& grad, const Tensor& all) {
    return (grad.defined() ? grad : at::zeros_like(all)).unbind();
  };
  const auto of_hidden = by_step(grads[0], cells);
  const auto of_cells = by_step(grads[1], cells);
  const auto of_gates = by_step(grads[2], gates);
  const auto activated = gates.unbind();
  const auto squashed = cells.tanh().unbind();
  const auto old_cells = before_each_step(cells, cx, reverse).unbind();

  const size_t steps = activated.size();
  std::vector<Tensor> of_driven(steps);
  Tensor dh = at::zeros_like(cx);
  Tensor dc = dh;
  for (size_t done = 0; done < steps; ++done) {
    const size_t t = reverse ? done : steps - 1 - done;
    const auto gate = activated[t].chunk(4, 1);
    const auto given = of_gates[t].chunk(4, 1);
    dh = dh + of_hidden[t];
    dc = dc + of_cells[t] + at::tanh_backward(dh * gate[3], squashed[t]);
    of_driven[t] = at::cat({at::sigmoid_backward(given[0] + dc * gate[2], gate[0]),
                            at::sigmoid_backward(given[1] + dc * old_cells[t], gate[1]),
                            at::tanh_backward(given[2] + dc * gate[0], gate[2]),
                            at::sigmoid_backward(given[3] + dh * squashed[t], gate[3])},
                           1);
    dh = of_driven[t].mm(w_hh);
    dc = dc * gate[1];
  }
  return {at::stack(of_driven), dh, dc};
}

}  // namespace

std::tuple<Tensor, Tensor, Tensor, Tensor> lstm_layer_gradients(
    TensorList grads, const Tensor& w_hh, const Tensor& hx, const Tensor& cx, const Tensor& hidden,
    const Tensor& cells, const Tensor& gates, bool reverse, std::array<bool, 4> wanted) {
  const bool is_plain = !at::GradMode::is_enabled() && !grads[2].defined() &&
                        !c10::impl::is_dual_level_open() &&
                        at::impl::innermost_transform() == nullptr;
  const auto [of_driven, of_hx, of_cx] =
      is_plain ? at::_lstm_layer_backward(grads[0], grads[1], w_hh, cx, cells, gates, reverse)
               : back_through_time(grads, w_hh, cx, cells, gates, reverse);
  const Tensor of_weights =
      wanted[1]
          ? of_driven.flatten(0, 1).t().mm(before_each_step(hidden, hx, reverse).flatten(0, 1))
          : Tensor();
  return {of_driven, of_weights, of_hx, of_cx};
}

}  // namespace torch::autograd::formulas
