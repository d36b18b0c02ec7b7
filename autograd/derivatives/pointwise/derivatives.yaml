# The derivatives of ATen/native/pointwise. ../README.md explains the fields.
#
# Note [Complex gradients]
# The gradient of a real loss L at z = x + iy is ∂L/∂x + i ∂L/∂y, which is the step that gradient
# descent needs. In Wirtinger's terms it is 2 ∂L/∂z̄. Through a holomorphic function it becomes
# g · conj(f'(z)), so a formula multiplies by the conjugate of its slope. `conj()` of a real tensor
# is the tensor itself, and makes no call. A real input takes the real part of its gradient, which
# the engine sees to. Only a function that is not holomorphic, such as `abs`, needs more thought.

- no_gradient: >
    gcd, lcm, signbit, isnan, isinf,
    bitwise_not, bitwise_and.Tensor, bitwise_and.Scalar, bitwise_or.Tensor,
    bitwise_or.Scalar, bitwise_xor.Tensor, bitwise_xor.Scalar, bitwise_left_shift.Tensor,
    bitwise_left_shift.Tensor_Scalar, bitwise_right_shift.Tensor, bitwise_right_shift.Tensor_Scalar,
    logical_not, logical_and, logical_or, logical_xor, eq.Tensor, eq.Scalar, ne.Tensor, ne.Scalar,
    lt.Tensor, lt.Scalar, le.Tensor, le.Scalar, gt.Tensor, gt.Scalar, ge.Tensor, ge.Scalar,
    bitwise_and.Scalar_Tensor, bitwise_or.Scalar_Tensor, bitwise_xor.Scalar_Tensor,
    bitwise_left_shift.Scalar_Tensor, bitwise_right_shift.Scalar_Tensor

- pointwise: rsub.Tensor

- name: where.self
  self: where(condition, grad, 0)
  other: where(condition, 0, grad)

# Pointwise, of one tensor

# At the kink, sign(0) = 0 picks the subgradient 0. |z| grows fastest along z / |z|.
- name: abs
  self: grad * direction_of(self)
  tangent: direction_of(self).conj() * self_t

# The argument grows at right angles to z, by 1 / |z| for each step: g · iz / |z|².
- name: angle
  self: angle_gradient(grad, self)
  tangent: angle_gradient(ones_like(result), self).conj() * self_t

- name: _conj_physical
  self: grad.conj_physical()
  tangent: self_t.conj_physical()

- name: complex
  real: at::real(grad)
  imag: at::imag(grad)
  tangent.real: real_t
  tangent.imag: at::complex(zeros_like(imag_t), imag_t)

# z = r · exp(iθ), so dz = exp(iθ) dr + iz dθ.
- name: polar
  abs: real(grad * at::polar(ones_like(angle), angle).conj())
  angle: imag(grad * result.conj())
  tangent.abs: abs_t * at::polar(ones_like(angle), angle)
  tangent.angle: result * at::complex(zeros_like(angle_t), angle_t)

- name: neg
  self: -grad

# A step function is flat wherever it has a slope.
- name: sign
  self: zeros_like(grad)

# y = z / |z| turns with z, and ignores the part of g that lies along it.
- name: sgn
  self: direction_gradient(grad, self, result)
  tangent: direction_gradient(self_t, self, result)

# d(1/x) = -1/x² = -y². Where a formula can use y, the node need not keep x.
- name: reciprocal
  self: -(grad * result.square().conj())

# d√x = 1 / (2y)
- name: sqrt
  self: grad / (result * 2).conj()

# d(x^(-1/2)) = -½ x^(-3/2) = -y³/2
- name: rsqrt
  self: grad * result.pow(3).conj() * -0.5

- name: exp
  self: grad * result.conj()

- name: exp2
  self: grad * (result * std::numbers::ln2).conj()

# y = eˣ - 1, so the slope eˣ is y + 1.
- name: expm1
  self: grad * (1 + result).conj()

- name: log
  self: grad / self.conj()

- name: log2
  self: grad / (self * std::numbers::ln2).conj()

- name: log10
  self: grad / (self * std::numbers::ln10).conj()

- name: log1p
  node: Log1PBackward0
  self: grad / (1 + self).conj()

- name: sin
  self: grad * cos(self).conj()

- name: cos
  self: grad * -sin(self).conj()

# 1 + tan² x
- name: tan
  self: grad * (result.square() + 1).conj()

- name: asin
  self: grad / sqrt(1 - self.square()).conj()

- name: acos
  self: -grad / sqrt(1 - self.square()).conj()

- name: atan
  self: grad / (1 + self.square()).conj()

