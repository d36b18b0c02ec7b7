#include <malloc.h>
#include <tests/faults/Heap.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <new>

// Null unless a sanitizer has taken the place of malloc.
extern "C" [[gnu::weak]] size_t __sanitizer_get_current_allocated_bytes();

namespace {

constinit std::atomic<bool> is_armed = false;
constinit std::atomic<int64_t> position = 0;  // Negative until the first failure.
constinit std::atomic<int64_t> failures = 0;
constinit std::atomic<int64_t> objects = 0;

void* allocate(size_t bytes, size_t alignment) {
  if (is_armed) {
    const int64_t place = position++;
    if (place >= 0 && place < failures) return nullptr;
  }
  return memalign(alignment, bytes > 0 ? bytes : 1);
}

void* new_or_null(size_t bytes, std::align_val_t alignment) {
  void* block = allocate(bytes, static_cast<size_t>(alignment));
  objects += block != nullptr;
  return block;
}

void* new_or_throw(size_t bytes, std::align_val_t alignment) {
  void* block = new_or_null(bytes, alignment);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void release(void* block) {
  objects -= block != nullptr;
  std::free(block);
}

using Align = std::align_val_t;
using NoThrow = const std::nothrow_t&;
constexpr Align kUsual{alignof(std::max_align_t)};

}  // namespace

extern "C" int posix_memalign(void** block, size_t alignment, size_t bytes) noexcept {
  *block = allocate(bytes, alignment);
  return *block != nullptr ? 0 : ENOMEM;
}

// A sanitizer has its own version of each form, so none can be left to call another.
void* operator new(size_t bytes) { return new_or_throw(bytes, kUsual); }
void* operator new[](size_t bytes) { return new_or_throw(bytes, kUsual); }
void* operator new(size_t bytes, Align to) { return new_or_throw(bytes, to); }
void* operator new[](size_t bytes, Align to) { return new_or_throw(bytes, to); }
void* operator new(size_t bytes, NoThrow) noexcept { return new_or_null(bytes, kUsual); }
void* operator new[](size_t bytes, NoThrow) noexcept { return new_or_null(bytes, kUsual); }
void* operator new(size_t bytes, Align to, NoThrow) noexcept { return new_or_null(bytes, to); }
void* operator new[](size_t bytes, Align to, NoThrow) noexcept { return new_or_null(bytes, to); }
void operator delete(void* block) noexcept { release(block); }
void operator delete[](void* block) noexcept { release(block); }
void operator delete(void* block, size_t) noexcept { release(block); }
void operator delete[](void* block, size_t) noexcept { release(block); }
void operator delete(void* block, Align) noexcept { release(block); }
void operator delete[](void* block, Align) noexcept { release(block); }
void operator delete(void* block, size_t, Align) noexcept { release(block); }
void operator delete[](void* block, size_t, Align) noexcept { release(block); }

namespace torch::test {

FailingAllocations::FailingAllocations(int64_t first, int64_t how_many) {
  position = -first;
  failures = how_many;
  is_armed = true;
}

FailingAllocations::~FailingAllocations() { is_armed = false; }

bool FailingAllocations::has_failed() const { return position > 0; }

int64_t heap_bytes() {
  if (__sanitizer_get_current_allocated_bytes != nullptr)
    return static_cast<int64_t>(__sanitizer_get_current_allocated_bytes());
  const struct mallinfo2 info = mallinfo2();
  return static_cast<int64_t>(info.uordblks + info.hblkhd);
}

int64_t live_objects() { return objects; }

}  // namespace torch::test
