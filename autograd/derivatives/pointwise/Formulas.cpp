#include <ATen/ops/factories.h>
#include <ATen/ops/pointwise.h>
#include <autograd/derivatives/pointwise/Formulas.h>

#include <cmath>

namespace torch::autograd::formulas {

Tensor winner_gradient(const Tensor& grad, const Tensor& a, const Tensor& b, const Tensor& loses) {
  return at::where(loses, 0, at::where(a == b, grad / 2, grad));
}

Tensor clamp_gradient(const Tensor& grad, const Tensor& self, const std::optional<Scalar>& min,
                      const std::optional<Scalar>& max) {
  if (min && max) return only_where((self > *min) & (self < *max), grad);
  return only_where(min ? self > *min : self < max.value(), grad);
}

// x^0 is flat everywhere, though the general rule gives 0 * inf at x = 0.
Tensor base_gradient(const Tensor& grad, const Tensor& base, const Scalar& exponent) {
  if (exponent.equal(0)) return at::zeros_like(grad);
  if (exponent.equal(2)) return grad * (base * 2);
  return grad * (base.pow(exponent.toDouble() - 1) * exponent);
}

Tensor base_gradient(const Tensor& grad, const Tensor& base, const Tensor& exponent) {
  return only_where(exponent != 0,
                    grad * (exponent * base.pow(exponent.to(grad.scalar_type()) - 1)));
}

// 0^y is flat for positive y, though the general rule gives 0 * -inf.
Tensor exponent_gradient(const Tensor& grad, const Tensor& base, const Tensor& exponent,
                         const Tensor& result) {
  return grad *
         only_where((base != 0) | ~(exponent >= 0), result * base.to(result.scalar_type()).log());
}

Tensor logit_gradient(const Tensor& grad, const Tensor& self, std::optional<double> eps) {
  const Tensor slope = grad / (self * (1 - self));
  if (eps && *eps >= 0) return only_where((self >= *eps) & (self <= 1 - *eps), slope);
  return at::where((self < 0) | (self > 1), NAN, slope);
}

// On a bound, `self` and the bound share. Where the bounds meet, `self` keeps all, and where they
// cross, the upper one has it.
Tensor clamped_gradient(const Tensor& grad, const Tensor& self, const Tensor& min,
                        const Tensor& max) {
  if (!max.defined()) return winner_gradient(grad, self, min, self < min);
  if (!min.defined()) return winner_gradient(grad, self, max, self > max);
  return at::where((self < min) | (self > max), 0,
                   at::where((self == min) ^ (self == max), grad / 2, grad));
}

Tensor lower_bound_gradient(const Tensor& grad, const Tensor& self, const Tensor& min,
                            const Tensor& max) {
  if (!max.defined()) return winner_gradient(grad, self, min, min < self);
  return at::where((self < min) & (min <= max), grad,
                   only_where((self == min) & (min < max), grad / 2));
}

Tensor upper_bound_gradient(const Tensor& grad, const Tensor& self, const Tensor& min,
                            const Tensor& max) {
  if (!min.defined()) return winner_gradient(grad, self, max, max > self);
  return at::where((self > max) | (min > max), grad,
                   only_where((self == max) & (min < max), grad / 2));
}

// Near zero the quotient cancels, and the start of its series takes over.
Tensor sinc_slope(const Tensor& x) {
  const Tensor angle = x * std::numbers::pi;
  const Tensor is_small = angle.abs() < 0.01;
  const Tensor safe = at::where(is_small, 1, angle);
  return std::numbers::pi * at::where(is_small, angle * (angle.square() / 30 - 1.0 / 3),
                                      (safe.cos() - safe.sin() / safe) / safe);
}

}  // namespace torch::autograd::formulas
