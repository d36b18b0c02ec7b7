/// \file
/// The parts of start-up that belong to this layer. See Note [One initialiser].
#pragma once

namespace torch::autograd::impl {

/// Registers the autograd kernels, their fallback, and the methods that Tensor forwards here.
void initialize_autograd();

void register_variable_hooks();

/// Generated.
void register_variable_type();

}  // namespace torch::autograd::impl
