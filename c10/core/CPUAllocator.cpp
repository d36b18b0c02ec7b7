#include <c10/core/CPUAllocator.h>
#include <c10/core/impl/OutOfMemory.h>
#include <c10/util/ForkSafeMutex.h>
#include <c10/util/HeapTrim.h>
#include <c10/util/SmallObjectPool.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <bitset>
#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <new>
#include <vector>

namespace c10 {
namespace {

constexpr size_t kAlignment = 64;
constexpr size_t kHugePage = size_t{2} << 20;
constexpr size_t kSmallestCached = size_t{32} << 10;
constexpr size_t kMostCachedBlocks = 1024;
constexpr size_t kSpareBytes = size_t{256} << 20;
constexpr size_t kFirstAllowance = size_t{32} << 20;
#ifdef C10_SANITIZED
constexpr bool kCaches = false;  // A recycled block would hide a use after free.
#else
constexpr bool kCaches = true;
#endif

// Stands before the data, since a deleter is given only a pointer.
struct alignas(kAlignment) Header {
  size_t block_bytes;
};

// Freed large blocks, oldest first.
//
// A training step frees its activations and gradients, and the next one asks for the same sizes. So
// the cache may hold kSpareBytes more than is still in use, such as the weights and the optimizer's
// state, and it shrinks when those go. Blocks that nobody wants again must not raise the program's
// peak, so with those in use they may at first come to only a little more than that. The allowance
// grows, up to kSpareBytes, each time that a size is wanted which was dropped to keep within it.
class BlockCache {
 public:
  BlockCache() { blocks_.reserve(kMostCachedBlocks + 1); }

  // The newest block of this size is the likeliest to be in the processor's cache still. If there
  // is none, it makes room for the one that the caller will get from the system.
  Header* take(size_t block_bytes) {
    const std::lock_guard lock(mutex_);
    for (size_t i = blocks_.size(); i-- > 0;) {
      if (blocks_[i].bytes != block_bytes) continue;
      in_use_ += block_bytes;
      return remove(i);
    }
    if (was_dropped_[class_of(block_bytes)])
      allowance_ = std::min(kSpareBytes, allowance_ + block_bytes);
    const size_t wanted = in_use_ + block_bytes;
    while (bytes_ > std::max(peak_, wanted) - wanted + allowance_) {
      was_dropped_.set(class_of(blocks_[0].bytes));
      std::free(remove(0));
    }
    return nullptr;
  }

  void count_fresh(size_t block_bytes) {
    const std::lock_guard lock(mutex_);
    in_use_ += block_bytes;
    peak_ = std::max(peak_, in_use_);
  }

  void put(Header* block) {
    const std::lock_guard lock(mutex_);
    in_use_ -= block->block_bytes;
    const size_t room = in_use_ + kSpareBytes;
    if (kCaches && block->block_bytes <= room) {
      blocks_.push_back({block, block->block_bytes});
      bytes_ += block->block_bytes;
    } else {
      std::free(block);
    }
    shrink_to(room);
  }

  void clear() {
    const std::lock_guard lock(mutex_);
    shrink_to(0);
    peak_ = in_use_;
    allowance_ = kFirstAllowance;
    was_dropped_.reset();
  }

  size_t bytes() {
    const std::lock_guard lock(mutex_);
    return bytes_;
  }

 private:
  struct Entry {
    Header* block;
    size_t bytes;  // A copy, so that a search touches no block.
  };

  // A number for each size that round_for_cache() gives.
  static size_t class_of(size_t bytes) {
    const size_t width = std::bit_width(bytes);
    return 8 * (width - 1) + (bytes >> (width - 4)) % 8;
  }

  Header* remove(size_t index) {
    const Entry entry = blocks_[index];
    blocks_.erase(blocks_.begin() + static_cast<ptrdiff_t>(index));
    bytes_ -= entry.bytes;
    return entry.block;
  }

