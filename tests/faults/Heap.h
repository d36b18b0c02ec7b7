/// \file
/// Makes allocations fail on demand, and says how much memory is in use.
///
/// This program replaces `operator new`, and `posix_memalign`, which is where the library's pools
/// and CPU tensors get their memory. Both pass on to `malloc`, so a sanitizer still sees them.
#pragma once

#include <cstdint>

namespace torch::test {

/// While it lives, the allocations of all threads are counted from 0, and some of them fail.
class FailingAllocations {
 public:
  FailingAllocations(int64_t first, int64_t how_many);
  FailingAllocations(const FailingAllocations&) = delete;
  FailingAllocations& operator=(const FailingAllocations&) = delete;
  ~FailingAllocations();

  /// Whether the first has been reached.
  bool has_failed() const;
};

/// The bytes that `malloc` has handed out and not had back.
int64_t heap_bytes();
/// The blocks that `operator new` has handed out and not had back.
int64_t live_objects();

}  // namespace torch::test
