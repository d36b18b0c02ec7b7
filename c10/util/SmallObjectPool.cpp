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
        std::free(block);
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
  std::free(block);
  note_heap_change(-static_cast<ptrdiff_t>(block_size(bytes)));
}

C10_NOINLINE void* allocate_fresh(size_t bytes) {
  if (free_lists == nullptr && !thread_is_ending) {
    thread_local const ThreadLists owner;
  }
  void* block = nullptr;
  const size_t rounded = block_size(bytes);
  if (posix_memalign(&block, kStep, rounded) != 0) throw std::bad_alloc();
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
