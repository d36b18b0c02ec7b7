/// \file
/// The half of the indexed kernel that Note [Scatters round once] describes.
#pragma once

#include <ATen/native/stubs/Indexed.h>

namespace at::native::cuda {

/// Queues what indexed_stub says, for any access but Read, with no atomics. The plan is not empty.
void scatter_in_groups(Indexed access, const impl::LoopPlan& plan, const IndexedOptions& options);

}  // namespace at::native::cuda
