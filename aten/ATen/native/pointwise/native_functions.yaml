# Arithmetic, comparisons and logic, element by element. ../README.md explains the fields.

# Choosing by a mask

- func: where.self(Tensor condition, Tensor self, Tensor other) -> Tensor
  doc: >
    `self` where `condition` is true, and `other` elsewhere.
  variants: function, method
  out: where.self_out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: where.ScalarSelf(Tensor condition, Scalar self, Tensor other) -> Tensor
  doc: A number where `condition` is true, and `other` elsewhere.

- func: where.ScalarOther(Tensor condition, Tensor self, Scalar other) -> Tensor
  doc: >
    `self` where `condition` is true, and a number elsewhere.
  variants: function, method

- func: where.Scalar(Tensor condition, Scalar self, Scalar other) -> Tensor
  doc: One number where `condition` is true, and another elsewhere.

- func: where(Tensor condition) -> Tensor[]
  doc: The indices of the true elements, as one vector for each dimension.

# Pointwise, of one tensor

- func: abs(Tensor self) -> Tensor
  doc: The absolute value.
  variants: function, method
  inplace: abs_
  out: abs.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
    Sparse: abs_sparse
  tags: core, pointwise

- func: neg(Tensor self) -> Tensor
  doc: The negative.
  variants: function, method
  inplace: neg_
  out: neg.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
    Sparse: neg_sparse
  tags: core, pointwise

- func: positive(Tensor(a) self) -> Tensor(a)
  doc: >
    `self`, unchanged.
  variants: function, method
  tags: pointwise

- func: sign(Tensor self) -> Tensor
  doc: -1, 0 or 1, by the sign.
  variants: function, method
  inplace: sign_
  out: sign.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: sgn(Tensor self) -> Tensor
  doc: >
    `z / |z|`, and 0 at 0. For reals that is `sign`.
  variants: function, method
  inplace: sgn_
  out: sgn.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: signbit(Tensor self) -> Tensor
  doc: Whether the sign bit is set.
  variants: function, method
  out: signbit.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: reciprocal(Tensor self) -> Tensor
  doc: One over each element.
  variants: function, method
  inplace: reciprocal_
  out: reciprocal.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: square(Tensor self) -> Tensor
  doc: Each element times itself.
  variants: function, method
  inplace: square_
  out: square.out
  tags: pointwise

- func: sqrt(Tensor self) -> Tensor
  doc: The square root.
  variants: function, method
  inplace: sqrt_
  out: sqrt.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
    Sparse: sqrt_sparse
  tags: core, pointwise

