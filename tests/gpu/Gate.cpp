// Holds a GPU's stream still, for the Gate of tests/device/OnDevice.h.
#include <c10/core/DeviceGuard.h>
#include <c10/cuda/CUDAException.h>
#include <c10/cuda/Runtime.h>

#include <atomic>
#include <memory>
#include <thread>

namespace torch::test {
namespace {

using Flag = std::shared_ptr<std::atomic<bool>>;

// A driver may wait for the whole device in calls such as cudaMalloc. The test then fails, late.
void wait_for_flag(void* erased) {
  const std::unique_ptr<Flag> is_open(static_cast<Flag*>(erased));
  for (int waited = 0; !**is_open && waited < 20'000; ++waited)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

}  // namespace

// It is queued as a launch, so that the race checker counts it.
void hold_gpu_stream(const c10::Stream& stream, const Flag& is_open) {
  const c10::DeviceGuard guard(stream.device());
  c10::cuda::impl::launch_on(stream, "gate", [&](cudaStream_t handle) {
    C10_CUDA_CHECK(cudaLaunchHostFunc(handle, wait_for_flag, new Flag(is_open)));
  });
}

}  // namespace torch::test
