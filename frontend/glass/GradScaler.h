/// \file
/// Loss scaling, as Python's `torch.amp.GradScaler` does it. libtorch has no such class.
///
/// Half cannot hold numbers below 6e-8, and many gradients are smaller. So backward runs on a large
/// multiple of the loss, and the gradients are divided again once they are Float:
///
///     scaler.scale(loss).backward();
///     scaler.step(optimizer);  // Skipped if a gradient overflowed.
///     scaler.update();
///
/// BFloat16 has Float's range, and needs none of this. See \ref book_autocast.
#pragma once

#include <torch/optim/optimizer.h>

namespace glass {

/// The settings of a GradScaler.
struct GradScalerOptions {
  /// The first scale.
  TORCH_ARG(double, init_scale) = 65536;
  /// What the scale is multiplied by after `growth_interval` steps with no overflow.
  TORCH_ARG(double, growth_factor) = 2;
  /// What it is multiplied by after an overflow.
  TORCH_ARG(double, backoff_factor) = 0.5;
  /// How many good steps in a row make it grow.
  TORCH_ARG(int64_t, growth_interval) = 2000;
  /// If this is false, nothing is scaled and no step is skipped.
  TORCH_ARG(bool, enabled) = true;
};

/// Keeps the scale as large as it can be without overflow. It is for one thread at a time.
class GradScaler {
 public:
  /// A scaler, whose numbers live on the device of the first loss that it is given.
  explicit GradScaler(const GradScalerOptions& options = {});

  /// `loss` times the scale.
  at::Tensor scale(const at::Tensor& loss);
  /// Divides the gradients of `optimizer` by the scale, as clipping them calls for. It may be
  /// called once between two updates; step() calls it if nobody has.
  void unscale_(torch::optim::Optimizer& optimizer);
  /// Steps `optimizer` unless one of its gradients is infinite or NaN, and says whether it did.
  bool step(torch::optim::Optimizer& optimizer);
  /// Ends an iteration: adjusts the scale by what was found, or else sets it to `new_scale`.
  void update(std::optional<double> new_scale = std::nullopt);

  /// The scale. This waits for the device.
  double get_scale() const;
  /// Whether it does anything.
  bool is_enabled() const { return options_.enabled(); }
  /// Its settings.
  const GradScalerOptions& options() const { return options_; }

  /// Saves what Python's `state_dict()` holds, for `torch::save`.
  friend torch::serialize::OutputArchive& operator<<(torch::serialize::OutputArchive& archive,
                                                     const GradScaler& scaler);
  /// Loads that, for `torch::load`.
  friend torch::serialize::InputArchive& operator>>(torch::serialize::InputArchive& archive,
                                                    GradScaler& scaler);

 private:
  // What this iteration has found out about one optimizer.
  struct Inspection {
    at::Tensor found_inf;
    bool has_stepped = false;
  };

  GradScalerOptions options_;
  at::Tensor scale_;
  at::Tensor good_steps_;
  bool has_scaled_ = false;
  std::unordered_map<const torch::optim::Optimizer*, Inspection> inspections_;
};

}  // namespace glass
