#include <c10/util/ForkSafeMutex.h>
#include <pthread.h>

#include <utility>

namespace c10::impl {
namespace {

constinit std::mutex list_mutex;
constinit ForkSafeMutex* first = nullptr;

}  // namespace

ForkSafeMutex::ForkSafeMutex() : next_(nullptr) {
  [[maybe_unused]] static const int registered = pthread_atfork(lock_all, unlock_all, unlock_all);
  const std::lock_guard guard(list_mutex);
  next_ = std::exchange(first, this);
}

void ForkSafeMutex::lock_all() {
  list_mutex.lock();
  for (ForkSafeMutex* mutex = first; mutex != nullptr; mutex = mutex->next_) mutex->lock();
}

void ForkSafeMutex::unlock_all() {
  for (ForkSafeMutex* mutex = first; mutex != nullptr; mutex = mutex->next_) mutex->unlock();
  list_mutex.unlock();
}

}  // namespace c10::impl
