/// \file
/// The plan of every operator that is one call of GEMM, from `dot` to `baddbmm`.
#pragma once

#include <ATen/core/TensorBody.h>

namespace at::native {

/// `result = beta * addend + alpha * a * b`, for matrices or stacks of them. A vector stands for a
/// row as `a`, and for a column as `b` or as `result`.
struct [[nodiscard]] ProductPlan {
  const Tensor* a;
  const Tensor* b;
  const Tensor* result;
  const Tensor* addend = nullptr;  ///< Null if `beta` is 0. It may be `result` itself.
  Scalar beta = 0;
  Scalar alpha = 1;
};

}  // namespace at::native