- func: rsqrt(Tensor self) -> Tensor
  doc: One over the square root.
  variants: function, method
  inplace: rsqrt_
  out: rsqrt.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: exp(Tensor self) -> Tensor
  doc: e raised to each element.
  variants: function, method
  inplace: exp_
  out: exp.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: exp2(Tensor self) -> Tensor
  doc: 2 raised to each element.
  variants: function, method
  inplace: exp2_
  out: exp2.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: expm1(Tensor self) -> Tensor
  doc: >
    `exp(x) - 1`, accurate near zero.
  variants: function, method
  inplace: expm1_
  out: expm1.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: log(Tensor self) -> Tensor
  doc: The natural logarithm.
  variants: function, method
  inplace: log_
  out: log.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: log2(Tensor self) -> Tensor
  doc: The logarithm to base 2.
  variants: function, method
  inplace: log2_
  out: log2.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: log10(Tensor self) -> Tensor
  doc: The logarithm to base 10.
  variants: function, method
  inplace: log10_
  out: log10.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: log1p(Tensor self) -> Tensor
  doc: >
    `log(1 + x)`, accurate near zero.
  variants: function, method
  inplace: log1p_
  out: log1p.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: sin(Tensor self) -> Tensor
  doc: The sine.
  variants: function, method
  inplace: sin_
  out: sin.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: cos(Tensor self) -> Tensor
  doc: The cosine.
  variants: function, method
  inplace: cos_
  out: cos.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: tan(Tensor self) -> Tensor
  doc: The tangent.
  variants: function, method
  inplace: tan_
  out: tan.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: asin(Tensor self) -> Tensor
  doc: The inverse sine.
  variants: function, method
  inplace: asin_
  out: asin.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: acos(Tensor self) -> Tensor
  doc: The inverse cosine.
  variants: function, method
  inplace: acos_
  out: acos.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: atan(Tensor self) -> Tensor
  doc: The inverse tangent.
  variants: function, method
  inplace: atan_
  out: atan.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: sinh(Tensor self) -> Tensor
  doc: The hyperbolic sine.
  variants: function, method
  inplace: sinh_
  out: sinh.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: cosh(Tensor self) -> Tensor
  doc: The hyperbolic cosine.
  variants: function, method
  inplace: cosh_
  out: cosh.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: tanh(Tensor self) -> Tensor
  doc: The hyperbolic tangent.
  variants: function, method
  inplace: tanh_
  out: tanh.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: asinh(Tensor self) -> Tensor
  doc: The inverse hyperbolic sine.
  variants: function, method
  inplace: asinh_
  out: asinh.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: acosh(Tensor self) -> Tensor
  doc: The inverse hyperbolic cosine.
  variants: function, method
  inplace: acosh_
  out: acosh.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: atanh(Tensor self) -> Tensor
  doc: The inverse hyperbolic tangent.
  variants: function, method
  inplace: atanh_
  out: atanh.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: erf(Tensor self) -> Tensor
  doc: The error function.
  variants: function, method
  inplace: erf_
  out: erf.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: erfc(Tensor self) -> Tensor
  doc: One minus the error function.
  variants: function, method
  inplace: erfc_
  out: erfc.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: erfinv(Tensor self) -> Tensor
  doc: The inverse of the error function.
  variants: function, method
  inplace: erfinv_
  out: erfinv.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: lgamma(Tensor self) -> Tensor
  doc: The logarithm of the magnitude of the gamma function.
  variants: function, method
  inplace: lgamma_
  out: lgamma.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: digamma(Tensor self) -> Tensor
  doc: The derivative of `lgamma`.
  variants: function, method
  inplace: digamma_
  out: digamma.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: polygamma(int n, Tensor self) -> Tensor
  doc: The derivative of order `n` of `digamma`.
  variants: function, method
  out: polygamma.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: polygamma_(Tensor(a!) self, int n) -> Tensor(a!)
  doc: The in-place form of `polygamma`, whose arguments come in the other order.
  variants: method
  tags: pointwise

- func: sinc(Tensor self) -> Tensor
  doc: The sine of `pi * x` over `pi * x`, and 1 at 0.
  variants: function, method
  inplace: sinc_
  out: sinc.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: deg2rad(Tensor self) -> Tensor
  doc: Degrees as radians.
  variants: function, method
  inplace: deg2rad_
  out: deg2rad.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: rad2deg(Tensor self) -> Tensor
  doc: Radians as degrees.
  variants: function, method
  inplace: rad2deg_
  out: rad2deg.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: sigmoid(Tensor self) -> Tensor
  doc: The logistic function, `1 / (1 + exp(-x))`.
  variants: function, method
  inplace: sigmoid_
  out: sigmoid.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: logit(Tensor self, float? eps=None) -> Tensor
  doc: The inverse of `sigmoid`, after clamping to `eps` from 0 and 1 if that is given.
  variants: function, method
  inplace: logit_
  out: logit.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: floor(Tensor self) -> Tensor
  doc: Rounds down.
  variants: function, method
  inplace: floor_
  out: floor.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: ceil(Tensor self) -> Tensor
  doc: Rounds up.
  variants: function, method
  inplace: ceil_
  out: ceil.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: trunc(Tensor self) -> Tensor
  doc: Rounds towards zero.
  variants: function, method
  inplace: trunc_
  out: trunc.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: round(Tensor self) -> Tensor
  doc: Rounds to the nearest integer, and to the even one on a tie.
  variants: function, method
  inplace: round_
  out: round.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: round.decimals(Tensor self, *, int decimals) -> Tensor
  doc: Rounds to a number of decimal places, which may be negative.
  variants: function, method
  inplace: round_.decimals
  out: round.decimals_out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: frac(Tensor self) -> Tensor
  doc: What `trunc` cuts off.
  variants: function, method
  inplace: frac_
  out: frac.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: nan_to_num(Tensor self, float? nan=None, float? posinf=None, float? neginf=None) -> Tensor
  doc: Replaces NaN and the infinities, by default with zero and the dtype's extremes.
  variants: function, method
  inplace: nan_to_num_
  out: nan_to_num.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: bitwise_not(Tensor self) -> Tensor
  doc: Inverts every bit.
  variants: function, method
  inplace: bitwise_not_
  out: bitwise_not.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: logical_not(Tensor self) -> Tensor
  doc: Whether each element is zero.
  variants: function, method
  inplace: logical_not_
  out: logical_not.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: isnan(Tensor self) -> Tensor
  doc: Whether each element is NaN.
  variants: function, method
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
    Sparse: isnan_sparse
  tags: core, pointwise

