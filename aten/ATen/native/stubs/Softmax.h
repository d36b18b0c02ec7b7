/// \file
/// The stubs for softmax and the loss that follows it.
#pragma once

#include <ATen/native/stubs/DispatchStub.h>
#include <c10/core/ScalarType.h>

namespace at::native {

/// Contiguous rows of Float or Double.
struct SoftmaxProblem {
  ScalarType dtype;
  bool logarithm;
  int64_t rows;
  int64_t length;
  void* out;
  const void* in;    ///< In backward, the result of forward.
  const void* grad;  ///< Null in forward.
};

inline constinit DispatchStub<const SoftmaxProblem&> softmax_stub("softmax");

/// Contiguous Float or Double scores for `classes` classes in each of `rows` rows.
struct NllProblem {
  ScalarType dtype;
  int64_t rows;
  int64_t classes;
  int64_t reduction;
  int64_t ignore_index;
  const int64_t* targets;
  const void* weights;  ///< One for each class; may be null.
  void* scores;         ///< Forward reads these; backward writes their gradients over zeros.
  void* loss;           ///< Forward writes it; backward reads its gradient.
  void* total_weight;   ///< Forward writes it; backward reads it.
};

inline constinit DispatchStub<const NllProblem&> nll_forward_stub("nll_loss");
inline constinit DispatchStub<const NllProblem&> nll_backward_stub("nll_loss backward");

}  // namespace at::native
