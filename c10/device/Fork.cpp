#include <c10/device/Fork.h>
#include <pthread.h>

#include <atomic>

namespace c10::impl {
namespace {

constinit std::atomic<bool> initialized[COMPILE_TIME_MAX_DEVICE_TYPES] = {};
constinit std::atomic<bool> bad_fork = false;

}  // namespace

void begin_device_use(DeviceType type) {
  TORCH_CHECK(!bad_fork, type, " cannot be used in a forked child whose parent had used a device: ",
              "the streams' threads do not survive a fork. Start the child with 'spawn', or keep ",
              "it to the CPU");
  if (is_device_initialized(type)) return;
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, [] { bad_fork = true; });
  initialized[static_cast<size_t>(type)] = true;
}

bool is_device_initialized(DeviceType type) { return initialized[static_cast<size_t>(type)]; }

bool is_in_bad_fork() { return bad_fork; }

}  // namespace c10::impl
