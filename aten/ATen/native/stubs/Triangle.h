/// \file
/// The stub behind `tril` and `triu`.
#pragma once

#include <ATen/LoopPlan.h>
#include <ATen/native/stubs/DispatchStub.h>

namespace at::native {

struct TriangleProblem {
  /// Has one operand, and a step for each row of each matrix, in order. It is not empty.
  impl::LoopPlan rows;
  int64_t height;
  int64_t width;
  int64_t step;      ///< The bytes between the elements of a row.
  int64_t diagonal;  ///< The column at which it crosses row 0, from `-height` to `width`.
  bool keeps_lower;
};

/// Writes zeros on one side of the diagonal.
inline constinit DispatchStub<const TriangleProblem&> triangle_stub("triangle");

}  // namespace at::native
