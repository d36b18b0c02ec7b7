/// \file
/// What a device's caching allocator has been doing. See \ref book_allocator.
///
/// In PyTorch: c10/core/CachingDeviceAllocator.h and AllocatorStats.h.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

/// The counters that caching allocators keep.
namespace c10::CachingAllocator {

/// A quantity that goes up and down.
struct Stat {
  int64_t current = 0;    ///< What it is now.
  int64_t peak = 0;       ///< The most that it has been.
  int64_t allocated = 0;  ///< The sum of its rises.
  int64_t freed = 0;      ///< The sum of its falls.
};

/// The places in a StatArray.
enum class StatType : uint8_t {
  AGGREGATE,   ///< Both pools together.
  SMALL_POOL,  ///< Requests of up to 1 MiB.
  LARGE_POOL,  ///< The others.
  NUM_TYPES,   ///< How many places there are.
};

/// A Stat for each StatType.
using StatArray = std::array<Stat, static_cast<size_t>(StatType::NUM_TYPES)>;

}  // namespace c10::CachingAllocator

/// The statistics of device memory.
namespace c10::CachingDeviceAllocator {

using namespace CachingAllocator;

/// The statistics of one device.
struct DeviceStats {
  StatArray allocation;      ///< Blocks that tensors hold.
  StatArray segment;         ///< Pieces taken from the device.
  StatArray active;          ///< Blocks that tensors hold, or that `record_stream` holds back.
  StatArray inactive_split;  ///< Free blocks that cannot go back, being parts of a segment in use.

  StatArray allocated_bytes;       ///< The bytes of `allocation`.
  StatArray reserved_bytes;        ///< The bytes of `segment`.
  StatArray active_bytes;          ///< The bytes of `active`.
  StatArray inactive_split_bytes;  ///< The bytes of `inactive_split`.
  StatArray requested_bytes;       ///< What was asked for the active blocks, before rounding.

  int64_t num_alloc_retries = 0;  ///< How often the cache was emptied to make room.
  int64_t num_ooms = 0;           ///< How often even that was not enough.
  int64_t num_device_alloc = 0;   ///< How often the device gave a segment.
  int64_t num_device_free = 0;    ///< How often it took one back.
};

}  // namespace c10::CachingDeviceAllocator