- func: isinf(Tensor self) -> Tensor
  doc: Whether each element is infinite.
  variants: function, method
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
    Sparse: isinf_sparse
  tags: core, pointwise

- func: isposinf(Tensor self) -> Tensor
  doc: Whether each element is positive infinity.
  variants: function, method
  tags: pointwise

- func: isneginf(Tensor self) -> Tensor
  doc: Whether each element is negative infinity.
  variants: function, method
  tags: pointwise

- func: isfinite(Tensor self) -> Tensor
  doc: Whether each element is neither NaN nor infinite.
  variants: function, method
  tags: pointwise

- func: isreal(Tensor self) -> Tensor
  doc: Whether each imaginary part is 0.
  variants: function, method

- func: angle(Tensor self) -> Tensor
  doc: The argument of a complex number, from -π to π.
  variants: function, method
  out: angle.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: _conj_physical(Tensor self) -> Tensor
  doc: The complex conjugate, in new memory.
  variants: function, method
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: conj_physical(Tensor self) -> Tensor
  doc: The complex conjugate, in new memory and not as a view. A real tensor is its own.
  variants: function, method
  inplace: conj_physical_
  out: conj_physical.out
  tags: pointwise

- func: complex(Tensor real, Tensor imag) -> Tensor
  doc: The complex numbers with these parts.
  out: complex.out
  dispatch:
    CompositeExplicitAutograd: complex

- func: polar(Tensor abs, Tensor angle) -> Tensor
  doc: The complex numbers with these absolute values and arguments.
  out: polar.out
  dispatch:
    CompositeExplicitAutograd: polar

# Pointwise, of several

