/// \file
/// A loop over the lines of tensors that lie anyhow, for a kernel that walks each line itself.
#pragma once

#include <ATen/LoopPlan.h>
#include <ATen/native/Checks.h>

namespace at::native {

/// A plan with a step for each line along `dim`, in row-major order. The tensors have the same
/// sizes but for that dimension.
inline impl::LoopPlan plan_of_lines(Inputs tensors, int64_t dim) {
  const Tensor& model = *tensors.begin();
  const auto is_walked = [&](int64_t d) { return d != dim && model.size(d) != 1; };
  impl::LoopPlan plan;
  for (int64_t d = model.dim(); d-- > 0;) {
    if (is_walked(d)) plan.shape.push_back(model.size(d));
  }
  if (plan.shape.empty()) plan.shape.push_back(1);
  for (const Tensor& tensor : tensors) {
    DimVector& strides =
        plan.operands.emplace_back(tensor.data_ptr(), tensor.scalar_type()).strides;
    for (int64_t d = model.dim(); d-- > 0;) {
      if (is_walked(d)) strides.push_back(tensor.stride(d) * tensor.element_size());
    }
    if (strides.empty()) strides.push_back(0);
  }
  return plan;
}

}  // namespace at::native
