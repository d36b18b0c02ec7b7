/// \file
/// Makes a device this thread's current one until the end of a scope.
///
/// In PyTorch: c10/core/DeviceGuard.h.
#pragma once

#include <c10/core/impl/DeviceGuardImplInterface.h>

#include <optional>

namespace c10 {

/// Switches device, and switches back when it is destroyed.
class DeviceGuard {
 public:
  /// Makes `device` current. One without an index leaves the current device as it is.
  explicit DeviceGuard(Device device)
      : runtime_(impl::getDeviceGuardImpl(device.type())), original_(runtime_->getDevice()) {
    reset_device(device);
  }
  DeviceGuard(const DeviceGuard&) = delete;
  DeviceGuard& operator=(const DeviceGuard&) = delete;
  ~DeviceGuard() { runtime_->exchangeDevice(original_); }

  /// Makes another device of the same kind current.
  void reset_device(Device device) {
    TORCH_CHECK(device.type() == original_.type(), "a guard for ", original_.type(),
                " devices cannot switch to ", device);
    if (device.has_index()) runtime_->exchangeDevice(device);
  }
  /// Makes another device of the same kind current.
  void set_index(DeviceIndex index) { reset_device(Device(original_.type(), index)); }
  /// The device that it will restore.
  Device original_device() const { return original_; }
  /// The current device.
  Device current_device() const { return runtime_->getDevice(); }

 private:
  const impl::DeviceGuardImplInterface* runtime_;
  Device original_;
};

/// A DeviceGuard that does nothing when it is given no device.
class OptionalDeviceGuard {
 public:
  /// Makes `device` current, if there is one.
  explicit OptionalDeviceGuard(std::optional<Device> device = std::nullopt) {
    if (device) guard_.emplace(*device);
  }
  /// Makes `device` current.
  void reset_device(Device device) {
    if (guard_) {
      guard_->reset_device(device);
    } else {
      guard_.emplace(device);
    }
  }

 private:
  std::optional<DeviceGuard> guard_;
};

}  // namespace c10
