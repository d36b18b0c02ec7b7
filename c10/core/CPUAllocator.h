/// \file
/// The allocator of host memory.
///
/// Its blocks are aligned to 64 bytes. A large block that is freed goes to a bounded cache, since
/// the system would unmap it, and the next tensor would pay a page fault for every 4 KiB. PyTorch's
/// CPU allocator keeps no cache.
#pragma once

#include <c10/core/Allocator.h>

namespace c10 {

/// The allocator that CPU tensors use.
Allocator* GetCPUAllocator();
/// The allocator that they use unless SetCPUAllocator() says otherwise.
Allocator* GetDefaultCPUAllocator();
/// Makes CPU tensors use `allocator` from now on.
void SetCPUAllocator(Allocator* allocator);

namespace impl {

/// The bytes of freed blocks that the default allocator is keeping.
size_t cpu_cached_bytes();
/// Gives those blocks back to the system.
void empty_cpu_cache();

}  // namespace impl
}  // namespace c10
