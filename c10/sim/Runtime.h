/// \file
/// Puts the simulated device behind the interfaces that every accelerator has.
///
/// It sits in the PrivateUse1 slot, which PyTorch keeps for backends from outside. It is no faster
/// than the CPU, whose kernels it runs. It exists so that streams can be seen and tested anywhere.
#pragma once

namespace c10::impl::sim {

/// Registers its runtime and its allocator. This starts no thread and reserves no memory.
void register_backend();

}  // namespace c10::impl::sim
