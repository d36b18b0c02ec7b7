#include <c10/macros/Macros.h>
#include <c10/util/HeapTrim.h>
#include <c10/util/SmallObjectPool.h>

#include <cstdint>
#include <cstdlib>
#include <new>

namespace c10::impl {
namespace {

constexpr size_t kStep = 64;
constexpr size_t kSizeClasses = kLargestPooledBlock / kStep;

#ifdef C10_SANITIZED
constexpr uint32_t kBlocksPerClass = 0;  // A recycled block would hide a use after free.
#else
constexpr uint32_t kBlocksPerClass = 512;
#endif

// The C library's own aligned allocation cuts slivers off its blocks, and merging those again came
// to dominate a graph too large for the pools. So a plain block is aligned here, and the byte
// before the aligned address says how far in that is. A sanitizer should see the exact bounds
// instead.
void* system_allocate(size_t bytes) {
  if (kBlocksPerClass == 0) {
    void* exact = nullptr;
    return posix_memalign(&exact, kStep, bytes) == 0 ? exact : throw std::bad_alloc();
  }
  if (bytes > PTRDIFF_MAX) throw std::bad_alloc();
  auto* plain = static_cast<unsigned char*>(::operator new(bytes + kStep));
  const size_t skipped = kStep - reinterpret_cast<uintptr_t>(plain) % kStep;
  plain[skipped - 1] = skipped;
  return plain + skipped;
}

void system_free(void* block) {
  if (kBlocksPerClass == 0) return std::free(block);
  auto* aligned = static_cast<unsigned char*>(block);
  ::operator delete(aligned - aligned[-1]);
}

struct FreeBlock {
  FreeBlock* next;
};

struct FreeList {
  FreeBlock* head = nullptr;
  uint32_t room = kBlocksPerClass;
};

// Null before the thread's first allocation, and again once the thread is ending.
C10_FAST_TLS FreeList* free_lists = nullptr;
C10_FAST_TLS bool thread_is_ending = false;

// Owns the lists of one thread, and empties them when it ends.
struct ThreadLists {
  ThreadLists() : lists(new FreeList[kSizeClasses]) { free_lists = lists; }
  ThreadLists(const ThreadLists&) = delete;
  ThreadLists& operator=(const ThreadLists&) = delete;
  ~ThreadLists() {
    free_lists = nullptr;
    thread_is_ending = true;
    for (size_t i = 0; i < kSizeClasses; ++i) {
      while (FreeBlock* block = lists[i].head) {
        lists[i].head = block->next;
        system_free(block);
        note_heap_change(-static_cast<ptrdiff_t>((i + 1) * kStep));
      }
    }
    delete[] lists;
  }

  FreeList* lists;
};

// A request for no bytes wraps round to a class that does not exist, and so is not pooled.
size_t size_class(size_t bytes) { return (bytes - 1) / kStep; }

size_t block_size(size_t bytes) {
  return kBlocksPerClass > 0 ? (size_class(bytes) + 1) * kStep : bytes;
}

C10_NOINLINE void give_back(void* block, size_t bytes) {
  system_free(block);
  note_heap_change(-static_cast<ptrdiff_t>(block_size(bytes)));
}

C10_NOINLINE void* allocate_fresh(size_t bytes) {
  if (free_lists == nullptr && !thread_is_ending) {
    thread_local const ThreadLists owner;
  }
  const size_t rounded = block_size(bytes);
  void* block = system_allocate(rounded);
  note_heap_change(static_cast<ptrdiff_t>(rounded));
  return block;
}

}  // namespace

void* pool_allocate(size_t bytes) {
  if (C10_LIKELY(size_class(bytes) < kSizeClasses && free_lists != nullptr)) {
    FreeList& list = free_lists[size_class(bytes)];
    if (FreeBlock* block = list.head) {
      list.head = block->next;
      ++list.room;
      return block;
    }
  }
  return allocate_fresh(bytes);
}

void pool_free(void* block, size_t bytes) noexcept {
  if (C10_LIKELY(size_class(bytes) < kSizeClasses && free_lists != nullptr)) {
    FreeList& list = free_lists[size_class(bytes)];
    if (list.room > 0) {
      list.head = ::new (block) FreeBlock{list.head};
      --list.room;
      return;
    }
  }
  give_back(block, bytes);
}

}  // namespace c10::impl
