/// \file
/// The device-independent half of every operator that resamples. See Note [Resampling].
#pragma once

#include <ATen/core/TensorBody.h>
#include <ATen/native/stubs/Resample.h>

#include <functional>

namespace at::native {

/// How one axis is resampled.
struct AxisMap {
  int64_t size;                         ///< Of the result.
  std::function<Blend(int64_t)> blend;  ///< What makes an element. Meta never calls it.
};

/// The map that leaves an axis as it is.
AxisMap unchanged_axis(int64_t size);

/// Resamples the last one to three dimensions of `self`, which must not be empty.
Tensor resample(const Tensor& self, const std::vector<AxisMap>& axes);

/// The gradient of that, for an input with these sizes, in this order.
Tensor resample_gradient(const Tensor& grad, IntArrayRef input_sizes, MemoryFormat order,
                         const std::vector<AxisMap>& axes);

/// The order of the result of an operator on the last `axes` dimensions of `self`.
MemoryFormat spatial_order(const Tensor& self, size_t axes);

}  // namespace at::native
