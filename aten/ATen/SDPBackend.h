/// \file
/// The ways to compute scaled dot-product attention, and which of them a program allows.
#pragma once

namespace at {

/// TensorGlass has `flash_attention`, for the CPU and the simulated device, and `math`, which
/// composes other operators on any device.
enum class SDPBackend : signed char {
  error = -1,               ///< None.
  math = 0,                 ///< Two products and a softmax.
  flash_attention = 1,      ///< One fused kernel.
  efficient_attention = 2,  ///< A fused kernel that only PyTorch has.
  cudnn_attention = 3,      ///< Another.
  overrideable = 4          ///< One that an extension of PyTorch supplies.
};

namespace impl {

/// Whether `scaled_dot_product_attention` may pick `backend`, on any thread. At first all are.
bool is_sdp_backend_enabled(SDPBackend backend);
void enable_sdp_backend(SDPBackend backend, bool enabled);

}  // namespace impl
}  // namespace at
