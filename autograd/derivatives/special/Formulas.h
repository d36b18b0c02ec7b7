/// \file
/// The formulas of special/derivatives.yaml that would not fit on a line.
#pragma once

#include <autograd/derivatives/Formulas.h>

namespace torch::autograd::formulas {

/// The density at `x` of the gamma distribution with the shape `a`: xᵃ⁻¹ e⁻ˣ / Γ(a).
Tensor gamma_density(const Tensor& a, const Tensor& x);
/// Throws: that derivative has no closed form, and PyTorch has none either.
[[noreturn]] Tensor refuse_shape_gradient(const Tensor& grad);
Tensor multivariate_digamma(const Tensor& x, int64_t p);

}  // namespace torch::autograd::formulas
