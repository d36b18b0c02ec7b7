# The derivatives of ATen/native/special. ../README.md explains the fields.

# y = -x · log x
- name: special_entr
  self: -grad * (self.log() + 1)

# y = exp(x²) · erfc(x), so dy/dx = 2xy - 2/√π
- name: special_erfcx
  self: grad * (self * result - std::numbers::inv_sqrtpi) * 2

# The normal density over its share below x. Both hold exp(-x²/2), which cancels in this form.
- name: special_log_ndtr
  self: >
    grad * (std::numbers::sqrt2 * std::numbers::inv_sqrtpi) /
    special_erfcx(self / -std::numbers::sqrt2)

# The slope of an inverse is one over the slope at the result: here, over the normal density.
- name: special_ndtri
  self: grad * (result.square() / 2).exp() * (std::numbers::sqrt2 / std::numbers::inv_sqrtpi)

# Where x is 0 the result is defined to be 0, even if the logarithm is not finite.
- name: special_xlog1py
  node: SpecialXlog1PyBackward0
  self: only_where((self != 0) | ~(other <= -1), special_xlog1py(grad, other))
  other: grad * self / (other + 1)

- name: special_xlog1py.self_scalar
  node: SpecialXlog1PyBackward1
  other: grad * self / (other + 1)

- name: special_xlog1py.other_scalar
  node: SpecialXlog1PyBackward2
  self: >
    other.toDouble() <= -1 ? only_where(self != 0, special_xlog1py(grad, other))
                           : special_xlog1py(grad, other)

# A share grows with its bound by the density there.
- name: igamma
  self: refuse_shape_gradient(grad)
  other: grad * gamma_density(self, other)

- name: igammac
  self: refuse_shape_gradient(grad)
  other: -grad * gamma_density(self, other)

# Σₖ ψ(x - k/2), where ψ is the derivative of log Γ
- name: mvlgamma
  self: grad * multivariate_digamma(self, p)
