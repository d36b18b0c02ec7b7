/// \file
/// What the meta functions of max pooling and of its gradient hand to their impls.
#pragma once

#include <ATen/core/TensorBody.h>
#include <ATen/native/stubs/Windows.h>

namespace at::native {

/// The tensors that impl writes are dense in `order`. The others may have any strides.
struct [[nodiscard]] MaxPoolPlan {
  Windows windows;
  MemoryFormat order;
  const Tensor& images;  ///< In backward, their gradient.
  const Tensor& maxima;  ///< The same.
  const Tensor& indices;
};

}  // namespace at::native
