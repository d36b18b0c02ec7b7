/// \file
/// Puts Gloo's thread to sleep where it would spin.
///
/// That thread only tries for a connection's lock, and tries again at once. A thread that sends
/// holds the lock across the system call. Where ranks share cores, the call wakes a peer that takes
/// the sender's core, and the spinning then lasts a whole time slice. So a sender sets a timer that
/// Gloo's thread polls with its sockets. If the timer goes off, that thread waits for the sender.
#pragma once

#include <distributed/stores/impl/Socket.h>
#include <gloo/transport/tcp/device.h>

namespace c10d::impl {

/// Hold it, with a `std::lock_guard`, while starting a send or a receive. Many threads may at once.
class SpinBrake final : private gloo::transport::tcp::Handler {
 public:
  explicit SpinBrake(const std::shared_ptr<gloo::transport::Device>& device);
  ~SpinBrake() override;

  void lock();
  void unlock();

 private:
  void handleEvents(int events) override;
  void set_timer(std::chrono::nanoseconds delay);

  const std::shared_ptr<gloo::transport::tcp::Device> device_;
  const Descriptor timer_;
  std::mutex mutex_;
  std::condition_variable released_;
  int holders_ = 0;
};

}  // namespace c10d::impl
