/// \file
/// The formulas of products/derivatives.yaml that would not fit on a line.
#pragma once

#include <autograd/derivatives/Formulas.h>

namespace torch::autograd::formulas {

/// The gradients of the factors of a product. Each lies in memory as its factor does, which is
/// given by its strides, so that the gradient of a transposed weight needs no copy.
Tensor left_factor_gradient(const Tensor& grad, const Tensor& right, IntArrayRef left_strides);
Tensor right_factor_gradient(const Tensor& grad, const Tensor& left, IntArrayRef right_strides);

}  // namespace torch::autograd::formulas
