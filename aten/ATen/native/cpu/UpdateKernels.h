/// \file
/// The CPU's kernels for the stubs of ATen/native/stubs/Update.h.
#pragma once

namespace at::native::cpu {

void register_update_kernels();

}  // namespace at::native::cpu
