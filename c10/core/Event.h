/// \file
/// A mark in a stream that the host, or another stream, can wait for.
///
///     done.record(producer);
///     consumer.wait(done);
///
/// One thread at a time may use an event. In PyTorch: c10/core/Event.h.
#pragma once

#include <c10/core/impl/DeviceGuardImplInterface.h>

#include <utility>

namespace c10 {

/// Owns a backend's event, which is made when it is first recorded.
class Event {
 public:
  /// An event for streams on devices of the kind `type`.
  explicit Event(DeviceType type, EventFlag flag = EventFlag::PYTORCH_DEFAULT);
  /// Takes over from `other`.
  Event(Event&& other) noexcept;
  /// Exchanges with `other`.
  Event& operator=(Event&& other) noexcept;
  ~Event();

  /// The kind of device that it is for.
  DeviceType device_type() const { return device_.type(); }
  /// The device on which it was recorded, or -1.
  DeviceIndex device_index() const { return device_.index(); }
  /// Whether it takes the time.
  EventFlag flag() const { return flag_; }
  /// Whether record() has been called.
  bool was_marked_for_recording() const { return handle_ != nullptr; }

  /// Moves the mark to the end of what `stream` has queued so far.
  void record(const Stream& stream);
  /// Records, unless it has been recorded.
  void recordOnce(const Stream& stream);
  /// Makes later work on `stream` wait for the mark. Does nothing if there is none.
  void block(const Stream& stream) const;
  /// Whether the work before the mark has finished.
  bool query() const;
  /// Blocks until it has.
  void synchronize() const;
  /// The milliseconds from this event to `end`. Both must be timed, and have been reached.
  double elapsedTime(const Event& end) const;

 private:
  void check_is_for(const Stream& stream) const;

  const impl::DeviceGuardImplInterface* runtime_;
  Device device_;
  EventFlag flag_;
  void* handle_ = nullptr;
};

}  // namespace c10
