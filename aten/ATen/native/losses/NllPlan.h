/// \file
/// What the meta of nll_loss and nll_loss2d, forward or backward, hands to their impl.
#pragma once

#include <ATen/core/TensorBody.h>

namespace at::native {

/// Its tensors are those of an NllProblem, in any layout.
struct [[nodiscard]] NllPlan {
  int64_t batch;
  int64_t classes;
  int64_t inner;
  int64_t reduction;
  int64_t ignore_index;
  const Tensor& target;
  Tensor weight;
  const Tensor* scores = nullptr;
  const Tensor* loss = nullptr;
  const Tensor* total_weight = nullptr;
};

/// Checks scores with sizes [classes] or [rows, classes] against the other arguments.
NllPlan nll_over_rows(const Tensor& self, const Tensor& target, const std::optional<Tensor>& weight,
                      int64_t reduction, int64_t ignore_index);

}  // namespace at::native
