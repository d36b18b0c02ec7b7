#include <c10/core/CPUAllocator.h>
#include <c10/device/CUDAHooks.h>
#include <c10/device/Fork.h>
#include <c10/device/PinnedAllocator.h>
#include <c10/device/StreamUses.h>
#include <pthread.h>

#include <algorithm>
#include <bit>
#include <mutex>

namespace c10::impl {
namespace {

// Beyond this, free blocks go back to the system.
constexpr size_t kMostCachedBytes = size_t{256} << 20;

struct HostBlock {
  DataPtr memory;
  size_t bytes;
  StreamUses copies{};
};

// The lock is held while streams are asked, so it cannot be a ForkSafeMutex. A child that finds
// itself with another process's cache starts a new one.
struct Cache {
  std::mutex mutex;
  std::multimap<size_t, std::unique_ptr<HostBlock>> freed;  // By size, and then oldest first.
  size_t bytes = 0;

  void shrink_to(size_t limit, bool waits) {
    std::erase_if(freed, [&](const auto& entry) {
      HostBlock& block = *entry.second;
      if (bytes <= limit || !(waits || block.copies.are_over())) return false;
      block.copies.finish();
      bytes -= block.bytes;
      return true;
    });
  }
};

Cache& cache() {
  static Cache* instance = [] {
    pthread_atfork(nullptr, nullptr, [] { instance = new Cache; });
    return new Cache;
  }();
  return *instance;
}

void free_block(void* context) {
  std::unique_ptr<HostBlock> block(static_cast<HostBlock*>(context));
  if (is_in_bad_fork()) return;
  races::forget(Region(block->memory.get(), block->bytes));
  const std::lock_guard lock(cache().mutex);
  try {
    block->copies.mark();
    const size_t bytes = block->bytes;
    cache().freed.emplace(bytes, std::move(block));
    cache().bytes += bytes;
    if (cache().bytes > kMostCachedBytes) cache().shrink_to(kMostCachedBytes, /*waits=*/false);
  } catch (const std::bad_alloc&) {  // With no room to cache it, the host waits for the copies.
    if (block) block->copies.drain();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    // A destructor cannot throw. The device has failed for good, and the next call on it says so.
  }
}

// Only a GPU needs the pages locked, and only its driver can lock them.
DataPtr allocate_pages(size_t bytes) {
  if (!is_in_bad_fork() && gpu_count() > 0) return cuda_hooks().allocate_locked(bytes);
  return GetDefaultCPUAllocator()->allocate(bytes);
}

std::unique_ptr<HostBlock> take_cached(size_t bytes) {
  const std::lock_guard lock(cache().mutex);
  const auto [first, last] = cache().freed.equal_range(bytes);
  const auto found =
      std::find_if(first, last, [](const auto& entry) { return entry.second->copies.are_over(); });
  if (found == last) return nullptr;
  cache().bytes -= bytes;
  found->second->copies.finish();
  return std::move(cache().freed.extract(found).mapped());
}

class PinnedAllocator final : public Allocator {
 public:
  DataPtr allocate(size_t nbytes) override {
    if (nbytes == 0) return {};
    // A block that is too large to be cached need not be rounded.
    const size_t bytes = nbytes > kMostCachedBytes ? nbytes : std::bit_ceil(nbytes);
    std::unique_ptr<HostBlock> block = take_cached(bytes);
    if (!block) block = std::make_unique<HostBlock>(HostBlock{allocate_pages(bytes), bytes});
    void* address = block->memory.get();
    return {address, block.release(), free_block, Device(kCPU)};
  }

  void copy_data(void* destination, const void* source, size_t count) const override {
    default_copy_data(destination, source, count);
  }
};

}  // namespace

Allocator& pinned_allocator() {
  static auto* const instance = new PinnedAllocator;
  return *instance;
}

bool is_pinned(const DataPtr& data) { return data.get_deleter() == free_block; }

void record_pinned_use(const DataPtr& data, const Stream& stream) {
  const std::lock_guard lock(cache().mutex);
  static_cast<HostBlock*>(data.get_context())->copies.add(stream);
}

void empty_pinned_cache() {
  const std::lock_guard lock(cache().mutex);
  cache().shrink_to(0, /*waits=*/true);
}

}  // namespace c10::impl
