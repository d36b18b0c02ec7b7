/// \file
/// Finds the step at which a gradient first becomes NaN.
///
///     const torch::autograd::DetectAnomalyGuard guard;
///     loss().backward();  // Throws, and names the node that returned a NaN.
///
/// It reads every gradient once more, so it is for debugging. The mode is the whole program's, and
/// not one thread's.
///
/// In PyTorch: torch/csrc/autograd/anomaly_mode.h.
#pragma once

#include <string>
#include <vector>

namespace at {
class Tensor;
}  // namespace at

namespace torch::autograd {

/// The switch. It starts off.
struct AnomalyMode {
  /// Whether the mode is on.
  static bool is_enabled();
  /// Whether the mode, when it is on, looks for NaNs.
  static bool should_check_nan();
  /// Switches the mode on or off.
  static void set_enabled(bool enabled, bool check_nan = true);
};

/// Keeps anomaly mode on for as long as it, or another such guard on any thread, lives.
class DetectAnomalyGuard {
 public:
  /// Switches the mode on.
  DetectAnomalyGuard(bool check_nan = true);
  DetectAnomalyGuard(const DetectAnomalyGuard&) = delete;
  DetectAnomalyGuard& operator=(const DetectAnomalyGuard&) = delete;
  ~DetectAnomalyGuard();

 private:
  bool previous_check_nan_;
};

namespace impl {

/// Sets the function that says where the program is, such as Python's traceback; null for none.
/// While the mode is on, each new node keeps its text, and an error in that node's backward step
/// ends with it. It runs on the thread that makes the node, and must call no operator.
void set_anomaly_site_capture(std::string (*capture)());

/// What that function says now. Empty if there is none, or the mode is off.
std::string anomaly_site();

/// Throws if the mode looks for NaNs and one of a node's `outputs` holds one.
void check_for_anomaly(const std::vector<at::Tensor>& outputs);

}  // namespace impl
}  // namespace torch::autograd
