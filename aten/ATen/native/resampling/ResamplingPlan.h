/// \file
/// Meta and impl for every operator that resamples, here and among the pooling operators.
///
/// Such an operator's meta function says what each element of each axis is a blend of. The rest is
/// shared. See Note [Resampling], and Note [Meta and impl].
#pragma once

#include <ATen/Output.h>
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

/// The order of the result of an operator on the last `axes` dimensions of `self`.
MemoryFormat spatial_order(const Tensor& self, size_t axes);

struct [[nodiscard]] ResamplingPlan {
  const Tensor& known;        ///< The input, or the gradient of the result.
  const Tensor& unknown;      ///< The result, or the gradient of the input.
  std::vector<AxisMap> axes;  ///< For the last one to three dimensions.
  MemoryFormat order;         ///< Of `unknown`.
  bool is_gradient;
};

/// Meta: describes `self` resampled along `axes`, none of which may be empty.
ResamplingPlan resampling(const Tensor& self, std::vector<AxisMap> axes, Output& result);

/// Meta for the gradient of that, for an input with these sizes, in this order.
ResamplingPlan resampling_gradient(const Tensor& grad, IntArrayRef input_sizes, MemoryFormat order,
                                   std::vector<AxisMap> axes, Output& result);

/// Impl.
void run_resampling(const ResamplingPlan& plan);

}  // namespace at::native
