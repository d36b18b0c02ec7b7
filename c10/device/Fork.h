/// \file
/// Keeps a forked child away from the devices that its parent was using.
///
/// `fork` copies one thread. The child has the parent's queues and none of the threads that empty
/// them, so it would wait for ever. A child of a process that had used no device may use one.
///
/// In PyTorch: torch/csrc/utils/device_lazy_init.h.
#pragma once

#include <c10/core/Device.h>

namespace c10::impl {

/// Notes that this process uses devices of a kind. Throws in a child whose parent had used one.
void begin_device_use(DeviceType type);
/// Whether that has been called for this kind.
bool is_device_initialized(DeviceType type);
/// Whether this is such a child. Code that frees things must then leave them be.
bool is_in_bad_fork();

}  // namespace c10::impl
