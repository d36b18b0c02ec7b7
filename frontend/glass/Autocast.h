/// \file
/// A region of mixed precision, as Python's `with torch.autocast(...)` is. libtorch has no such
/// guard.
///
///     {
///       glass::Autocast mixed(torch::kCPU, torch::kBFloat16);
///       loss = torch::mse_loss(model->forward(x), y);
///     }
///     loss.backward();
///
/// See \ref book_autocast.
#pragma once

#include <ATen/autocast_mode.h>

namespace glass {

/// Switches autocast on or off, for this thread and one kind of device, for as long as it lives.
class Autocast {
 public:
  /// `dtype` is Half or BFloat16. It and `cache_enabled` are by default left as they are.
  explicit Autocast(c10::DeviceType device_type,
                    std::optional<c10::ScalarType> dtype = std::nullopt, bool enabled = true,
                    std::optional<bool> cache_enabled = std::nullopt);
  Autocast(const Autocast&) = delete;
  Autocast& operator=(const Autocast&) = delete;
  /// Puts the settings back. The outermost guard also forgets the weights that were cast.
  ~Autocast();

 private:
  c10::DeviceType device_type_;
  bool was_enabled_;
  bool was_caching_;
  c10::ScalarType previous_dtype_;
};

}  // namespace glass
