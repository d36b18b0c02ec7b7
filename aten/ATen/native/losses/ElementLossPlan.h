/// \file
/// What the meta of a loss over single elements, forward or backward, hands to their one impl.
#pragma once

#include <ATen/core/TensorBody.h>
#include <ATen/native/stubs/Losses.h>

namespace at::native {

/// Its tensors are those of an ElementLossProblem, but they may have any layout and be broadcast.
struct [[nodiscard]] ElementLossPlan {
  ElementLoss kind;
  int64_t reduction;
  Tensor input;
  Tensor target;
  Tensor weight = {};
  Tensor pos_weight = {};
  double knee = 0;
  double divisor = 1;
  Tensor grad = {};  ///< Only in backward.

  DimVector sizes = {};    ///< What they broadcast to.
  DimVector strides = {};  ///< The dense layout in which the kernel gets each of them.
  const Tensor* result = nullptr;
};

}  // namespace at::native
