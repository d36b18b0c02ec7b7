/// \file
/// The formulas of pointwise/derivatives.yaml that would not fit on a line.
#pragma once

#include <autograd/derivatives/Formulas.h>

namespace torch::autograd::formulas {

/// The share of `a` in the larger or smaller of a pair: none where it `loses`, and half on a tie.
Tensor winner_gradient(const Tensor& grad, const Tensor& a, const Tensor& b, const Tensor& loses);
Tensor clamp_gradient(const Tensor& grad, const Tensor& self, const std::optional<Scalar>& min,
                      const std::optional<Scalar>& max);
Tensor base_gradient(const Tensor& grad, const Tensor& base, const Scalar& exponent);
Tensor base_gradient(const Tensor& grad, const Tensor& base, const Tensor& exponent);
Tensor exponent_gradient(const Tensor& grad, const Tensor& base, const Tensor& exponent,
                         const Tensor& result);
Tensor exponent_gradient(const Tensor& grad, const Scalar& base, const Tensor& exponent,
                         const Tensor& result);
/// x² + y², with infinity in place of 0, so that the slopes of `atan2` are 0 at the origin.
Tensor squared_radius(const Tensor& y, const Tensor& x);
/// The shares of the three operands of a clamp by tensors. One bound may be undefined.
Tensor clamped_gradient(const Tensor& grad, const Tensor& self, const Tensor& min,
                        const Tensor& max);
Tensor lower_bound_gradient(const Tensor& grad, const Tensor& self, const Tensor& min,
                            const Tensor& max);
Tensor upper_bound_gradient(const Tensor& grad, const Tensor& self, const Tensor& min,
                            const Tensor& max);
/// `1 - number`.
Scalar complement_of(const Scalar& number);
/// `sign`, or for complex numbers `sgn`.
Tensor direction_of(const Tensor& self);
Tensor direction_gradient(const Tensor& grad, const Tensor& self, const Tensor& result);
Tensor angle_gradient(const Tensor& grad, const Tensor& self);
/// `grad` where `self` is finite. The parts of a complex number count apart.
Tensor finite_gradient(const Tensor& grad, const Tensor& self);
Tensor sinc_slope(const Tensor& x);

}  // namespace torch::autograd::formulas
