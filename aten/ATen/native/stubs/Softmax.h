/// \file
/// The stub for softmax, its logarithm, and their gradients.
#pragma once

#include <ATen/native/stubs/DispatchStub.h>
#include <ATen/native/stubs/RealArray.h>

namespace at::native {

/// Arrays with sizes [outer, length, inner], none of them 0. Each softmax runs along the length.
///
/// They share a dtype, except that 16-bit scores may have probabilities in Float. The same goes for
/// the gradients of the two.
struct SoftmaxProblem {
  bool logarithm;
  int64_t outer;
  int64_t length;
  int64_t inner;
  RealArray out;
  RealArray in;    ///< In backward, the result of forward.
  RealArray grad;  ///< Only in backward.
};

inline constinit DispatchStub<const SoftmaxProblem&> softmax_stub("softmax");

}  // namespace at::native
