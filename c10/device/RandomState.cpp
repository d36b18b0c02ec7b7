#include <c10/core/Stream.h>
#include <c10/device/RandomState.h>
#include <c10/util/ForkSafeMutex.h>
#include <pthread.h>

#include <mutex>
#include <random>

namespace c10::impl {
namespace {

struct Generators;
Generators& generators();

uint64_t system_entropy() {
  std::random_device system;
  return (uint64_t{system()} << 32) | system();
}

struct Generators : GpuGenerators {
  Generators() : GpuGenerators{std::nullopt, system_entropy(), {}} {
    // Forked workers that nobody seeds must not all draw the same numbers.
    pthread_atfork(nullptr, nullptr, [] { generators().entropy = system_entropy(); });
  }

  PhiloxState& of(DeviceIndex index) {
    const PhiloxState first{common_seed.value_or(entropy + static_cast<uint64_t>(index)), 0};
    return used.try_emplace(index, first).first->second;
  }

  ForkSafeMutex mutex;
};

Generators& generators() {
  static auto* const instance = new Generators;
  return *instance;
}

DeviceIndex index_of(Device device) {
  return device.has_index() ? device.index() : current_stream(device).device_index();
}

}  // namespace

GpuGenerators save_gpu_generators() {
  const std::lock_guard lock(generators().mutex);
  return static_cast<const GpuGenerators&>(generators());
}

void restore_gpu_generators(GpuGenerators saved) {
  const std::lock_guard lock(generators().mutex);
  static_cast<GpuGenerators&>(generators()) = std::move(saved);
}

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
