#include <c10/core/DeviceGuard.h>
#include <c10/cuda/CUDAException.h>
#include <c10/cuda/Devices.h>
#include <c10/cuda/Streams.h>

#include <atomic>
#include <map>
#include <mutex>

namespace c10::cuda::impl {
namespace {

// Never destroyed, since a user's static tensors may outlive our statics.
struct Pools {
  std::atomic<cudaStream_t> handles[1 + 2 * kPoolSize] = {};
  std::atomic<uint64_t> given[2] = {};
  std::mutex mutex;
  std::map<StreamId, cudaStream_t> adopted;
};

Pools& pools_of(DeviceIndex device) {
  static auto* const all = new Pools[count_devices()];
  return all[device];
}

}  // namespace

Stream next_from_pool(DeviceIndex device, int priority) {
  device = resolve_device(device);
  const int pool = priority < 0 ? 1 : 0;
  const auto turn = static_cast<StreamId>(pools_of(device).given[pool]++ % kPoolSize);
  return Stream(Stream::UNSAFE, Device(kCUDA, device), 1 + pool * kPoolSize + turn);
}

Stream adopt_stream(cudaStream_t handle, DeviceIndex device) {
  device = resolve_device(device);
  if (handle == nullptr || handle == cudaStreamLegacy)
    return Stream(Stream::DEFAULT, Device(kCUDA, device));
  TORCH_CHECK_VALUE(handle != cudaStreamPerThread,
                    "cudaStreamPerThread is another stream on each thread, so it has no one name");
  const auto id = reinterpret_cast<StreamId>(handle);
  const std::lock_guard lock(pools_of(device).mutex);
  pools_of(device).adopted[id] = handle;
  return Stream(Stream::UNSAFE, Device(kCUDA, device), id);
}

// [handle]
cudaStream_t handle_of(const Stream& stream) {
  TORCH_CHECK(stream.device_type() == kCUDA, stream, " is not a stream of a GPU");
  Pools& pools = pools_of(resolve_device(stream.device_index()));
  const StreamId id = stream.id();
  if (id == 0) return nullptr;
  const bool is_pooled = id > 0 && id <= 2 * kPoolSize;
  if (is_pooled && pools.handles[id] != nullptr) return pools.handles[id];

  const std::lock_guard lock(pools.mutex);
  if (!is_pooled) {
    TORCH_CHECK(pools.adopted.contains(id), stream, " does not exist");
    return pools.adopted[id];
  }
  if (pools.handles[id] == nullptr) {
    // Without this flag, the stream and the default one would each wait for the other's work.
    const DeviceGuard guard(stream.device());
    cudaStream_t made = nullptr;
    C10_CUDA_CHECK(
        cudaStreamCreateWithPriority(&made, cudaStreamNonBlocking, id > kPoolSize ? -1 : 0));
    pools.handles[id] = made;
  }
  return pools.handles[id];
}
// [handle]

}  // namespace c10::cuda::impl
