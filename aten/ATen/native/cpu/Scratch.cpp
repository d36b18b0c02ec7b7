#include <ATen/native/cpu/Scratch.h>

#include <bit>
#include <new>

namespace at::native::cpu {
namespace {

constexpr std::align_val_t kAlignment{64};

// These have no destructor, so a kernel that runs as the thread ends still finds them sound.
constinit thread_local char* buffer = nullptr;
constinit thread_local size_t capacity = 0;

void release() {
  ::operator delete(buffer, kAlignment);
  buffer = nullptr;
  capacity = 0;
}

struct ReleaseAtExit {
  ~ReleaseAtExit() { release(); }
};

}  // namespace

char* thread_scratch(size_t bytes) {
  if (bytes > capacity) {
    static thread_local const ReleaseAtExit owner;
    release();
    buffer = static_cast<char*>(::operator new(std::bit_ceil(bytes), kAlignment));
    capacity = std::bit_ceil(bytes);
  }
  return buffer;
}

}  // namespace at::native::cpu
