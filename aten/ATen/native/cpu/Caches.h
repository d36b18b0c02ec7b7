/// \file
/// The sizes of the processor's caches, from which kernels choose their blocks.
#pragma once

#include <cstdint>

namespace at::native::cpu {

/// The bytes of the cache at `level`, which is 2 or 3. Where the system does not say, it is a size
/// that is common.
int64_t cache_bytes(int level);

}  // namespace at::native::cpu
