/// \file
/// What `renorm` shares with its derivative.
#pragma once

#include <ATen/core/TensorBody.h>

namespace at::native {

/// Added to a norm, so that a slice that is scaled down ends just within the limit.
inline constexpr double kRenormMargin = 1e-7;

/// The dimensions of `self` but `dim`: those of one slice.
DimVector slice_dims(const Tensor& self, int64_t dim);

/// What slices with these norms are multiplied by.
Tensor renorm_factors(const Tensor& norms, const Scalar& maxnorm);

}  // namespace at::native
