/// \file
/// What the operators that write along one dimension hand from meta to their one impl.
///
/// `scatter`, `index_add` and their kin differ in whether the index picks elements or slices, and
/// in how a value is combined with what is there.
#pragma once

#include <ATen/core/TensorBody.h>
#include <ATen/native/stubs/Indexed.h>

namespace at::native {

/// `result` starts as a copy of `self`, unless it is `self`.
struct [[nodiscard]] ScatterPlan {
  const Tensor& self;
  const Tensor& index;
  const Tensor& result;
  bool was_given;  ///< Whether `result` is the caller's.
  int64_t dim;
  bool picks_slices;
  Indexed access;
  const Tensor* source = nullptr;  ///< If there is none, `value` stands for each of its elements.
  Scalar value = 0;
  Scalar alpha = 1;
  bool includes_self = true;  ///< Whether what was in a picked element takes part.
};

}  // namespace at::native