  void shrink_to(size_t bytes) {
    while (bytes_ > bytes || blocks_.size() > kMostCachedBlocks) std::free(remove(0));
  }

  impl::ForkSafeMutex mutex_;
  std::vector<Entry> blocks_;
  size_t bytes_ = 0;
  size_t in_use_ = 0;
  size_t peak_ = 0;  // Of in_use_.
  size_t allowance_ = kFirstAllowance;
  std::bitset<512> was_dropped_;
};

// Never destroyed, since a user's static tensors may be freed after our statics are.
BlockCache& cache() {
  static auto* const instance = new BlockCache;
  return *instance;
}

// Eight sizes to each power of two, so that tensors of nearly one size can share blocks.
size_t round_for_cache(size_t bytes) {
  const size_t step = std::bit_floor(std::min(bytes, kSpareBytes)) / 8;
  return (bytes + step - 1) / step * step;
}

void* system_allocate(size_t bytes) {
  void* block = nullptr;
  const bool is_huge = bytes >= 2 * kHugePage;
  if (posix_memalign(&block, is_huge ? kHugePage : kAlignment, bytes) != 0) return nullptr;
#ifdef MADV_HUGEPAGE
  // One fault then maps 2 MiB and not 4 KiB, and one entry of the processor's table covers it. This
  // is only advice, so a refusal does no harm.
  if (is_huge) madvise(block, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
  return block;
}

[[noreturn]] void fail_out_of_memory(size_t nbytes) {
  const OutOfMemoryError error(
      {__func__, __FILE__, __LINE__},
      str("the system refused to allocate ", nbytes, " bytes of CPU memory"));
  impl::throw_with_memory_use(error, Device(kCPU));
}

Header* allocate_block(size_t nbytes) {
  TORCH_CHECK_WITH(OutOfMemoryError, nbytes <= PTRDIFF_MAX, "no address space has room for ",
                   nbytes, " bytes");
  size_t bytes = nbytes + sizeof(Header);
  if (bytes <= impl::kLargestPooledBlock) return ::new (impl::pool_allocate(bytes)) Header{bytes};
  if (bytes >= kSmallestCached) {
    if (kCaches) bytes = round_for_cache(bytes);
    if (Header* cached = cache().take(bytes)) return cached;
  }
  void* block = system_allocate(bytes);
  if (block == nullptr) {
    cache().clear();
    block = system_allocate(bytes);
  }
  if (block == nullptr) fail_out_of_memory(nbytes);
  if (bytes >= kSmallestCached) {
    cache().count_fresh(bytes);
  } else {
    impl::note_heap_change(static_cast<ptrdiff_t>(bytes));
  }
  return ::new (block) Header{bytes};
}

void free_block(void* context) {
  auto* block = static_cast<Header*>(context);
  const size_t bytes = block->block_bytes;
  if (bytes <= impl::kLargestPooledBlock) return impl::pool_free(block, bytes);
  if (bytes >= kSmallestCached) return cache().put(block);
  std::free(block);
  impl::note_heap_change(-static_cast<ptrdiff_t>(bytes));
}

class DefaultCPUAllocator final : public Allocator {
 public:
  DataPtr allocate(size_t nbytes) override {
    if (nbytes == 0) return {};
    Header* block = allocate_block(nbytes);
    return {block + 1, block, free_block, Device(kCPU)};
  }

  void copy_data(void* destination, const void* source, size_t count) const override {
    default_copy_data(destination, source, count);
  }
};

}  // namespace

Allocator* GetCPUAllocator() { return GetAllocator(kCPU); }

Allocator* GetDefaultCPUAllocator() {
  static auto* const instance = new DefaultCPUAllocator;
  return instance;
}

void SetCPUAllocator(Allocator* allocator) { SetAllocator(kCPU, allocator); }

size_t impl::cpu_cached_bytes() { return cache().bytes(); }

void impl::empty_cpu_cache() { cache().clear(); }

}  // namespace c10
