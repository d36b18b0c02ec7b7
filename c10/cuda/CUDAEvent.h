/// \file
/// An Event that is known to be a GPU's, and so converts to a `cudaEvent_t`.
///
/// In PyTorch: c10/cuda/CUDAEvent.h.
#pragma once

#include <c10/core/Event.h>
#include <c10/cuda/CUDAStream.h>

#include <optional>

namespace c10::cuda {

/// A mark in a stream. The driver's event is made when it is first recorded.
class CUDAEvent {
 public:
  /// With `cudaEventDefault` it takes the time. `cudaEventInterprocess` is refused.
  CUDAEvent(unsigned int flags = cudaEventDisableTiming);

  /// The driver's handle; null until it is recorded.
  cudaEvent_t event() const { return isCreated() ? handle_ : nullptr; }
  /// The same.
  operator cudaEvent_t() const { return event(); }
  /// Whether it has been recorded.
  bool isCreated() const { return event_.was_marked_for_recording(); }
  /// The device on which it was recorded, or -1.
  DeviceIndex device_index() const { return event_.device_index(); }
  /// The same, if there is one.
  std::optional<Device> device() const {
    return isCreated() ? std::optional(Device(kCUDA, device_index())) : std::nullopt;
  }

  /// Moves the mark to the end of what `stream` has queued so far.
  void record(const CUDAStream& stream = getCurrentCUDAStream());
  /// Records, unless it has been recorded.
  void recordOnce(const CUDAStream& stream) {
    if (!isCreated()) record(stream);
  }
  /// Makes later work on `stream` wait for the mark. Does nothing if there is none.
  void block(const CUDAStream& stream) const { event_.block(stream.unwrap()); }
  /// Whether the work before the mark has finished.
  bool query() const { return event_.query(); }
  /// Blocks until it has.
  void synchronize() const { event_.synchronize(); }
  /// The milliseconds from this event to `other`. Both must be timed, and have been reached.
  float elapsed_time(const CUDAEvent& other) const {
    return static_cast<float>(event_.elapsedTime(other.event_));
  }

 private:
  Event event_;
  cudaEvent_t handle_ = nullptr;
};

}  // namespace c10::cuda
