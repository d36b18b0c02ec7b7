/// \file
/// The CPU's kernels for losses. Each does what its stub says.
#pragma once

#include <ATen/native/stubs/Losses.h>

namespace at::native::cpu {

/// Hands each to its stub.
void register_loss_kernels();

void ctc_kernel(const CtcProblem& problem);
void ctc_backward_kernel(const CtcProblem& problem);

}  // namespace at::native::cpu
