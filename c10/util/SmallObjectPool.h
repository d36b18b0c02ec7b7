/// \file
/// Recycles the small blocks that every operator call makes and drops.
///
/// One `a + b` allocates a TensorImpl, a StorageImpl, a version counter and the elements. For small
/// tensors `malloc` would be most of the call, so each thread keeps a bounded list of freed blocks
/// of each size. A block may be freed on any thread. PyTorch has no such pool.
#pragma once

#include <cstddef>

namespace c10::impl {

/// The largest block that the pool recycles.
inline constexpr size_t kLargestPooledBlock = 1024;

/// A block of `bytes` bytes, aligned to 64. Throws `std::bad_alloc` if there is no memory.
void* pool_allocate(size_t bytes);

/// Gives back a block. `bytes` must be what it was allocated with.
void pool_free(void* block, size_t bytes) noexcept;

/// Deriving from this makes `new` and `delete` use the pool.
struct Pooled {
  static void* operator new(size_t bytes) { return pool_allocate(bytes); }
  static void operator delete(void* block, size_t bytes) noexcept { pool_free(block, bytes); }
};

}  // namespace c10::impl
