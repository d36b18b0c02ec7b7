/// \file
/// Makes a stream, and its device, this thread's current ones until the end of a scope.
///
/// In PyTorch: c10/core/StreamGuard.h.
#pragma once

#include <c10/core/DeviceGuard.h>

namespace c10 {

/// Switches stream and device, and switches both back when it is destroyed.
class StreamGuard {
 public:
  /// Makes `stream` current.
  explicit StreamGuard(Stream stream)
      : runtime_(impl::getDeviceGuardImpl(stream.device_type())),
        original_(runtime_->getStream(runtime_->getDevice())),
        device_guard_(stream.device()),
        displaced_(runtime_->exchangeStream(stream)) {}
  StreamGuard(const StreamGuard&) = delete;
  StreamGuard& operator=(const StreamGuard&) = delete;
  ~StreamGuard() { runtime_->exchangeStream(displaced_); }

  /// Makes another stream, on a device of the same kind, current.
  void reset_stream(Stream stream) {
    device_guard_.reset_device(stream.device());
    runtime_->exchangeStream(displaced_);
    displaced_ = runtime_->exchangeStream(stream);
  }
  /// The stream that was current when the guard was made.
  Stream original_stream() const { return original_; }
  /// The current stream.
  Stream current_stream() const { return runtime_->getStream(current_device()); }
  /// The device that it will restore.
  Device original_device() const { return device_guard_.original_device(); }
  /// The current device.
  Device current_device() const { return device_guard_.current_device(); }

 private:
  const impl::DeviceGuardImplInterface* runtime_;
  Stream original_;
  DeviceGuard device_guard_;
  Stream displaced_;  // Each device has a current stream; this was the new device's.
};

}  // namespace c10
