// Three functions, which grow task by task. Each task's check keeps passing after the next.
#include <tiny/CachingAllocator.h>

namespace tiny {

// Task 1. Round the request up to a multiple of kGranule, and to at least one. Take a segment of
//         that size from the device, or of segment_bytes_ if that is more, and note it as a block.
// Task 2. First look among the free blocks for the smallest that is large enough.
// Task 3. Split a block that is too large: the rest becomes a free block.
// Task 6. If the device has no room, empty the cache and ask once more. Then give nullptr.
void* CachingAllocator::allocate(size_t bytes) {
  // BEGIN SOLUTION
  bytes = std::max<size_t>((bytes + kGranule - 1) / kGranule, 1) * kGranule;

  auto best = blocks_.end();
  for (auto each = blocks_.begin(); each != blocks_.end(); ++each) {
    if (!each->second.is_free || each->second.bytes < bytes) continue;
    if (best == blocks_.end() || each->second.bytes < best->second.bytes) best = each;
  }

  if (best == blocks_.end()) {
    const size_t whole = std::max(bytes, segment_bytes_);
    char* segment = static_cast<char*>(device_.allocate(whole));
    if (segment == nullptr) {
      empty_cache();
      segment = static_cast<char*>(device_.allocate(whole));
    }
    if (segment == nullptr) return nullptr;
    best = blocks_.emplace(segment, Block{whole, segment, true}).first;
  }

  auto& [address, block] = *best;
  if (block.bytes > bytes) blocks_[address + bytes] = {block.bytes - bytes, block.segment, true};
  block.bytes = bytes;
  block.is_free = false;
  return address;
  // END SOLUTION
}

// Task 1. Mark the block as free. The device hears nothing of it.
// Task 4. Merge it with its free neighbours in the same segment.
void CachingAllocator::free(void* address) {
  const auto freed = blocks_.find(static_cast<char*>(address));
  require(freed != blocks_.end() && !freed->second.is_free, "this address is not allocated");
  // BEGIN SOLUTION
  const auto merge_with_next = [&](auto first) {
    const auto second = std::next(first);
    if (second == blocks_.end() || second->second.segment != first->second.segment) return;
    if (!first->second.is_free || !second->second.is_free) return;
    first->second.bytes += second->second.bytes;
    blocks_.erase(second);
  };
  freed->second.is_free = true;
  merge_with_next(freed);
  if (freed != blocks_.begin()) merge_with_next(std::prev(freed));
  // END SOLUTION
}

// Task 5. Give the device back each segment that is wholly free.
void CachingAllocator::empty_cache() {
  // BEGIN SOLUTION
  for (auto each = blocks_.begin(); each != blocks_.end();) {
    const auto current = each++;
    const auto& [address, block] = *current;
    const bool is_last = each == blocks_.end() || each->second.segment != block.segment;
    if (block.is_free && address == block.segment && is_last) {
      device_.free(address);
      blocks_.erase(current);
    }
  }
  // END SOLUTION
}

}  // namespace tiny
