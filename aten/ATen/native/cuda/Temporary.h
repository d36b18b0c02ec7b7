/// \file
/// An operand of a plan in another dtype.
///
/// A kernel for every mix of dtypes would take too long to compile. So most kernels take one dtype,
/// and an operand that has another goes through a copy.
#pragma once

#include <ATen/LoopPlan.h>
#include <c10/cuda/Launch.h>

namespace at::native::cuda {

/// Spare memory that stands in for an operand. It has no gaps, and is broadcast where that is.
class Temporary {
 public:
  /// Changes `operand`, of a plan with this shape, to refer to new memory of `dtype`.
  Temporary(IntArrayRef shape, impl::LoopOperand& operand, ScalarType dtype);

  /// Queues a copy from the original operand.
  void load() const { copy(own_, original_); }
  /// Queues a copy to it.
  void store() const { copy(original_, own_); }

 private:
  void copy(const impl::LoopOperand& to, const impl::LoopOperand& from) const;

  impl::LoopOperand original_;
  impl::LoopOperand own_;
  DimVector shape_;
  std::optional<c10::cuda::impl::Scratch> memory_;
};

/// Queues a kernel that writes `count` contiguous zeros.
void fill_zeros(void* data, ScalarType dtype, int64_t count);

}  // namespace at::native::cuda
