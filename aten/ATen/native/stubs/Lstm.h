/// \file
/// The stubs for one layer of an LSTM, through all the steps of its sequences.
#pragma once

#include <ATen/native/stubs/DispatchStub.h>
#include <c10/core/ScalarType.h>

namespace at::native {

/// Every array is contiguous, and of Float or Double. None is empty.
struct LstmLayer {
  ScalarType dtype;
  int64_t steps;
  int64_t batch;
  int64_t width;
  bool reverse;            ///< Whether it reads the last step first.
  const void* weights;     ///< [4, width, width], for the gates i, f, g and o.
  const void* first_cell;  ///< [batch, width]
  void* cells;             ///< [steps, batch, width]. Forward writes it, and backward reads it.
  void* gates;             ///< [steps, batch, 4, width], after their activations. Likewise.
};

struct LstmForward {
  const void* driven;  ///< What the input adds to the gates.
  const void* first_hidden;
  void* hidden;
};

/// The gradients of those arrays.
struct LstmBackward {
  const void* hidden;  ///< Null stands for zeros.
  const void* cells;   ///< Likewise.
  void* driven;
  void* first_hidden;
  void* first_cell;
};

inline constinit DispatchStub<const LstmLayer&, const LstmForward&> lstm_stub("lstm");
inline constinit DispatchStub<const LstmLayer&, const LstmBackward&> lstm_backward_stub(
    "lstm backward");

}  // namespace at::native
