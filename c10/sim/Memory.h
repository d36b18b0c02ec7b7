/// \file
/// The memory of the simulated devices: pages of its own, up to a capacity.
///
/// Each device has 4 GiB, or as many MiB as `TENSORGLASS_SIM_MEMORY` says. A page costs the host
/// nothing until a kernel touches it.
#pragma once

#include <c10/device/DeviceMemory.h>

namespace c10::impl::sim {

DeviceMemory& memory();

}  // namespace c10::impl::sim
