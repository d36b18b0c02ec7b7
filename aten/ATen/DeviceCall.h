/// \file
/// What every operator call on an accelerator passes through, just above its backend kernel.
///
/// It checks that the tensors are on one device, makes that device current, and tells the race
/// checker what the call reads and writes. All of it comes from the schema, so an operator needs no
/// code of its own for any of it, and the CPU pays nothing.
///
/// In PyTorch: the wrappers in the generated RegisterCUDA.cpp, and torch/cuda/_sanitizer.py.
#pragma once

#include <ATen/core/boxing/KernelFunction.h>

namespace at::impl {

/// `kernel`, which must never be destroyed, inside those steps.
c10::impl::KernelFunction as_device_call(c10::impl::KernelFunction* kernel);

/// Switches the race checker. While it is on, CPU operators report their use of pinned memory too.
void set_check_streams(bool enabled);
/// Switches it on if `TENSORGLASS_CHECK_STREAMS` asks for it.
void check_streams_from_environment();

}  // namespace at::impl
