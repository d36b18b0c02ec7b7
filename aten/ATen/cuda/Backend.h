/// \file
/// The parts of the CUDA library that lie above its runtime. Startup.cpp puts them in place.
#pragma once

#include <ATen/core/dispatch/Dispatcher.h>

namespace at::cuda::detail {

/// Fills the CUDA column of every operator's table.
void register_operators();

/// Runs `op` on CPU copies of its arguments, and brings the results to `device`.
void run_on_cpu(const OperatorHandle& op, Stack* stack, Device device);

}  // namespace at::cuda::detail
