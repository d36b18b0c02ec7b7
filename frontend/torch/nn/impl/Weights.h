/// \file
/// What layers with weights share.
#pragma once

#include <ATen/ops/factories.h>
#include <torch/nn/init.h>

#include <cmath>

namespace torch::nn::impl {

/// Draws each of `tensors` that is defined, uniformly within `1 / sqrt(fan)` of zero.
inline void draw_for_fan(int64_t fan, TensorList tensors) {
  const double bound = fan > 0 ? 1 / std::sqrt(static_cast<double>(fan)) : 0;
  for (const Tensor& tensor : tensors) {
    if (tensor.defined()) init::uniform_(tensor, -bound, bound);
  }
}

/// Room for a tensor that a layer has only if it is `wanted`; otherwise an undefined one.
inline Tensor empty_if(bool wanted, IntArrayRef sizes) {
  return wanted ? torch::empty(sizes) : Tensor();
}

}  // namespace torch::nn::impl