- name: sinh
  self: grad * cosh(self).conj()

- name: cosh
  self: grad * sinh(self).conj()

# g · (1 - y²), in one pass
- name: tanh
  self: tanh_backward(grad, result)

- name: asinh
  self: grad / sqrt(self.square() + 1).conj()

# √(z² - 1) has another branch cut than acosh, and √(z + 1) · √(z - 1) the same.
- name: acosh
  self: >
    grad / (self.is_complex() ? (sqrt(self + 1) * sqrt(self - 1)).conj() : sqrt(self.square() - 1))

- name: atanh
  self: grad / (1 - self.square()).conj()

# erf is the integral of 2/√π · exp(-x²).
- name: erf
  self: grad * exp(-self.square()) * (2 * std::numbers::inv_sqrtpi)

- name: erfc
  self: grad * exp(-self.square()) * (-2 * std::numbers::inv_sqrtpi)

# g · y · (1 - y), in one pass
- name: sigmoid
  self: sigmoid_backward(grad, result)

# y = log(x / (1 - x)), so the slope is 1 / (x · (1 - x)), and 0 where `eps` clamped x.
- name: logit
  self: logit_backward(grad, self, eps)

- name: floor
  self: zeros_like(grad)

- name: ceil
  self: zeros_like(grad)

- name: trunc
  self: zeros_like(grad)

- name: round
  self: zeros_like(grad)

- name: round.decimals
  self: zeros_like(grad)

- name: nan_to_num
  self: finite_gradient(grad, self)

- name: frac
  self: grad

# One over the slope of erf at y: √π/2 · exp(y²)
- name: erfinv
  self: grad * result.square().exp() * (0.5 / std::numbers::inv_sqrtpi)

# Digamma is the derivative of log Γ, and each polygamma function that of the one before.
- name: lgamma
  self: grad * self.digamma()

- name: digamma
  self: grad * self.polygamma(1)

- name: polygamma
  self: grad * self.polygamma(n + 1)

# y = sin(πx) / (πx), so the slope is (cos(πx) - y) / x, and 0 at 0.
- name: sinc
  self: grad * sinc_slope(self).conj()

- name: deg2rad
  node: Deg2RadBackward0
  self: grad.deg2rad()

- name: rad2deg
  node: Rad2DegBackward0
  self: grad.rad2deg()

# Pointwise, of several

- name: add.Tensor
  self: grad
  other: scaled(grad, alpha.conj())

- name: add.Scalar
  self: grad

- name: sub.Tensor
  self: grad
  other: scaled(-grad, alpha.conj())

- name: sub.Scalar
  self: grad

- name: rsub.Tensor
  self: scaled(-grad, alpha.conj())
  other: grad

- name: rsub.Scalar
  self: scaled(-grad, alpha.conj())

- name: mul.Tensor
  self: grad * other.conj()
  other: grad * self.conj()

- name: mul.Scalar
  self: grad * other.conj()

# d(a/b)/db = -a/b². Dividing twice keeps b² from overflowing.
- name: div.Tensor
  self: grad / other.conj()
  other: -grad * (self / other / other).conj()

- name: div.Scalar
  self: grad / other.conj()

- name: div.Tensor_mode
  self: >
    rounding_mode ? zeros_like(grad) : grad / other.conj()
  other: >
    rounding_mode ? zeros_like(grad) : -grad * (self / other / other).conj()

- name: div.Scalar_mode
  self: >
    rounding_mode ? zeros_like(grad) : grad / other.conj()

- name: remainder.Scalar
  self: grad

# y = a - b · floor(a/b), where the floor is locally constant. For fmod it is trunc(a/b).
- name: remainder.Tensor
  self: grad
  other: -grad * self.div(other, "floor")

- name: remainder.Scalar_Tensor
  other: -grad * at::detail::wrapped_scalar_tensor(self).div(other, "floor")

- name: fmod.Scalar
  self: grad

- name: fmod.Tensor
  self: grad
  other: -grad * self.div(other, "trunc")

# d(aᵇ)/da = b · aᵇ⁻¹, and d(aᵇ)/db = y · log a. The helpers put 0 for 0 · ∞ at a = 0 or b = 0.
- name: pow.Tensor_Scalar
  self: base_gradient(grad, self, exponent)

- name: pow.Tensor_Tensor
  self: base_gradient(grad, self, exponent)
  exponent: exponent_gradient(grad, self, exponent, result)

- name: pow.Scalar
  exponent: exponent_gradient(grad, self, exponent, result)

# The winner takes the gradient, and a tie splits it in half.
- name: maximum
  self: winner_gradient(grad, self, other, self < other)
  other: winner_gradient(grad, self, other, other < self)

