// One layer of an LSTM as one operator. Recurrent.cpp says when it is used, and has the same
// mathematics in plain operators. The kernel is cpu/LstmKernel.cpp.
//
// In PyTorch: `mkldnn_rnn_layer`, in ATen/native/mkldnn/RNN.cpp.
#include <ATen/native/Operands.h>
#include <ATen/native/stubs/Lstm.h>
#include <ATen/ops/recurrent_native.h>

namespace at {
namespace {

void check_like(const Tensor& tensor, const Tensor& gates, IntArrayRef sizes, const char* name) {
  native::check_alike(gates, tensor, name);
  native::check_sizes(tensor, sizes, name);
}

// Returns the sizes of the states of all steps.
DimVector check_layer(const Tensor& gates, const Tensor& w_hh, const Tensor& cx) {
  native::check_rank(gates, 3, "the gates");
  TORCH_CHECK(gates.scalar_type() == kFloat || gates.scalar_type() == kDouble,
              "the gates should be of Float or Double, not ", gates.scalar_type());
  TORCH_CHECK(gates.numel() > 0 && gates.size(2) % 4 == 0,
              "the gates should be [steps, batch, 4 * width] and not empty, but their sizes are ",
              gates.sizes());
  const int64_t width = gates.size(2) / 4;
  check_like(w_hh, gates, {4 * width, width}, "w_hh");
  check_like(cx, gates, {gates.size(1), width}, "cx");
  return {gates.size(0), gates.size(1), width};
}

Tensor dense(const std::optional<Tensor>& tensor) {
  return native::is_given(tensor) ? tensor->contiguous() : Tensor();
}

native::LstmLayer layer_of(const Tensor& weights, const Tensor& cx, const Tensor& cells,
                           const Tensor& gates, bool reverse) {
  return {cells.scalar_type(), cells.size(0), cells.size(1),    cells.size(2),   reverse,
          weights.data_ptr(),  cx.data_ptr(), cells.data_ptr(), gates.data_ptr()};
}

}  // namespace

void meta::_lstm_layer(const Tensor& driven, const Tensor& w_hh, const Tensor& hx, const Tensor& cx,
                       bool /*reverse*/, Output& hidden, Output& cells, Output& gates) {
  const DimVector sizes = check_layer(driven, w_hh, cx);
  check_like(hx, driven, cx.sizes(), "hx");
  hidden.set(sizes, driven);
  cells.set(sizes, driven);
  gates.set(driven.sizes(), driven);
}

void native::_lstm_layer_out(const Tensor& driven, const Tensor& w_hh, const Tensor& hx,
                             const Tensor& cx, bool reverse, const Tensor& hidden,
                             const Tensor& cells, const Tensor& gates) {
  lstm_stub(driven.device(), layer_of(dense(w_hh), dense(cx), cells, gates, reverse),
            {dense(driven).data_ptr(), dense(hx).data_ptr(), hidden.data_ptr()});
}

void meta::_lstm_layer_backward(const std::optional<Tensor>& grad_hidden,
                                const std::optional<Tensor>& grad_cells, const Tensor& w_hh,
                                const Tensor& cx, const Tensor& cells, const Tensor& gates,
                                bool /*reverse*/, Output& grad_driven, Output& grad_hx,
                                Output& grad_cx) {
  const DimVector sizes = check_layer(gates, w_hh, cx);
  check_like(cells, gates, sizes, "cells");
  if (native::is_given(grad_hidden)) check_like(*grad_hidden, gates, sizes, "grad_hidden");
  if (native::is_given(grad_cells)) check_like(*grad_cells, gates, sizes, "grad_cells");
  grad_driven.set(gates.sizes(), gates);
  grad_hx.set(cx.sizes(), gates);
  grad_cx.set(cx.sizes(), gates);
}

void native::_lstm_layer_backward_out(const std::optional<Tensor>& grad_hidden,
                                      const std::optional<Tensor>& grad_cells, const Tensor& w_hh,
                                      const Tensor& cx, const Tensor& cells, const Tensor& gates,
                                      bool reverse, const Tensor& grad_driven,
                                      const Tensor& grad_hx, const Tensor& grad_cx) {
  lstm_backward_stub(gates.device(),
                     layer_of(dense(w_hh), dense(cx), dense(cells), dense(gates), reverse),
                     {data_or_null(dense(grad_hidden)), data_or_null(dense(grad_cells)),
                      grad_driven.data_ptr(), grad_hx.data_ptr(), grad_cx.data_ptr()});
}

}  // namespace at
