#include <autograd/formulas/Formulas.h>

namespace torch::autograd::formulas {

Tensor scaled(const Tensor& grad, const Scalar& factor) {
  return factor.equal(1) ? grad : grad * factor;
}

Tensor only_where(const Tensor& mask, const Tensor& grad) { return at::where(mask, grad, 0); }

Tensor winner_gradient(const Tensor& grad, const Tensor& a, const Tensor& b, const Tensor& loses) {
  return at::where(loses, 0, at::where(a == b, grad / 2, grad));
}

Tensor clamp_gradient(const Tensor& grad, const Tensor& self, const std::optional<Scalar>& min,
                      const std::optional<Scalar>& max) {
  if (min && max) return only_where((self >= *min) & (self <= *max), grad);
  return only_where(min ? self >= *min : self <= max.value(), grad);
}

// x^0 is flat everywhere, though the general rule gives 0 * inf at x = 0.
Tensor base_gradient(const Tensor& grad, const Tensor& base, const Scalar& exponent) {
  if (exponent.equal(0)) return at::zeros_like(grad);
  if (exponent.equal(2)) return grad * (base * 2);
  return grad * (base.pow(exponent.toDouble() - 1) * exponent);
}

Tensor base_gradient(const Tensor& grad, const Tensor& base, const Tensor& exponent) {
  return only_where(exponent != 0, grad * (exponent * base.pow(exponent - 1.0)));
}

// 0^y is flat for positive y, though the general rule gives 0 * -inf.
Tensor exponent_gradient(const Tensor& grad, const Tensor& base, const Tensor& exponent,
                         const Tensor& result) {
  return grad *
         only_where((base != 0) | (exponent < 0), result * base.to(result.scalar_type()).log());
}

}  // namespace torch::autograd::formulas
