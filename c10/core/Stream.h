/// \file
/// A queue of work on a device.
///
/// Work on one stream runs in order; work on two may overlap. Like a Device, a Stream is only a
/// name, and its backend gives the name a meaning. The CPU has one stream, and finishes each
/// operator before the call returns.
///
/// In PyTorch: c10/core/Stream.h.
#pragma once

#include <c10/core/Device.h>

#include <cstdint>
#include <iosfwd>

namespace c10 {

/// Tells apart the streams of one device. The default stream is 0.
using StreamId = int64_t;

/// A device and one of its streams.
class Stream {
 public:
  /// Selects the constructor that takes an id.
  enum Unsafe : uint8_t { UNSAFE };
  /// Selects the constructor of the default stream.
  enum Default : uint8_t { DEFAULT };

  /// The stream `id`, which the device's backend must have given out.
  explicit Stream(Unsafe /*tag*/, Device device, StreamId id) : device_(device), id_(id) {}
  /// The default stream of `device`.
  explicit Stream(Default /*tag*/, Device device) : device_(device), id_(0) {}

  /// Its device.
  Device device() const { return device_; }
  /// The kind of its device.
  DeviceType device_type() const { return device_.type(); }
  /// The index of its device.
  DeviceIndex device_index() const { return device_.index(); }
  /// Which of the device's streams it is.
  StreamId id() const { return id_; }

  /// Whether all the work queued so far has finished.
  bool query() const;
  /// Blocks until it has. Throws the error of any kernel that has failed on the device.
  void synchronize() const;
  /// Makes later work on this stream wait for `event`. The caller does not wait.
  template <class EventType>
  void wait(const EventType& event) const {
    event.block(*this);
  }

  /// Whether both name one stream.
  bool operator==(const Stream&) const = default;

 private:
  Device device_;
  StreamId id_;
};

namespace impl {

/// The stream on which this thread's work for `device` goes.
Stream current_stream(Device device);
/// Makes later work on `waiter` wait for all that `other` has queued so far.
void wait_stream(const Stream& waiter, const Stream& other);
/// Blocks until every stream of `device` has finished what it has queued.
void synchronize_device(Device device);

}  // namespace impl

/// Prints its id and device.
std::ostream& operator<<(std::ostream& out, const Stream& stream);

}  // namespace c10
