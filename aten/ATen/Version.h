/// \file
/// Which kernels this run uses.
#pragma once

#include <string>

namespace at {

/// The SIMD target of the CPU kernels: "AVX512", "AVX2", "SSE4", "NEON" or "DEFAULT". It is the
/// best that the processor has, unless the environment variable `ATEN_CPU_CAPABILITY` names a
/// lesser one.
std::string get_cpu_capability();

}  // namespace at
