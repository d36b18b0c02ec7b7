/// \file
/// The host's half of a random operator on a GPU.
#pragma once

#include <ATen/core/Generator.h>
#include <ATen/native/stubs/Draw.h>

namespace at::native {

/// Has the device fill `self`, in the order of its memory. Without a generator, it takes the next
/// positions of the device's own. A generator is the CPU's, and gives the seed of this one draw.
Tensor& draw_on_device(Tensor& self, Distribution kind, const DrawSettings& settings,
                       const std::optional<Generator>& generator);

}  // namespace at::native
