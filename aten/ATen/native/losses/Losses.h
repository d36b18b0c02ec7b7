/// \file
/// What the losses share: the reduction that ends each, and the sizes of classes.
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

/// Throws unless `target` has the sizes of `scores` without dimension 1, which holds the classes.
inline void check_one_target_each(const Tensor& scores, const Tensor& target) {
  DimVector sizes(scores.sizes());
  sizes.erase(sizes.begin() + 1);
  TORCH_CHECK(target.sizes() == sizes, "scores with sizes ", scores.sizes(),
              " need targets with sizes ", sizes, ", not ", target.sizes());
}

}  // namespace at::native
