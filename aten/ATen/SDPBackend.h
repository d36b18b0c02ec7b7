/// \file
/// The ways to compute scaled dot-product attention, and which of them a program allows.
#pragma once

namespace at {

/// TensorGlass has `flash_attention`, for the CPU and the simulated device, and `math`, which
/// composes other operators on any device.
enum class SDPBackend : signed char {
  error = -1,
  math = 0,
  flash_attention = 1,
  efficient_attention = 2,
  cudnn_attention = 3,
  overrideable = 4
};

namespace impl {

/// Whether `scaled_dot_product_attention` may pick `backend`, on any thread. At first all are.
bool is_sdp_backend_enabled(SDPBackend backend);
void enable_sdp_backend(SDPBackend backend, bool enabled);

}  // namespace impl
}  // namespace at
