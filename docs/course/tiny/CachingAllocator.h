// An allocator that keeps what is freed, since asking a device for memory is slow.
#pragma once

#include <tiny/Storage.h>

namespace tiny {

class CachingAllocator : public Allocator {
 public:
  static constexpr size_t kGranule = 512;

  // It asks `device` for at least `segment_bytes` at a time.
  CachingAllocator(Allocator& device, size_t segment_bytes)
      : device_(device), segment_bytes_(segment_bytes) {}
  ~CachingAllocator() override {
    for (const auto& [address, block] : blocks_) {
      if (address == block.segment) device_.free(address);
    }
  }

  // These are yours, in CachingAllocator.cpp.
  void* allocate(size_t bytes) override;
  void free(void* address) override;
  void empty_cache();

  // The bytes that it has handed out, and those that it has taken from the device.
  size_t allocated() const { return total(false); }
  size_t reserved() const { return total(false) + total(true); }

 private:
  size_t total(bool is_free) const {
    size_t bytes = 0;
    for (const auto& [address, block] : blocks_)
      bytes += block.is_free == is_free ? block.bytes : 0;
    return bytes;
  }

  // [blocks]
  struct Block {
    size_t bytes;
    char* segment;  // The start of the piece of device memory that it is part of.
    bool is_free;
  };

  std::map<char*, Block> blocks_;  // By address, so neighbours in memory are neighbours here.
  Allocator& device_;
  size_t segment_bytes_;
  // [blocks]
};

}  // namespace tiny
