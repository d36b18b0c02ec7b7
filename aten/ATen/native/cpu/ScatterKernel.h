/// \file
/// The half of the indexed kernel that Note [Scatters round once] describes.
#pragma once

#include <ATen/native/stubs/Indexed.h>

namespace at::native::cpu {

/// Does what indexed_stub says, for Accumulate, Multiply or Mean.
void scatter_in_groups(Indexed access, const impl::LoopPlan& plan, const IndexedOptions& options);

}  // namespace at::native::cpu
