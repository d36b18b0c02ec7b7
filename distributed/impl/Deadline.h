/// \file
/// Waiting with a limit, in a way that Ctrl-C can stop.
#pragma once

#include <c10/util/Interrupt.h>
#include <distributed/Types.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>

namespace c10d::impl {

using Clock = std::chrono::steady_clock;
using Time = Clock::time_point;
using Duration = std::chrono::milliseconds;

inline constexpr Time kNever = Time::max();

/// When `timeout` runs out. kNoTimeout never does, nor does one too long for the clock.
inline Time deadline_after(Duration timeout) {
  const bool is_endless = timeout == kNoTimeout || timeout > std::chrono::years(100);
  return is_endless ? kNever : Clock::now() + timeout;
}

/// The time that is left, as a timeout. It is never zero, which would mean no limit.
inline Duration left_until(Time deadline) {
  return std::max(Duration(1), std::chrono::ceil<Duration>(deadline - Clock::now()));
}

/// How long to sleep before looking for an interrupt.
inline Duration nap_until(Time deadline) { return std::min(Duration(100), left_until(deadline)); }

/// Blocks until `is_ready()`, or returns false at the deadline.
template <class Predicate>
bool await(std::condition_variable& changed, std::unique_lock<std::mutex>& lock, Time deadline,
           const Predicate& is_ready) {
  while (!changed.wait_for(lock, nap_until(deadline), is_ready)) {
    if (Clock::now() >= deadline) return false;
    lock.unlock();
    c10::impl::check_for_interrupt();
    lock.lock();
  }
  return true;
}

}  // namespace c10d::impl
