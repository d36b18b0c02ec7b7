/// \file
/// Working memory for kernels. It is aligned to a cache line, and is not cleared.
///
/// Memory fresh from the system costs a page fault for every 4 KiB, which can take longer than the
/// kernel. Both kinds here are reused instead.
#pragma once

#include <c10/core/CPUAllocator.h>

namespace at::native::cpu {

/// An array that lives for a part of one kernel.
template <class T>
class Scratch {
 public:
  explicit Scratch(int64_t count) : block_(GetDefaultCPUAllocator()->allocate(bytes_for(count))) {}

  T* data() const { return static_cast<T*>(block_.get()); }

 private:
  static size_t bytes_for(int64_t count) {
    size_t bytes = 0;
    return __builtin_mul_overflow(count, sizeof(T), &bytes) ? SIZE_MAX : bytes;
  }

  DataPtr block_;
};

/// This thread's own buffer, which is likely to be in its cache. The thread keeps it, so ask only
/// for a bounded size. The next call may take it back.
char* thread_scratch(size_t bytes);

}  // namespace at::native::cpu
