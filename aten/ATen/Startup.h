/// \file
/// The parts of start-up that belong to this layer. See Note [One initialiser].
#pragma once

namespace at::impl {

/// Registers every operator, its backend kernels and the CPU's loops.
void initialize_aten();

// Generated.
void register_operators();
void register_decompositions();

}  // namespace at::impl
