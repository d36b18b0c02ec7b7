#include <c10/core/Stream.h>
#include <c10/device/RandomState.h>
#include <c10/util/ForkSafeMutex.h>

#include <map>
#include <mutex>
#include <optional>
#include <random>

namespace c10::impl {
namespace {

struct Generators {
  ForkSafeMutex mutex;
  std::optional<uint64_t> common_seed;
  std::map<DeviceIndex, PhiloxState> used;

  PhiloxState& of(DeviceIndex index) {
    if (const auto found = used.find(index); found != used.end()) return found->second;
    if (common_seed) return used[index] = {*common_seed, 0};
    std::random_device system;
    return used[index] = {(uint64_t{system()} << 32) | system(), 0};
  }
};

Generators& generators() {
  static auto* const instance = new Generators;
  return *instance;
}

DeviceIndex index_of(Device device) {
  return device.has_index() ? device.index() : current_stream(device).device_index();
}

}  // namespace

PhiloxState reserve_random(Device device, uint64_t count) {
  const DeviceIndex index = index_of(device);
  const std::lock_guard lock(generators().mutex);
  PhiloxState& state = generators().of(index);
  const PhiloxState before = state;
  state.offset += count;
  return before;
}

void set_random_state(Device device, PhiloxState state) {
  const DeviceIndex index = index_of(device);
  const std::lock_guard lock(generators().mutex);
  generators().used[index] = state;
}

void seed_all_gpus(uint64_t seed) {
  const std::lock_guard lock(generators().mutex);
  generators().common_seed = seed;
  generators().used.clear();
}

}  // namespace c10::impl
