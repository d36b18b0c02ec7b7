/// \file
/// The default generators of the GPUs.
///
/// A GPU's threads cannot take turns at one Mersenne Twister. They use Philox, which is a function
/// of a seed and a position. So a generator is two numbers on the host, and a launch only reserves
/// a range of positions. Seeding touches no device. Any thread may call any function.
///
/// In PyTorch: ATen/cuda/CUDAGeneratorImpl.h.
#pragma once

#include <c10/core/Device.h>

#include <cstdint>
#include <map>
#include <optional>

namespace c10::impl {

struct PhiloxState {
  uint64_t seed;
  uint64_t offset;  ///< The first position that has not been used.
};

/// The generators of all GPUs, those that have not been used included.
struct GpuGenerators {
  std::optional<uint64_t> common_seed;
  uint64_t entropy;  ///< With no common seed, a GPU starts from this plus its index.
  std::map<DeviceIndex, PhiloxState> used;
};

GpuGenerators save_gpu_generators();
void restore_gpu_generators(GpuGenerators saved);

/// The state of a GPU, whose offset then moves on by `count`. A device with no index is the
/// current.
PhiloxState reserve_random(Device device, uint64_t count);
/// Continues from `state`.
void set_random_state(Device device, PhiloxState state);
/// Starts every GPU again from `seed`.
void seed_all_gpus(uint64_t seed);

}  // namespace c10::impl
