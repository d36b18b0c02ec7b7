/// \file
/// The guards for devices and streams, where these are known to be a GPU's.
///
/// In PyTorch: c10/cuda/CUDAGuard.h.
#pragma once

#include <c10/core/StreamGuard.h>
#include <c10/cuda/CUDAStream.h>
#include <c10/util/ArrayRef.h>

#include <vector>

namespace c10::cuda {

/// Makes a GPU current until it is destroyed.
class CUDAGuard : public DeviceGuard {
 public:
  /// Makes the GPU with this index current.
  explicit CUDAGuard(DeviceIndex device_index) : DeviceGuard(Device(kCUDA, device_index)) {}
  /// Throws unless `device` is a GPU.
  explicit CUDAGuard(Device device) : CUDAGuard(DeviceIndex{-1}) { reset_device(device); }

  /// The same as reset_device().
  void set_device(Device device) { reset_device(device); }
};

/// A CUDAGuard that does nothing until it is given a device.
class OptionalCUDAGuard {
 public:
  /// Makes `device` current, if there is one.
  explicit OptionalCUDAGuard(std::optional<Device> device = std::nullopt) {
    if (device) reset_device(*device);
  }
  /// The same with an index.
  explicit OptionalCUDAGuard(std::optional<DeviceIndex> index) {
    if (index) set_index(*index);
  }

  /// Makes `device` current.
  void reset_device(Device device) {
    if (guard_) return guard_->reset_device(device);
    guard_.emplace(device);
  }
  /// The same.
  void set_device(Device device) { reset_device(device); }
  /// The same with an index.
  void set_index(DeviceIndex index) { reset_device(Device(kCUDA, index)); }
  /// Switches back now.
  void reset() { guard_.reset(); }

  /// The device that it will restore, if any.
  std::optional<Device> original_device() const {
    return guard_ ? std::optional(guard_->original_device()) : std::nullopt;
  }
  /// The device that it has made current, if any.
  std::optional<Device> current_device() const {
    return guard_ ? std::optional(guard_->current_device()) : std::nullopt;
  }

 private:
  std::optional<CUDAGuard> guard_;
};

/// Makes a stream and its GPU current until it is destroyed.
class CUDAStreamGuard : public StreamGuard {
 public:
  /// Throws unless `stream` is on a GPU.
  explicit CUDAStreamGuard(Stream stream) : StreamGuard(CUDAStream(stream).unwrap()) {}

  /// The stream that was current when the guard was made.
  CUDAStream original_stream() const { return CUDAStream(StreamGuard::original_stream()); }
  /// The current stream.
  CUDAStream current_stream() const { return CUDAStream(StreamGuard::current_stream()); }
};

/// A CUDAStreamGuard that does nothing until it is given a stream.
class OptionalCUDAStreamGuard {
 public:
  /// Makes `stream` current, if there is one.
  explicit OptionalCUDAStreamGuard(std::optional<Stream> stream = std::nullopt) {
    if (stream) reset_stream(*stream);
  }

  /// Makes `stream` current.
  void reset_stream(Stream stream) {
    if (guard_) return guard_->reset_stream(stream);
    guard_.emplace(stream);
  }
  /// Switches back now.
  void reset() { guard_.reset(); }

 private:
  std::optional<CUDAStreamGuard> guard_;
};

/// Makes each of several streams current on its device. The current device stays as it is.
class CUDAMultiStreamGuard {
 public:
  /// Of two streams on one device, the later counts.
  explicit CUDAMultiStreamGuard(ArrayRef<CUDAStream> streams);
  CUDAMultiStreamGuard(const CUDAMultiStreamGuard&) = delete;
  CUDAMultiStreamGuard& operator=(const CUDAMultiStreamGuard&) = delete;
  ~CUDAMultiStreamGuard();

 private:
  std::vector<CUDAStream> displaced_;
};

}  // namespace c10::cuda
