/// \file
/// The parts of the CUDA library that lie above its runtime. Startup.cpp puts them in place.
#pragma once

namespace at::cuda::detail {

/// Registers a wrapper for each operator that lists CUDA under `dispatch:`. It is generated.
void register_operators();

}  // namespace at::cuda::detail
