// The memory under a tensor, and the allocators that it comes from.
#pragma once

#include <Ref.h>
#include <tiny/Support.h>

namespace tiny {

enum class Device { CPU, CUDA };

// [storage]
struct Allocator {
  virtual ~Allocator() = default;
  virtual void* allocate(size_t bytes) = 0;  // Gives nullptr if there is no room.
  virtual void free(void* address) = 0;
};

// An array of floats, which goes back to its allocator when the last owner leaves.
struct Storage : Counted {
  Storage(int64_t size, Device device);
  ~Storage() override;

  int64_t size;  // In elements.
  Device device;
  float* data = nullptr;
  Allocator* allocator = nullptr;  // The one that `data` came from.
  int64_t version = 0;             // How many times it has been overwritten in place.
};
// [storage]

struct HeapAllocator : Allocator {
  void* allocate(size_t bytes) override {
    void* address = std::malloc(std::max<size_t>(bytes, 1));
#ifndef NDEBUG
    if (address != nullptr) std::memset(address, 0xFF, bytes);  // What nobody wrote reads as NaN.
#endif
    return address;
  }
  void free(void* address) override { std::free(address); }
};

// The allocator that new storages on `device` use. Assign to it to choose another.
inline Allocator*& allocator_for(Device device) {
  static HeapAllocator heap;
  static Allocator* chosen[] = {&heap, &heap};  // The emulated GPU's memory is the host's.
  return chosen[static_cast<int>(device)];
}

}  // namespace tiny
