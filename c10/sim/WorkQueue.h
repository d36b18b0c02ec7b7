/// \file
/// A stream of the simulated device: a queue, and a thread that empties it in order.
///
/// Work is numbered as it is queued, so "everything so far" is one number, and an event is a queue
/// and such a number. See \ref book_streams.
#pragma once

#include <c10/core/Stream.h>

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>

namespace c10::impl::sim {

/// Any thread may call any member. It is never destroyed, and its thread never ends.
class WorkQueue {
 public:
  /// The place of some work in the queue, from 1.
  using Ticket = uint64_t;

  // [work]
  struct Work {
    std::function<void()> run;
    /// Kernels are dropped after one has failed, since their inputs were never computed. Marks and
    /// waits are not, since someone may be waiting for them.
    bool is_kernel;
  };
  // [work]

  explicit WorkQueue(Stream stream) : stream_(stream) {}

  /// Returns at once, unless the queue is full.
  Ticket push(Work work);
  /// The ticket of the latest work.
  Ticket last();
  bool has_finished(Ticket ticket);
  void wait_for(Ticket ticket);

  /// The error of the kernel that failed, if one has. Kernels that are queued from now on run.
  std::exception_ptr take_error();

 private:
  void start_thread();
  void serve();

  const Stream stream_;
  std::mutex mutex_;
  std::condition_variable work_arrived_;
  std::condition_variable work_finished_;
  std::deque<Work> waiting_;
  bool is_served_ = false;
  Ticket queued_ = 0;
  Ticket finished_ = 0;
  Ticket dropped_up_to_ = 0;
  std::exception_ptr error_;
};

}  // namespace c10::impl::sim
