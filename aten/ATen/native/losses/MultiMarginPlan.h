/// \file
/// What the meta of multi_margin_loss and its multilabel kin hands to their impl.
#pragma once

#include <ATen/core/TensorBody.h>

namespace at::native {

/// Its tensors are those of a MarginProblem, in any layout.
struct [[nodiscard]] MultiMarginPlan {
  bool is_multilabel;
  int64_t reduction;
  const Tensor& scores;
  const Tensor& target;
  DimVector loss_sizes = {};
  bool squares = false;
  double margin = 1;
  Tensor weight = {};
  Tensor is_target = {};
  Tensor loss = {};
  Tensor grad_scores = {};
};

}  // namespace at::native
