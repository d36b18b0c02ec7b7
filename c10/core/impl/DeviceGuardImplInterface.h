/// \file
/// What a backend must offer so that devices, streams and events work without naming it.
///
/// DeviceGuard, StreamGuard, Stream and Event look up one of these by device type. That is how code
/// that is compiled without CUDA can still switch GPUs. An implementation has no state of its own
/// beyond the current device and streams, which are per thread.
///
/// In PyTorch: c10/core/impl/DeviceGuardImplInterface.h.
#pragma once

#include <c10/core/Stream.h>

namespace c10 {

/// Whether an event takes the time when it is reached.
enum class EventFlag : uint8_t {
  PYTORCH_DEFAULT,  ///< It does not, which is cheaper.
  BACKEND_DEFAULT,  ///< It does.
};

namespace impl {

class DeviceGuardImplInterface {
 public:
  virtual ~DeviceGuardImplInterface() = default;

  virtual DeviceIndex deviceCount() const noexcept = 0;
  virtual Device getDevice() const = 0;
  /// Makes `device` current, and returns the one that was.
  virtual Device exchangeDevice(Device device) const = 0;

  virtual Stream getStream(Device device) const = 0;
  /// Makes `stream` current on its device, and returns the one that was.
  virtual Stream exchangeStream(Stream stream) const = 0;
  virtual bool queryStream(const Stream& stream) const = 0;
  virtual void synchronizeStream(const Stream& stream) const = 0;

  /// Marks the end of what `stream` has queued. Creates the event if `*event` is null.
  virtual void record(void** event, const Stream& stream, EventFlag flag) const = 0;
  /// Makes later work on `stream` wait for the event.
  virtual void block(void* event, const Stream& stream) const = 0;
  virtual bool queryEvent(void* event) const = 0;
  virtual void synchronizeEvent(void* event) const = 0;
  /// The milliseconds between two timed events that have both been reached.
  virtual double elapsedTime(void* start, void* end) const = 0;
  virtual void destroyEvent(void* event) const noexcept = 0;
};

/// Makes `runtime`, which must never be destroyed, serve a kind of device.
void registerDeviceGuard(DeviceType type, const DeviceGuardImplInterface* runtime);

/// The runtime of a kind of device. Throws if that kind has no backend.
const DeviceGuardImplInterface* getDeviceGuardImpl(DeviceType type);

}  // namespace impl
}  // namespace c10
