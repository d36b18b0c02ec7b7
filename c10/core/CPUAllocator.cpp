#include <c10/core/CPUAllocator.h>
#include <c10/core/impl/OutOfMemory.h>
#include <c10/util/ForkSafeMutex.h>
#include <c10/util/HeapTrim.h>
#include <c10/util/SmallObjectPool.h>
#include <sys/mman.h>

#include <bit>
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
constexpr size_t kMostCachedBlocks = 128;
#ifdef C10_SANITIZED
constexpr size_t kMostCachedBytes = 0;  // A recycled block would hide a use after free.
#else
constexpr size_t kMostCachedBytes = size_t{256} << 20;
#endif

// Stands before the data, since a deleter is given only a pointer.
struct alignas(kAlignment) Header {
  size_t block_bytes;
};

// Freed large blocks, oldest first.
class BlockCache {
 public:
  BlockCache() { blocks_.reserve(kMostCachedBlocks + 1); }

  // The newest block of this size is the likeliest to be in the processor's cache still.
  Header* take(size_t block_bytes) {
    const std::lock_guard lock(mutex_);
    for (size_t i = blocks_.size(); i-- > 0;) {
      if (blocks_[i]->block_bytes == block_bytes) return remove(i);
    }
    return nullptr;
  }

  void put(Header* block) {
    const std::lock_guard lock(mutex_);
    blocks_.push_back(block);
    bytes_ += block->block_bytes;
    while (bytes_ > kMostCachedBytes || blocks_.size() > kMostCachedBlocks) std::free(remove(0));
  }

  void clear() {
    const std::lock_guard lock(mutex_);
    while (!blocks_.empty()) std::free(remove(0));
  }

  size_t bytes() {
    const std::lock_guard lock(mutex_);
    return bytes_;
  }

 private:
  Header* remove(size_t index) {
    Header* block = blocks_[index];
    blocks_.erase(blocks_.begin() + static_cast<ptrdiff_t>(index));
    bytes_ -= block->block_bytes;
    return block;
  }

  impl::ForkSafeMutex mutex_;
  std::vector<Header*> blocks_;
  size_t bytes_ = 0;
};

// Never destroyed, since a user's static tensors may be freed after our statics are.
BlockCache& cache() {
  static auto* const instance = new BlockCache;
  return *instance;
}

bool is_cached_size(size_t block_bytes) {
  return block_bytes >= kSmallestCached && block_bytes <= kMostCachedBytes;
}

// Eight sizes to each power of two, so that tensors of nearly one size can share blocks.
size_t round_for_cache(size_t bytes) {
  const size_t step = std::bit_floor(bytes) / 8;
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
  if (is_cached_size(bytes)) {
    bytes = round_for_cache(bytes);
    if (Header* cached = cache().take(bytes)) return cached;
  }
  void* block = system_allocate(bytes);
  if (block == nullptr) {
    cache().clear();
    block = system_allocate(bytes);
  }
  if (block == nullptr) fail_out_of_memory(nbytes);
  if (bytes < kSmallestCached) impl::note_heap_change(static_cast<ptrdiff_t>(bytes));
  return ::new (block) Header{bytes};
}

void free_block(void* context) {
  auto* block = static_cast<Header*>(context);
  const size_t bytes = block->block_bytes;
  if (bytes <= impl::kLargestPooledBlock) return impl::pool_free(block, bytes);
  if (is_cached_size(bytes)) return cache().put(block);
  std::free(block);
  if (bytes < kSmallestCached) impl::note_heap_change(-static_cast<ptrdiff_t>(bytes));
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
