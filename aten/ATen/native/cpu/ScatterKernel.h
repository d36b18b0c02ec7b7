/// \file
/// The scatters behind indexed_kernel(). Their plans are not empty.
#pragma once

#include <ATen/native/cpu/Picker.h>

namespace at::native::cpu {

/// Combines each value straight into its element, in order, after converting it to that dtype.
void scatter(Indexed access, const impl::LoopPlan& plan, const Picker& picker, const Scalar& alpha);

/// For means, and for sums and products of 16-bit reals. See Note [Scatters round once].
void scatter_rounding_once(Indexed access, const impl::LoopPlan& plan, const Picker& picker,
                           const IndexedOptions& options);

/// The same for sums and products, where each row of the plan updates a line of its own, as the
/// gradient of `gather` does. Returns false, having done nothing, for any other plan.
bool scatter_by_lines(Indexed access, const impl::LoopPlan& plan, const Picker& picker,
                      const Scalar& alpha);

/// Whether each index stands for a whole row of updates, as in the gradient of an embedding.
inline bool updates_rows(const impl::LoopPlan& plan) {
  return plan.operands[2].strides[0] == 0 && plan.operands[0].strides[0] != 0;
}

}  // namespace at::native::cpu
