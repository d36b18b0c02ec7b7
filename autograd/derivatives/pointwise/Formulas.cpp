#include <ATen/ops/factories.h>
#include <ATen/ops/pointwise.h>
#include <ATen/ops/views.h>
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
  if (exponent.equal(2)) return grad * (base * 2).conj();
  return grad * (base.pow(-complement_of(exponent)) * exponent).conj();
}

Tensor base_gradient(const Tensor& grad, const Tensor& base, const Tensor& exponent) {
  return only_where(exponent != 0,
                    grad * (exponent * base.pow(exponent.to(grad.scalar_type()) - 1)).conj());
}

// 0^y is flat for positive y, though the general rule gives 0 * -inf.
Tensor exponent_gradient(const Tensor& grad, const Tensor& base, const Tensor& exponent,
                         const Tensor& result) {
  const Tensor is_flat_at_zero =
      exponent.is_complex() ? exponent.isreal() & (at::real(exponent) >= 0) : exponent >= 0;
  return grad *
         only_where((base != 0) | ~is_flat_at_zero, result * base.to(result.scalar_type()).log())
             .conj();
}

Tensor exponent_gradient(const Tensor& grad, const Scalar& base, const Tensor& exponent,
                         const Tensor& result) {
  if (base.isComplex() || !(base.toDouble() > 0))
    return exponent_gradient(grad, grad.new_full({}, base), exponent, result);
  return grad * (result * std::log(base.toDouble())).conj();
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

Tensor squared_radius(const Tensor& y, const Tensor& x) {
  const Tensor sum = at::addcmul(y * y, x, x);
  return sum.masked_fill(sum == 0, HUGE_VAL);
}

Scalar complement_of(const Scalar& number) {
  return number.isComplex() ? Scalar(1.0 - number.toComplexDouble()) : 1 - number.toDouble();
}

Tensor direction_of(const Tensor& self) { return self.is_complex() ? self.sgn() : self.sign(); }

// The part of g along y is y · Re(g ȳ), which is (g + ḡ y²) / 2.
Tensor direction_gradient(const Tensor& grad, const Tensor& self, const Tensor& result) {
  if (!self.is_complex()) return at::zeros_like(grad);
  return quotient_or_zero(grad - grad.conj() * result.square(), self.abs() * 2);
}

Tensor angle_gradient(const Tensor& grad, const Tensor& self) {
  if (!self.is_complex()) return at::zeros_like(grad);
  return quotient_or_zero(grad * c10::complex<double>(0, 1), self.conj());
}

Tensor finite_gradient(const Tensor& grad, const Tensor& self) {
  if (!self.is_complex()) return only_where(self.isfinite(), grad);
  return at::complex(finite_gradient(at::real(grad), at::real(self)),
                     finite_gradient(at::imag(grad), at::imag(self)));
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
