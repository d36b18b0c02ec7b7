/// \file
/// The threads of a process group.
///
/// A lane runs its tasks in order. Collectives share one, which is what keeps them in the same
/// order on every rank. Sends and receives have one for each peer and tag, so that one which waits
/// holds up no other. A lane has a thread only while it has work, and threads sleep when idle.
#pragma once

#include <distributed/impl/Deadline.h>

#include <array>
#include <deque>
#include <functional>
#include <map>
#include <memory>

namespace c10d::impl {

/// Any thread may call any member. Its threads keep it alive.
class Lanes : public std::enable_shared_from_this<Lanes> {
 public:
  using Key = std::array<int64_t, 3>;
  /// What a task returns is run after the lane has moved on, and so may wait for its later tasks.
  using Task = std::function<std::function<void()>()>;

  explicit Lanes(std::string thread_name) : thread_name_(std::move(thread_name)) {}

  void submit(const Key& lane, Task task);
  /// Waits until no lane that `matters` has work, or returns false at the deadline.
  bool drain(const std::function<bool(const Key&)>& matters, Time deadline);
  /// Has the threads end once there is no work, and waits a little for that.
  void close();

 private:
  void find_thread_for(const Key& lane);
  void serve();
  void run_lane(const Key& lane, std::unique_lock<std::mutex>& lock);

  const std::string thread_name_;
  std::mutex mutex_;
  std::condition_variable work_arrived_;
  std::condition_variable work_ended_;
  std::map<Key, std::deque<Task>> busy_;
  std::deque<Key> unserved_;
  size_t threads_ = 0;
  size_t idle_threads_ = 0;
  bool is_closed_ = false;
};

}  // namespace c10d::impl
