#include <c10/trace/Recorder.h>
#include <distributed/impl/Lanes.h>

#include <thread>

namespace c10d::impl {
namespace {

using namespace std::chrono_literals;

constinit thread_local const Lanes* served_here = nullptr;

}  // namespace

void Lanes::submit(const Key& lane, Task task) {
  std::unique_lock lock(mutex_);
  if (!busy_.contains(lane)) find_thread_for(lane);
  busy_[lane].push_back(std::move(task));
  lock.unlock();
  work_arrived_.notify_one();
}

void Lanes::find_thread_for(const Key& lane) {
  if (idle_threads_ <= unserved_.size()) {
    std::thread([self = shared_from_this()] { self->serve(); }).detach();
    ++threads_;
    ++idle_threads_;
  }
  unserved_.push_back(lane);
}

void Lanes::serve() {
  served_here = this;
  c10::impl::trace::name_thread(thread_name_);
  std::unique_lock lock(mutex_);
  while (true) {
    work_arrived_.wait(lock, [&] { return is_closed_ || !unserved_.empty(); });
    --idle_threads_;
    if (unserved_.empty()) break;
    const Key lane = unserved_.front();
    unserved_.pop_front();
    run_lane(lane, lock);
    // A burst of sends leaves only a few threads behind.
    if (idle_threads_ >= unserved_.size() + 4) break;
    ++idle_threads_;
  }
  --threads_;
  work_ended_.notify_all();
}

void Lanes::run_lane(const Key& lane, std::unique_lock<std::mutex>& lock) {
  std::deque<Task>& tasks = busy_[lane];
  std::function<void()> sequel;
  while (!tasks.empty() && !sequel) {
    Task task = std::move(tasks.front());
    tasks.pop_front();
    lock.unlock();
    sequel = std::exchange(task, nullptr)();
    lock.lock();
  }
  if (tasks.empty()) {
    busy_.erase(lane);
    work_ended_.notify_all();
  } else {
    find_thread_for(lane);
    work_arrived_.notify_one();
  }
  if (!sequel) return;
  lock.unlock();
  std::exchange(sequel, nullptr)();
  lock.lock();
}

bool Lanes::drain(const std::function<bool(const Key&)>& matters, Time deadline) {
  std::unique_lock lock(mutex_);
  return await(work_ended_, lock, deadline, [&] {
    return std::ranges::none_of(busy_, [&](const auto& lane) { return matters(lane.first); });
  });
}

void Lanes::close() {
  std::unique_lock lock(mutex_);
  is_closed_ = true;
  work_arrived_.notify_all();
  work_ended_.wait_for(lock, 5s, [&] { return threads_ == (served_here == this ? 1 : 0); });
}

}  // namespace c10d::impl
