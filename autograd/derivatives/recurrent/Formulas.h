/// \file
/// The formulas of recurrent/derivatives.yaml that would not fit on a line.
#pragma once

#include <autograd/derivatives/Formulas.h>

#include <array>

namespace torch::autograd::formulas {

/// The gradients of the driven gates, the weights and the two first states.
std::tuple<Tensor, Tensor, Tensor, Tensor> lstm_layer_gradients(
    TensorList grads, const Tensor& w_hh, const Tensor& hx, const Tensor& cx, const Tensor& hidden,
    const Tensor& cells, const Tensor& gates, bool reverse, std::array<bool, 4> wanted);

}  // namespace torch::autograd::formulas