- name: minimum
  self: winner_gradient(grad, self, other, self > other)
  other: winner_gradient(grad, self, other, other > self)

# The gradient goes to whichever of the three became the result.
- name: clamp.Tensor
  self: clamped_gradient(grad, self, min, max)
  min: lower_bound_gradient(grad, self, min, max)
  max: upper_bound_gradient(grad, self, min, max)

- name: clamp
  self: clamp_gradient(grad, self, min, max)

- name: clamp_min
  self: only_where(self > min, grad)

- name: clamp_max
  self: only_where(self < max, grad)

- name: clamp_min.Tensor
  self: winner_gradient(grad, self, min, self < min)
  min: winner_gradient(grad, self, min, min < self)

- name: clamp_max.Tensor
  self: winner_gradient(grad, self, max, self > max)
  max: winner_gradient(grad, self, max, max > self)

- name: fmax
  self: winner_gradient(grad, self, other, self < other)
  other: winner_gradient(grad, self, other, other < self)

- name: fmin
  self: winner_gradient(grad, self, other, self > other)
  other: winner_gradient(grad, self, other, other > self)

# y = atan2(a, b), so da = b / (a² + b²) and db = -a / (a² + b²).
- name: atan2
  self: grad * other / squared_radius(self, other)
  other: -grad * self / squared_radius(self, other)

# y = √(a² + b²), so da = a / y.
- name: hypot
  self: grad * (self / result)
  other: grad * (other / result)

# y = ±a: the slope is 1 if the sign was kept, and -1 if it was flipped.
- name: copysign.Tensor
  self: grad * (self.sign() * result.sign())
  other: zeros_like(grad)

- name: copysign.Scalar
  self: grad * (self.sign() * result.sign())

# da = eᵃ / (eᵃ + eᵇ) = σ(a - b), which cannot overflow.
- name: logaddexp
  self: grad * sigmoid(self - other).conj()
  other: grad * sigmoid(other - self).conj()

# The weights are those of a softmax over the pair, in base 2.
- name: logaddexp2
  self: grad * sigmoid((self - other) * std::numbers::ln2)
  other: grad * sigmoid((other - self) * std::numbers::ln2)

# y = x · 2ᵉ, so dy/dx = 2ᵉ and dy/de = y · ln 2
- name: ldexp.Tensor
  self: ldexp(grad, other.conj())
  other: grad * result.conj() * std::numbers::ln2

# y = a · log b, which is defined to be 0 where a is, even if the logarithm is not finite.
- name: xlogy.Tensor
  self: only_where((self != 0) | ~(other <= 0), xlogy(grad, other))
  other: grad * self / other

- name: xlogy.Scalar_Self
  other: grad * self / other

- name: xlogy.Scalar_Other
  self: >
    other.toDouble() <= 0 ? only_where(self != 0, xlogy(grad, other)) : xlogy(grad, other)

# y = (1 - w) · self + w · end
- name: lerp.Scalar
  self: grad * complement_of(weight).conj()
  end: grad * weight.conj()

- name: lerp.Tensor
  self: grad * (1 - weight).conj()
  end: grad * weight.conj()
  weight: grad * (end - self).conj()

- name: addcmul
  self: grad
  tensor1: scaled(grad * tensor2.conj(), value.conj())
  tensor2: scaled(grad * tensor1.conj(), value.conj())

- name: addcdiv
  self: grad
  tensor1: scaled(grad / tensor2.conj(), value.conj())
  tensor2: scaled(-grad * (tensor1 / tensor2 / tensor2).conj(), value.conj())

# Second derivatives. This operator is z = h · (1 - y²), so dz/dy = -2hy.
- name: tanh_backward
  grad_output: tanh_backward(grad, output.conj())
  output: grad.conj() * grad_output * output.conj() * -2
  tangent.grad_output: tanh_backward(grad_output_t, output)
  tangent.output: grad_output * (output * output_t).conj() * -2

# z = h / (x · (1 - x)), so dz/dx = z · (2x - 1) / (x · (1 - x)).
- name: logit_backward
  grad_output: logit_backward(grad, self, eps)
  self: logit_backward(grad * result * (2 * self - 1), self, eps)

# z = h · y · (1 - y), so dz/dy = h · (1 - 2y).
- name: sigmoid_backward
  grad_output: sigmoid_backward(grad, output.conj())
  output: grad.conj() * grad_output * (1 - 2 * output).conj()
  tangent.grad_output: sigmoid_backward(grad_output_t, output)
  tangent.output: grad_output * (output_t * (1 - 2 * output)).conj()
