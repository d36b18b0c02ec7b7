/// \file
/// The formulas of pooling/derivatives.yaml that would not fit on a line.
#pragma once

#include <autograd/derivatives/Formulas.h>

namespace torch::autograd::formulas {

/// Gives `grad` to the elements that `indices` picked among the last `axes` dimensions together.
Tensor to_maxima(const Tensor& grad, IntArrayRef sizes, const Tensor& indices, int64_t axes);
/// The elements that `indices` name among the last `axes` dimensions of `values` together.
Tensor picked_by(const Tensor& indices, const Tensor& values, int64_t axes);
/// The pixels of each plane of `images` that max pooling's `indices` name; zero for -1.
Tensor picked_from_planes(const Tensor& images, const Tensor& indices);

}  // namespace torch::autograd::formulas
