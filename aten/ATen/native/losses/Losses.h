/// \file
/// The last step of every loss, and the first of its gradient.
#pragma once

#include <ATen/core/Reduction.h>
#include <ATen/native/Operands.h>

namespace at::native {

/// Throws unless `reduction` is one of at::Reduction's.
inline void check_reduction(int64_t reduction) {
  TORCH_CHECK(reduction >= Reduction::None && reduction <= Reduction::Sum, "there is no reduction ",
              reduction);
}

/// The losses themselves, their mean or their sum.
inline Tensor reduced_loss(const Tensor& losses, int64_t reduction) {
  check_reduction(reduction);
  if (reduction == Reduction::None) return losses;
  return reduction == Reduction::Mean ? losses.mean() : losses.sum();
}

/// The gradient of a loss whose elements change by `factor * slopes`, before they are reduced.
inline Tensor through_reduction(const Tensor& grad, const Tensor& slopes, int64_t reduction,
                                double factor = 1) {
  check_reduction(reduction);
  if (reduction == Reduction::Mean)
    factor /= static_cast<double>(std::max<int64_t>(slopes.numel(), 1));
  return slopes * (factor == 1 ? grad : in_full_precision(grad) * factor);
}

}  // namespace at::native
