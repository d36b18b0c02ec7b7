#include <distributed/gloo/impl/SpinBrake.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>

namespace c10d::impl {

using namespace std::chrono_literals;

SpinBrake::SpinBrake(const std::shared_ptr<gloo::transport::Device>& device)
    : device_(std::dynamic_pointer_cast<gloo::transport::tcp::Device>(device)),
      timer_(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC)) {
  TORCH_CHECK_VALUE(device_, "a Gloo group needs a TCP device");
  TORCH_CHECK_WITH(DistNetworkError, timer_, "cannot start a Gloo group: ", last_error());
  device_->registerDescriptor(timer_.get(), EPOLLIN, this);
}

// It returns once Gloo's thread has left handleEvents().
SpinBrake::~SpinBrake() { device_->unregisterDescriptor(timer_.get(), this); }

void SpinBrake::lock() {
  const std::lock_guard lock(mutex_);
  if (holders_++ == 0) set_timer(100us);
}

void SpinBrake::unlock() {
  std::unique_lock lock(mutex_);
  if (--holders_ > 0) return;
  set_timer(0us);  // That stops it, and makes it unreadable.
  lock.unlock();
  released_.notify_one();
}

void SpinBrake::set_timer(std::chrono::nanoseconds delay) {
  const itimerspec once{{}, {0, delay.count()}};
  timerfd_settime(timer_.get(), 0, &once, nullptr);
}

void SpinBrake::handleEvents(int /*events*/) {
  // The wait has a limit, because a sender that closes a connection waits for this thread.
  std::unique_lock lock(mutex_);
  released_.wait_for(lock, 5ms, [&] { return holders_ == 0; });
}

}  // namespace c10d::impl
