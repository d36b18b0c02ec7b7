/// \file
/// The simulated hardware: two devices, each with its queues. It starts when it is first used.
#pragma once

#include <c10/sim/WorkQueue.h>

#include <chrono>
#include <string>

namespace c10::impl::sim {

inline constexpr DeviceIndex kDeviceCount = 2;
/// A device has this many streams beside its default one, which is 0.
inline constexpr StreamId kPoolSize = 32;

/// Throws unless such a device exists.
void check_exists(Device device);
/// The queue of a stream. Throws if there is no such stream, or if this is a forked child.
WorkQueue& queue_of(const Stream& stream);

/// Queues a kernel or a copy, once the race checker has allowed it.
void enqueue(const Stream& stream, std::string name, std::function<void()> kernel);
/// Queues a kernel that does nothing for a while.
void enqueue_sleep(const Stream& stream, std::chrono::nanoseconds time);
/// Blocks until every queue of a device has finished what it holds now.
void wait_for_device(DeviceIndex device);

}  // namespace c10::impl::sim
