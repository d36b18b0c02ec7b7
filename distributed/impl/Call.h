/// \file
/// A collective in flight, as the watchdog sees it.
#pragma once

#include <distributed/impl/Deadline.h>

#include <atomic>
#include <functional>
#include <string>
#include <vector>

namespace c10d::impl {

struct Call {
  /// Starts the timeout, unless it has started. A collective's starts when its turn comes. That of
  /// a send or a receive starts when somebody waits, since a receive may be posted long before.
  void start_clock() {
    Time never = kNever;
    deadline.compare_exchange_strong(never, deadline_after(timeout));
  }

  std::string description;
  std::string signature;
  int64_t sequence = 0;  ///< Its number among the group's collectives. 0 for a send or a receive.
  int64_t peer = -1;     ///< Of a send or a receive.
  Duration timeout{};

  /// The keys under which this call and its partners are compared, should they stall.
  std::function<std::vector<std::string>()> meeting_keys;
  bool only_reads = false;  ///< A receive does not know that a sender's message is meant for it.

  std::atomic<Time> started = kNever;
  std::atomic<Time> deadline = kNever;
  std::atomic<bool> has_ended = false;
};

}  // namespace c10d::impl
