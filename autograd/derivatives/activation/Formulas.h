/// \file
/// The formulas of activation/derivatives.yaml that would not fit on a line.
#pragma once

#include <autograd/derivatives/Formulas.h>

namespace torch::autograd::formulas {

/// Second derivatives.
Tensor gelu_curvature(const Tensor& x, std::string_view approximate);
Tensor silu_curvature(const Tensor& x);
Tensor mish_curvature(const Tensor& x);

}  // namespace torch::autograd::formulas
