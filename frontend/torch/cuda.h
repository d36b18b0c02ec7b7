/// \file
/// What programs ask about GPUs. A program that does not link the CUDA library has none.
#pragma once

#include <c10/core/Device.h>

#include <cstdint>

/// NVIDIA's GPUs.
namespace torch::cuda {

/// How many this build can use.
c10::DeviceIndex device_count();
/// Whether that is any.
bool is_available();
/// Whether convolutions on them go through cuDNN.
bool cudnn_is_available();
/// Seeds the current one's generator. As in libtorch, it does nothing where there is none.
void manual_seed(uint64_t seed);
/// Seeds the generators of all. As in libtorch, it does nothing where there is none.
void manual_seed_all(uint64_t seed);
/// Waits for all the work on one, by default the current one. Throws where there is none.
void synchronize(int64_t device_index = -1);

}  // namespace torch::cuda
