/// \file
/// Reading between the elements of an axis, at places that a tensor gives.
#pragma once

#include <ATen/core/TensorBody.h>

namespace at::native {

/// For each place, one of the elements around it, and how much that counts.
struct Tap {
  Tensor element;  ///< Whole numbers in the dtype of the places. They may lie outside the axis.
  Tensor weight;
};

/// The four taps of Keys's cubic convolution, with the slope of -0.75 that PyTorch chooses.
std::vector<Tap> cubic_taps(const Tensor& places);

}  // namespace at::native
