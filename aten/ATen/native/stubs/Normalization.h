/// \file
/// The stubs for batch, group and layer normalisation.
///
/// Each takes a mean off sets of elements, divides by their deviation, and applies a weight and a
/// bias. With the input as [batch, channels, length], they differ in what makes a set.
#pragma once

#include <ATen/native/stubs/DispatchStub.h>
#include <c10/core/ScalarType.h>

namespace at::native {

enum class Normalization : uint8_t {
  Batch,    ///< A set is a channel, over the whole batch.
  Running,  ///< The same, but `mean` and `rstd` are given, and count as constants.
  Group,    ///< A set is one of `groups` runs of channels in one example.
  Layer,    ///< A set is an example. Its elements are the channels, and the length is 1.
};

inline const char* name_of(Normalization kind) {
  static constexpr const char* kNames[] = {"Batch", "Running", "Group", "Layer"};
  return kNames[static_cast<size_t>(kind)];
}

/// What forward and backward share: contiguous arrays of Float or Double, none of them empty.
struct NormProblem {
  ScalarType dtype;
  int64_t batch;
  int64_t channels;
  int64_t length;
  int64_t groups;
  const void* input;
  const void* weight;  ///< One for each channel; may be null.
  void* mean;          ///< One for each set. Forward writes it, and backward reads it.
  void* rstd;          ///< Likewise, the reciprocal of the standard deviation.
};

struct NormForward {
  double eps;        ///< Added to the variance.
  const void* bias;  ///< One for each channel; may be null.
  void* output;
  void* variance;  ///< For Batch, the unbiased variance of each set; may be null.
};

struct NormBackward {
  const void* grad_output;
  void* grad_input;   ///< May be null.
  void* grad_weight;  ///< May be null.
  void* grad_bias;    ///< May be null.
};

inline constinit DispatchStub<Normalization, const NormProblem&, const NormForward&> norm_stub(
    "norm");
inline constinit DispatchStub<Normalization, const NormProblem&, const NormBackward&>
    norm_backward_stub("norm backward");

}  // namespace at::native
