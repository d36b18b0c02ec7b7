/// \file
/// A Stream that is known to be a GPU's, and so converts to a `cudaStream_t`.
///
///     my_kernel<<<blocks, threads, 0, c10::cuda::getCurrentCUDAStream()>>>(x.data_ptr<float>());
///
/// In PyTorch: c10/cuda/CUDAStream.h.
#pragma once

#include <c10/core/Stream.h>
#include <c10/cuda/CUDAFunctions.h>

#include <functional>

namespace c10::cuda {

/// A name for a stream. It owns nothing.
class CUDAStream {
 public:
  /// Throws unless `stream` is on a GPU.
  explicit CUDAStream(Stream stream);

  /// The driver's handle. That of the default stream is null.
  cudaStream_t stream() const;
  /// The same.
  operator cudaStream_t() const { return stream(); }
  /// It as a stream of any device.
  Stream unwrap() const { return stream_; }
  /// The same.
  operator Stream() const { return stream_; }

  /// Its device.
  Device device() const { return stream_.device(); }
  /// Always `kCUDA`.
  DeviceType device_type() const { return kCUDA; }
  /// The index of its device.
  DeviceIndex device_index() const { return stream_.device_index(); }
  /// Which of the device's streams it is.
  StreamId id() const { return stream_.id(); }
  /// The lower, the more urgent.
  int priority() const;

  /// Whether all the work queued so far has finished.
  bool query() const { return stream_.query(); }
  /// Blocks until it has.
  void synchronize() const { stream_.synchronize(); }

  /// Whether both name one stream.
  bool operator==(const CUDAStream& other) const { return stream_ == other.stream_; }

 private:
  Stream stream_;
};

/// The stream on which this thread's work for a device goes.
CUDAStream getCurrentCUDAStream(DeviceIndex device_index = -1);
/// The one on which it goes unless another is made current.
CUDAStream getDefaultCUDAStream(DeviceIndex device_index = -1);
/// Makes `stream` current on its device. The current device stays as it is.
void setCurrentCUDAStream(CUDAStream stream);

/// The next of the 32 streams in one of a device's two pools.
CUDAStream getStreamFromPool(bool isHighPriority = false, DeviceIndex device = -1);
/// The same. A `priority` below 0 counts as high.
CUDAStream getStreamFromPool(int priority, DeviceIndex device = -1);
/// Names a stream that the program made. It must outlive the tensors that are used on it.
CUDAStream getStreamFromExternal(cudaStream_t ext_stream, DeviceIndex device_index);

/// Prints its id and device.
std::ostream& operator<<(std::ostream& out, const CUDAStream& stream);

}  // namespace c10::cuda

/// Lets a stream be the key of a hash table.
template <>
struct std::hash<c10::cuda::CUDAStream> {
  /// Mixes its id and device.
  size_t operator()(const c10::cuda::CUDAStream& stream) const noexcept {
    return static_cast<size_t>(stream.id()) * 131 + static_cast<size_t>(stream.device_index());
  }
};
