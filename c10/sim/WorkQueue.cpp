#include <c10/sim/WorkQueue.h>
#include <c10/trace/Recorder.h>

#include <thread>
#include <utility>

namespace c10::impl::sim {
namespace {

// A GPU's queue is bounded too. A host that gets this far ahead is made to wait.
constexpr size_t kDepth = 4096;

}  // namespace

// The name is made here, where a lack of memory can still be thrown to somebody.
void WorkQueue::start_thread() {
  const char* name = trace::intern(str(stream_.device(), " stream ", stream_.id()));
  std::thread([this, name] {
    trace::name_thread(name);
    serve();
  }).detach();
  is_served_ = true;
}

// [queue]
WorkQueue::Ticket WorkQueue::push(Work work) {
  std::unique_lock lock(mutex_);
  if (!is_served_) start_thread();
  work_finished_.wait(lock, [&] { return waiting_.size() < kDepth; });
  waiting_.push_back(std::move(work));
  work_arrived_.notify_one();
  return ++queued_;
}

void WorkQueue::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    work_arrived_.wait(lock, [&] { return !waiting_.empty(); });
    const Work work = std::move(waiting_.front());
    waiting_.pop_front();
    const bool is_dropped = work.is_kernel && (error_ || finished_ < dropped_up_to_);

    lock.unlock();
    std::exception_ptr failure;
    try {
      if (!is_dropped) work.run();
    } catch (...) {
      failure = std::current_exception();  // The caller has long since returned.
    }
    lock.lock();

    if (failure) error_ = std::move(failure);
    ++finished_;
    work_finished_.notify_all();
  }
}
// [queue]

WorkQueue::Ticket WorkQueue::last() {
  const std::lock_guard lock(mutex_);
  return queued_;
}

bool WorkQueue::has_finished(Ticket ticket) {
  const std::lock_guard lock(mutex_);
  return finished_ >= ticket;
}

void WorkQueue::wait_for(Ticket ticket) {
  std::unique_lock lock(mutex_);
  work_finished_.wait(lock, [&] { return finished_ >= ticket; });
}

std::exception_ptr WorkQueue::take_error() {
  const std::lock_guard lock(mutex_);
  if (error_) dropped_up_to_ = queued_;
  return std::exchange(error_, nullptr);
}

}  // namespace c10::impl::sim
