/// \file
/// The stubs for batch, group, layer and RMS normalisation.
///
/// Each takes a mean off sets of elements, divides by their deviation, and applies a weight and a
/// bias. With the input as [batch, channels, length], they differ in what makes a set.
#pragma once

#include <ATen/native/stubs/DispatchStub.h>
#include <ATen/native/stubs/RealArray.h>

#include <cmath>

namespace at::native {

enum class Normalization : uint8_t {
  Batch,    ///< A set is a channel, over the whole batch.
  Running,  ///< The same, but the running statistics are used, and count as constants.
  Group,    ///< A set is one of `groups` runs of channels in one example.
  Layer,    ///< A set is an example. Its elements are the channels, and the length is 1.
  Rms,      ///< The same, but the mean counts as 0.
};

inline const char* name_of(Normalization kind) {
  static constexpr const char* kNames[] = {"Batch", "Running", "Group", "Layer", "Rms"};
  return kNames[static_cast<size_t>(kind)];
}

/// What forward and backward share. Arrays are contiguous, and the input is not empty.
struct NormProblem {
  ScalarType dtype;  ///< Of the input, the output and their gradients.
  int64_t batch;
  int64_t channels;
  int64_t length;
  int64_t groups;
  double eps;  ///< Added to the variance.
  const void* input;
  RealArray weight;  ///< One for each channel; may be absent.
  /// One for each set. Forward writes it, and backward reads it. Running and Rms have none.
  RealArray mean;
  RealArray rstd;  ///< Likewise, the reciprocal of the standard deviation. Running has none.
  /// Running reads these. The forward of Batch, if it has them, moves them towards the mean and the
  /// unbiased variance.
  RealArray running_mean;
  RealArray running_var;
};

struct NormForward {
  double momentum;  ///< The share of the way that the running statistics move.
  RealArray bias;   ///< One for each channel; may be absent.
  void* output;
};

struct NormBackward {
  const void* grad_output;
  void* grad_input;       ///< May be null.
  RealArray grad_weight;  ///< May be absent.
  RealArray grad_bias;    ///< May be absent.
};

/// The mean and the reciprocal deviation of a set, from wherever this kind keeps them.
template <class T>
C10_HOST_DEVICE T mean_of_set(const NormProblem& p, int64_t set) {
  return p.mean ? p.mean.get<T>(set) : p.running_mean.get_or(set, T{0});
}
template <class T>
C10_HOST_DEVICE T rstd_of_set(const NormProblem& p, int64_t set) {
  if (p.rstd) return p.rstd.get<T>(set);
  return 1 / std::sqrt(p.running_var.get<T>(set) + static_cast<T>(p.eps));
}

/// Moves a running statistic towards what has been `seen`, if there is one.
template <class T>
C10_HOST_DEVICE void move_towards(const RealArray& running, int64_t set, T seen, double momentum) {
  if (!running) return;
  const T kept = running.get<T>(set) * static_cast<T>(1 - momentum);
  running.set(set, kept + seen * static_cast<T>(momentum));
}

inline constinit DispatchStub<Normalization, const NormProblem&, const NormForward&> norm_stub(
    "norm");
inline constinit DispatchStub<Normalization, const NormProblem&, const NormBackward&>
    norm_backward_stub("norm backward");

}  // namespace at::native
