/// \file
/// What a backend must offer so that the caching allocator and copies work without naming it.
///
/// These stand for the driver's calls: on CUDA, `cudaMalloc`, `cudaFree` and `cudaMemcpyAsync`. No
/// two devices, nor a device and the host, share an address. Any thread may call any member.
#pragma once

#include <c10/core/Stream.h>

#include <cstddef>

namespace c10::impl {

class DeviceMemory {
 public:
  virtual ~DeviceMemory() = default;

  /// How many bytes a device has in all.
  virtual size_t capacity(DeviceIndex device) const = 0;
  /// Null if the device has no room.
  virtual void* allocate(DeviceIndex device, size_t bytes) = 0;
  /// Waits for all queued work, which may still be using the bytes, and then frees them.
  virtual void release(DeviceIndex device, void* address, size_t bytes) = 0;
  /// Queues a copy on `stream`. Either side may be the host. `name` is for the trace.
  virtual void copy_async(void* to, const void* from, size_t bytes, const Stream& stream,
                          const char* name) = 0;
};

}  // namespace c10::impl