- func: add.Tensor(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor
  doc: >
    `self + alpha * other`.
  variants: function, method
  inplace: add_.Tensor
  out: add.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
    Sparse: add_sparse
  tags: core, pointwise

- func: add.Scalar(Tensor self, Scalar other, Scalar alpha=1) -> Tensor
  doc: >
    `self + alpha * other`.
  variants: function, method
  wraps: add.Tensor
  inplace: add_.Scalar
  tags: core, pointwise

- func: sub.Tensor(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor
  doc: >
    `self - alpha * other`.
  variants: function, method
  inplace: sub_.Tensor
  out: sub.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
    Sparse: sub_sparse
  tags: core, pointwise

- func: sub.Scalar(Tensor self, Scalar other, Scalar alpha=1) -> Tensor
  doc: >
    `self - alpha * other`.
  variants: function, method
  wraps: sub.Tensor
  inplace: sub_.Scalar
  tags: core, pointwise

- func: rsub.Tensor(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor
  doc: >
    `other - alpha * self`.
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise

- func: rsub.Scalar(Tensor self, Scalar other, Scalar alpha=1) -> Tensor
  doc: >
    `other - alpha * self`.
  wraps: rsub.Tensor
  tags: pointwise

- func: mul.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The product.
  variants: function, method
  inplace: mul_.Tensor
  out: mul.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
    Sparse: mul_sparse
  tags: core, pointwise

- func: mul.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The product.
  variants: function, method
  wraps: mul.Tensor
  inplace: mul_.Scalar
  tags: core, pointwise

- func: div.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The quotient, as a real number even for integers.
  variants: function, method
  inplace: div_.Tensor
  out: div.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
    Sparse: div_sparse
  tags: core, pointwise

- func: div.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The quotient, as a real number even for integers.
  variants: function, method
  wraps: div.Tensor
  inplace: div_.Scalar
  tags: core, pointwise

- func: div.Tensor_mode(Tensor self, Tensor other, *, str? rounding_mode) -> Tensor
  doc: >
    The quotient, rounded as `rounding_mode` says: "trunc", "floor" or not at all.
  variants: function, method
  inplace: div_.Tensor_mode
  out: div.out_mode
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: div.Scalar_mode(Tensor self, Scalar other, *, str? rounding_mode) -> Tensor
  doc: >
    The quotient, rounded as `rounding_mode` says: "trunc", "floor" or not at all.
  variants: function, method
  wraps: div.Tensor_mode
  inplace: div_.Scalar_mode
  tags: core, pointwise

- func: floor_divide(Tensor self, Tensor other) -> Tensor
  doc: The quotient rounded down, as Python's `//` gives it.
  variants: function, method
  inplace: floor_divide_.Tensor
  out: floor_divide.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise

- func: floor_divide.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The quotient rounded down, as Python's `//` gives it.
  variants: function, method
  wraps: floor_divide
  inplace: floor_divide_.Scalar

- func: remainder.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The remainder with the sign of the divisor, as Python's `%` gives it.
  variants: function, method
  inplace: remainder_.Tensor
  out: remainder.Tensor_out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: remainder.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The remainder with the sign of the divisor, as Python's `%` gives it.
  variants: function, method
  wraps: remainder.Tensor
  inplace: remainder_.Scalar
  out: remainder.Scalar_out
  tags: core, pointwise

- func: remainder.Scalar_Tensor(Scalar self, Tensor other) -> Tensor
  doc: The remainder with the sign of the divisor, as Python's `%` gives it.
  wraps: remainder.Tensor
  tags: pointwise

- func: fmod.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The remainder with the sign of the dividend, as C gives it.
  variants: function, method
  inplace: fmod_.Tensor
  out: fmod.Tensor_out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: fmod.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The remainder with the sign of the dividend, as C gives it.
  variants: function, method
  wraps: fmod.Tensor
  inplace: fmod_.Scalar
  out: fmod.Scalar_out
  tags: core, pointwise

- func: pow.Tensor_Scalar(Tensor self, Scalar exponent) -> Tensor
  doc: >
    `self` raised to `exponent`.
  variants: function, method
  inplace: pow_.Scalar
  out: pow.Tensor_Scalar_out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
    Sparse: pow_sparse
  tags: core, pointwise

- func: pow.Tensor_Tensor(Tensor self, Tensor exponent) -> Tensor
  doc: >
    `self` raised to `exponent`.
  variants: function, method
  inplace: pow_.Tensor
  out: pow.Tensor_Tensor_out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: pow.Scalar(Scalar self, Tensor exponent) -> Tensor
  doc: A number raised to each element of `exponent`.
  wraps: pow.Tensor_Tensor
  out: pow.Scalar_out
  tags: core, pointwise

- func: maximum(Tensor self, Tensor other) -> Tensor
  doc: The larger of each pair. NaN wins.
  variants: function, method
  out: maximum.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: minimum(Tensor self, Tensor other) -> Tensor
  doc: The smaller of each pair. NaN wins.
  variants: function, method
  out: minimum.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: clamp(Tensor self, Scalar? min=None, Scalar? max=None) -> Tensor
  doc: Limits each element to the range from `min` to `max`.
  cpp_required: min
  variants: function, method
  inplace: clamp_
  out: clamp.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: clamp.Tensor(Tensor self, Tensor? min=None, Tensor? max=None) -> Tensor
  doc: Limits each element to its own range.
  variants: function, method
  inplace: clamp_.Tensor
  out: clamp.Tensor_out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: clamp_min(Tensor self, Scalar min) -> Tensor
  doc: Raises each element to at least `min`.
  variants: function, method
  inplace: clamp_min_
  out: clamp_min.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: clamp_max(Tensor self, Scalar max) -> Tensor
  doc: Lowers each element to at most `max`.
  variants: function, method
  inplace: clamp_max_
  out: clamp_max.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: clamp_min.Tensor(Tensor self, Tensor min) -> Tensor
  doc: Raises each element to at least its own `min`.
  variants: function, method
  inplace: clamp_min_.Tensor
  out: clamp_min.Tensor_out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: clamp_max.Tensor(Tensor self, Tensor max) -> Tensor
  doc: Lowers each element to at most its own `max`.
  variants: function, method
  inplace: clamp_max_.Tensor
  out: clamp_max.Tensor_out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: fmax(Tensor self, Tensor other) -> Tensor
  doc: The larger of each pair. NaN loses.
  variants: function, method
  out: fmax.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: fmin(Tensor self, Tensor other) -> Tensor
  doc: The smaller of each pair. NaN loses.
  variants: function, method
  out: fmin.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: atan2(Tensor self, Tensor other) -> Tensor
  doc: The angle of the point whose y is `self` and whose x is `other`.
  variants: function, method
  inplace: atan2_
  out: atan2.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: hypot(Tensor self, Tensor other) -> Tensor
  doc: The distance of the point (`self`, `other`) from the origin.
  variants: function, method
  inplace: hypot_
  out: hypot.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: copysign.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The magnitude of `self` with the sign of `other`.
  variants: function, method
  inplace: copysign_.Tensor
  out: copysign.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: copysign.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The magnitude of `self` with the sign of `other`.
  variants: function, method
  wraps: copysign.Tensor
  inplace: copysign_.Scalar
  out: copysign.Scalar_out
  tags: pointwise

- func: logaddexp(Tensor self, Tensor other) -> Tensor
  doc: >
    `log(exp(self) + exp(other))`, computed without overflow.
  variants: function, method
  out: logaddexp.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: logaddexp2(Tensor self, Tensor other) -> Tensor
  doc: >
    `log2(2^self + 2^other)`, with no overflow.
  variants: function, method
  out: logaddexp2.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: ldexp.Tensor(Tensor self, Tensor other) -> Tensor
  doc: >
    `self` times 2 to the power `other`.
  variants: function, method
  inplace: ldexp_
  out: ldexp.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: gcd(Tensor self, Tensor other) -> Tensor
  doc: The greatest common divisor of two integers.
  variants: function, method
  inplace: gcd_
  out: gcd.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: lcm(Tensor self, Tensor other) -> Tensor
  doc: The least common multiple of two integers.
  variants: function, method
  inplace: lcm_
  out: lcm.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: float_power.Tensor_Tensor(Tensor self, Tensor exponent) -> Tensor
  doc: >
    `pow`, in Double.
  variants: function, method
  inplace: float_power_.Tensor
  out: float_power.Tensor_Tensor_out
  tags: pointwise

- func: float_power.Tensor_Scalar(Tensor self, Scalar exponent) -> Tensor
  doc: >
    `pow` with a number as the exponent, in Double.
  variants: function, method
  inplace: float_power_.Scalar
  out: float_power.Tensor_Scalar_out
  tags: pointwise

- func: float_power.Scalar(Scalar self, Tensor exponent) -> Tensor
  doc: >
    `pow` with a number as the base, in Double.
  out: float_power.Scalar_out
  tags: pointwise

- func: heaviside(Tensor self, Tensor values) -> Tensor
  doc: 0 below zero, 1 above it, and `values` at it.
  variants: function, method
  inplace: heaviside_
  out: heaviside.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: xlogy.Tensor(Tensor self, Tensor other) -> Tensor
  doc: >
    `self * log(other)`, which is zero where `self` is.
  variants: function, method
  inplace: xlogy_.Tensor
  out: xlogy.OutTensor
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: xlogy.Scalar_Self(Scalar self, Tensor other) -> Tensor
  doc: >
    `self * log(other)`, which is zero where `self` is.
  wraps: xlogy.Tensor
  out: xlogy.OutScalar_Self
  tags: pointwise

- func: xlogy.Scalar_Other(Tensor self, Scalar other) -> Tensor
  doc: >
    `self * log(other)`, which is zero where `self` is.
  variants: function, method
  wraps: xlogy.Tensor
  inplace: xlogy_.Scalar_Other
  out: xlogy.OutScalar_Other
  tags: pointwise

- func: lerp.Tensor(Tensor self, Tensor end, Tensor weight) -> Tensor
  doc: The point that is `weight` of the way from `self` to `end`.
  variants: function, method
  inplace: lerp_.Tensor
  out: lerp.Tensor_out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: lerp.Scalar(Tensor self, Tensor end, Scalar weight) -> Tensor
  doc: The point that is `weight` of the way from `self` to `end`.
  variants: function, method
  wraps: lerp.Tensor
  inplace: lerp_.Scalar
  out: lerp.Scalar_out
  tags: pointwise

- func: addcmul(Tensor self, Tensor tensor1, Tensor tensor2, *, Scalar value=1) -> Tensor
  doc: >
    `self + value * tensor1 * tensor2`.
  variants: function, method
  inplace: addcmul_
  out: addcmul.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: addcdiv(Tensor self, Tensor tensor1, Tensor tensor2, *, Scalar value=1) -> Tensor
  doc: >
    `self + value * tensor1 / tensor2`.
  variants: function, method
  inplace: addcdiv_
  out: addcdiv.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: bitwise_and.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The bits that both have.
  variants: function, method
  inplace: bitwise_and_.Tensor
  out: bitwise_and.Tensor_out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: bitwise_and.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The bits that both have.
  variants: function, method
  wraps: bitwise_and.Tensor
  inplace: bitwise_and_.Scalar
  out: bitwise_and.Scalar_out
  tags: core, pointwise

- func: bitwise_and.Scalar_Tensor(Scalar self, Tensor other) -> Tensor
  doc: The bits that both have.
  wraps: bitwise_and.Tensor
  tags: pointwise

- func: bitwise_or.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The bits that either has.
  variants: function, method
  inplace: bitwise_or_.Tensor
  out: bitwise_or.Tensor_out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: bitwise_or.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The bits that either has.
  variants: function, method
  wraps: bitwise_or.Tensor
  inplace: bitwise_or_.Scalar
  out: bitwise_or.Scalar_out
  tags: core, pointwise

- func: bitwise_or.Scalar_Tensor(Scalar self, Tensor other) -> Tensor
  doc: The bits that either has.
  wraps: bitwise_or.Tensor
  tags: pointwise

- func: bitwise_xor.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The bits that only one has.
  variants: function, method
  inplace: bitwise_xor_.Tensor
  out: bitwise_xor.Tensor_out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: bitwise_xor.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The bits that only one has.
  variants: function, method
  wraps: bitwise_xor.Tensor
  inplace: bitwise_xor_.Scalar
  out: bitwise_xor.Scalar_out
  tags: core, pointwise

- func: bitwise_xor.Scalar_Tensor(Scalar self, Tensor other) -> Tensor
  doc: The bits that only one has.
  wraps: bitwise_xor.Tensor
  tags: pointwise

- func: bitwise_left_shift.Tensor(Tensor self, Tensor other) -> Tensor
  doc: Shifts the bits of `self` up.
  variants: function, method
  inplace: bitwise_left_shift_.Tensor
  out: bitwise_left_shift.Tensor_out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: bitwise_left_shift.Tensor_Scalar(Tensor self, Scalar other) -> Tensor
  doc: Shifts the bits of `self` up.
  variants: function, method
  wraps: bitwise_left_shift.Tensor
  inplace: bitwise_left_shift_.Tensor_Scalar
  out: bitwise_left_shift.Tensor_Scalar_out
  tags: pointwise

- func: bitwise_left_shift.Scalar_Tensor(Scalar self, Tensor other) -> Tensor
  doc: Shifts the bits of `self` up.
  wraps: bitwise_left_shift.Tensor
  tags: pointwise

- func: bitwise_right_shift.Tensor(Tensor self, Tensor other) -> Tensor
  doc: Shifts the bits of `self` down, keeping the sign.
  variants: function, method
  inplace: bitwise_right_shift_.Tensor
  out: bitwise_right_shift.Tensor_out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: bitwise_right_shift.Tensor_Scalar(Tensor self, Scalar other) -> Tensor
  doc: Shifts the bits of `self` down, keeping the sign.
  variants: function, method
  wraps: bitwise_right_shift.Tensor
  inplace: bitwise_right_shift_.Tensor_Scalar
  out: bitwise_right_shift.Tensor_Scalar_out
  tags: pointwise

- func: bitwise_right_shift.Scalar_Tensor(Scalar self, Tensor other) -> Tensor
  doc: Shifts the bits of `self` down, keeping the sign.
  wraps: bitwise_right_shift.Tensor
  tags: pointwise

- func: logical_and(Tensor self, Tensor other) -> Tensor
  doc: Whether neither is zero.
  variants: function, method
  inplace: logical_and_
  out: logical_and.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: logical_or(Tensor self, Tensor other) -> Tensor
  doc: Whether either is not zero.
  variants: function, method
  inplace: logical_or_
  out: logical_or.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: logical_xor(Tensor self, Tensor other) -> Tensor
  doc: Whether exactly one is zero.
  variants: function, method
  inplace: logical_xor_
  out: logical_xor.out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

# Comparisons

- func: eq.Tensor(Tensor self, Tensor other) -> Tensor
  doc: Whether they are equal.
  variants: function, method
  inplace: eq_.Tensor
  out: eq.Tensor_out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: eq.Scalar(Tensor self, Scalar other) -> Tensor
  doc: Whether they are equal.
  variants: function, method
  wraps: eq.Tensor
  inplace: eq_.Scalar
  out: eq.Scalar_out
  tags: core, pointwise

- func: ne.Tensor(Tensor self, Tensor other) -> Tensor
  doc: Whether they differ.
  variants: function, method
  inplace: ne_.Tensor
  out: ne.Tensor_out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: ne.Scalar(Tensor self, Scalar other) -> Tensor
  doc: Whether they differ.
  variants: function, method
  wraps: ne.Tensor
  inplace: ne_.Scalar
  out: ne.Scalar_out
  tags: core, pointwise

- func: lt.Tensor(Tensor self, Tensor other) -> Tensor
  doc: Whether `self` is less.
  variants: function, method
  inplace: lt_.Tensor
  out: lt.Tensor_out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: lt.Scalar(Tensor self, Scalar other) -> Tensor
  doc: Whether `self` is less.
  variants: function, method
  wraps: lt.Tensor
  inplace: lt_.Scalar
  out: lt.Scalar_out
  tags: core, pointwise

- func: le.Tensor(Tensor self, Tensor other) -> Tensor
  doc: Whether `self` is less or equal.
  variants: function, method
  inplace: le_.Tensor
  out: le.Tensor_out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: le.Scalar(Tensor self, Scalar other) -> Tensor
  doc: Whether `self` is less or equal.
  variants: function, method
  wraps: le.Tensor
  inplace: le_.Scalar
  out: le.Scalar_out
  tags: core, pointwise

- func: gt.Tensor(Tensor self, Tensor other) -> Tensor
  doc: Whether `self` is greater.
  variants: function, method
  inplace: gt_.Tensor
  out: gt.Tensor_out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: gt.Scalar(Tensor self, Scalar other) -> Tensor
  doc: Whether `self` is greater.
  variants: function, method
  wraps: gt.Tensor
  inplace: gt_.Scalar
  out: gt.Scalar_out
  tags: core, pointwise

- func: ge.Tensor(Tensor self, Tensor other) -> Tensor
  doc: Whether `self` is greater or equal.
  variants: function, method
  inplace: ge_.Tensor
  out: ge.Tensor_out
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: core, pointwise

- func: ge.Scalar(Tensor self, Scalar other) -> Tensor
  doc: Whether `self` is greater or equal.
  variants: function, method
  wraps: ge.Tensor
  inplace: ge_.Scalar
  out: ge.Scalar_out
  tags: core, pointwise

- func: isclose(Tensor self, Tensor other, float rtol=1e-05, float atol=1e-08, bool equal_nan=False) -> Tensor
  doc: Whether `self` is within `atol + rtol * abs(other)` of `other`.
  variants: function, method

- func: allclose(Tensor self, Tensor other, float rtol=1e-05, float atol=1e-08, bool equal_nan=False) -> bool
  doc: Whether `isclose` holds everywhere.
  variants: function, method
  dispatch:
    CompositeExplicitAutograd: allclose
  tags: data_dependent_output

- func: equal(Tensor self, Tensor other) -> bool
  doc: Whether the sizes and all the elements are equal.
  variants: function, method
  dispatch:
    CompositeExplicitAutograd: equal
  tags: pointwise, data_dependent_output

# Other names

- func: absolute(Tensor self) -> Tensor
  doc: The same as `abs`.
  variants: function, method
  alias_of: abs
  inplace: absolute_
  out: absolute.out

- func: negative(Tensor self) -> Tensor
  doc: The same as `neg`.
  variants: function, method
  alias_of: neg
  inplace: negative_
  out: negative.out

- func: fix(Tensor self) -> Tensor
  doc: The same as `trunc`.
  variants: function, method
  alias_of: trunc
  inplace: fix_
  out: fix.out

- func: arcsin(Tensor self) -> Tensor
  doc: The same as `asin`.
  variants: function, method
  alias_of: asin
  inplace: arcsin_
  out: arcsin.out

- func: arccos(Tensor self) -> Tensor
  doc: The same as `acos`.
  variants: function, method
  alias_of: acos
  inplace: arccos_
  out: arccos.out

- func: arctan(Tensor self) -> Tensor
  doc: The same as `atan`.
  variants: function, method
  alias_of: atan
  inplace: arctan_
  out: arctan.out

- func: arcsinh(Tensor self) -> Tensor
  doc: The same as `asinh`.
  variants: function, method
  alias_of: asinh
  inplace: arcsinh_
  out: arcsinh.out

- func: arccosh(Tensor self) -> Tensor
  doc: The same as `acosh`.
  variants: function, method
  alias_of: acosh
  inplace: arccosh_
  out: arccosh.out

- func: arctanh(Tensor self) -> Tensor
  doc: The same as `atanh`.
  variants: function, method
  alias_of: atanh
  inplace: arctanh_
  out: arctanh.out

- func: arctan2(Tensor self, Tensor other) -> Tensor
  doc: The same as `atan2`.
  variants: function, method
  alias_of: atan2
  inplace: arctan2_
  out: arctan2.out

- func: clip(Tensor self, Scalar? min=None, Scalar? max=None) -> Tensor
  doc: The same as `clamp`.
  variants: function, method
  alias_of: clamp
  cpp_required: min
  inplace: clip_
  out: clip.out
  tags: pointwise

- func: clip.Tensor(Tensor self, Tensor? min=None, Tensor? max=None) -> Tensor
  doc: The same as `clamp`.
  variants: function, method
  alias_of: clamp.Tensor
  inplace: clip_.Tensor
  out: clip.Tensor_out
  tags: pointwise

- func: subtract.Tensor(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor
  doc: The same as `sub`.
  variants: function, method
  alias_of: sub.Tensor
  inplace: subtract_.Tensor
  out: subtract.out

- func: subtract.Scalar(Tensor self, Scalar other, Scalar alpha=1) -> Tensor
  doc: The same as `sub`.
  variants: function, method
  alias_of: sub.Scalar
  inplace: subtract_.Scalar

- func: multiply.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The same as `mul`.
  variants: function, method
  alias_of: mul.Tensor
  inplace: multiply_.Tensor
  out: multiply.out

- func: multiply.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The same as `mul`.
  variants: function, method
  alias_of: mul.Scalar
  inplace: multiply_.Scalar

- func: divide.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The same as `div`.
  variants: function, method
  alias_of: div.Tensor
  inplace: divide_.Tensor
  out: divide.out

- func: divide.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The same as `div`.
  variants: function, method
  alias_of: div.Scalar
  inplace: divide_.Scalar

- func: divide.Tensor_mode(Tensor self, Tensor other, *, str? rounding_mode) -> Tensor
  doc: The same as `div`.
  variants: function, method
  alias_of: div.Tensor_mode
  inplace: divide_.Tensor_mode
  out: divide.out_mode

- func: divide.Scalar_mode(Tensor self, Scalar other, *, str? rounding_mode) -> Tensor
  doc: The same as `div`.
  variants: function, method
  alias_of: div.Scalar_mode
  inplace: divide_.Scalar_mode

- func: true_divide.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The same as `div`.
  variants: function, method
  alias_of: div.Tensor
  inplace: true_divide_.Tensor
  out: true_divide.out
  tags: pointwise

- func: true_divide.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The same as `div`.
  variants: function, method
  alias_of: div.Scalar
  inplace: true_divide_.Scalar

- func: not_equal.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The same as `ne`.
  variants: function, method
  alias_of: ne.Tensor
  inplace: not_equal_.Tensor
  out: not_equal.Tensor_out

- func: not_equal.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The same as `ne`.
  variants: function, method
  alias_of: ne.Scalar
  inplace: not_equal_.Scalar
  out: not_equal.Scalar_out

- func: less.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The same as `lt`.
  variants: function, method
  alias_of: lt.Tensor
  inplace: less_.Tensor
  out: less.Tensor_out

- func: less.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The same as `lt`.
  variants: function, method
  alias_of: lt.Scalar
  inplace: less_.Scalar
  out: less.Scalar_out

- func: less_equal.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The same as `le`.
  variants: function, method
  alias_of: le.Tensor
  inplace: less_equal_.Tensor
  out: less_equal.Tensor_out

- func: less_equal.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The same as `le`.
  variants: function, method
  alias_of: le.Scalar
  inplace: less_equal_.Scalar
  out: less_equal.Scalar_out

- func: greater.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The same as `gt`.
  variants: function, method
  alias_of: gt.Tensor
  inplace: greater_.Tensor
  out: greater.Tensor_out

- func: greater.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The same as `gt`.
  variants: function, method
  alias_of: gt.Scalar
  inplace: greater_.Scalar
  out: greater.Scalar_out

- func: greater_equal.Tensor(Tensor self, Tensor other) -> Tensor
  doc: The same as `ge`.
  variants: function, method
  alias_of: ge.Tensor
  inplace: greater_equal_.Tensor
  out: greater_equal.Tensor_out

- func: greater_equal.Scalar(Tensor self, Scalar other) -> Tensor
  doc: The same as `ge`.
  variants: function, method
  alias_of: ge.Scalar
  inplace: greater_equal_.Scalar
  out: greater_equal.Scalar_out

# The gradients of `logit`, `tanh` and `sigmoid`, each in one pass

- func: logit_backward(Tensor grad_output, Tensor self, float? eps=None) -> Tensor
  doc: The gradient of `logit`.
  module: nn
  out: logit_backward.grad_input
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: tanh_backward(Tensor grad_output, Tensor output) -> Tensor
  doc: The gradient of `tanh`, from its result.
  module: nn
  out: tanh_backward.grad_input
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise

- func: sigmoid_backward(Tensor grad_output, Tensor output) -> Tensor
  doc: The gradient of `sigmoid`, from its result.
  module: nn
  out: sigmoid_backward.grad_input
  structured: PointwisePlan
  dispatch:
    CPU, CUDA: run_pointwise
  tags: pointwise
