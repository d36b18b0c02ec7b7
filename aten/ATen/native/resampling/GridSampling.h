/// \file
/// The checks of grid sampling, which its meta functions and its decompositions share.
#pragma once

#include <ATen/core/TensorBody.h>

namespace at::native {

/// Throws unless `grid` has points at which to read the `axes` axes of `input`, in these modes.
/// Returns the sizes of the samples.
DimVector check_grid_sampling(int64_t axes, const Tensor& input, const Tensor& grid,
                              int64_t interpolation_mode, int64_t padding_mode);

}  // namespace at::native
