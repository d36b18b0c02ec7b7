/// \file
/// What the meta functions of reductions hand to their impls, and the steps that they share.
///
/// Meta picks the dimensions and the dtype, and describes contiguous results. Impl turns that into
/// a loop whose reduced dimensions come first, and launches a kernel. See Note [Meta and impl].
///
/// In PyTorch: ATen/native/ReduceOpsUtils.h.
#pragma once

#include <ATen/Output.h>
#include <ATen/native/Checks.h>
#include <ATen/native/stubs/Reduce.h>

namespace at::native {

/// It refers to the arguments and the results of one call.
struct [[nodiscard]] ReducePlan {
  const Tensor& self;
  DimSet dims;
  /// The values, or for `argmax` and `argmin` the places. The input counts as the values' dtype.
  const Tensor& result;
  const Tensor* places = nullptr;  ///< The second result of `max` and `min` along a dimension.
  Reduce reduction = Reduce::Sum;
  double order = 0;  ///< Of a norm.
};

/// Meta: describes what is left of `self`, in `dtype`, when `dims` are folded away.
ReducePlan reduce(Reduce reduction, const Tensor& self, const DimSet& dims, bool keepdim,
                  ScalarType dtype, Output& result);

/// Impl, for the reductions of stubs/Reduce.h.
void run_reduction(const ReducePlan& plan);

/// Calls `launch` with the loop of a plan whose input has some elements.
void with_loop(const ReducePlan& plan, function_ref<void(const impl::LoopPlan&)> launch);

}  // namespace at::native
