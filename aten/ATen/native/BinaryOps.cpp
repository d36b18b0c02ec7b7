// Arithmetic on several tensors, element by element. The functors are in functors/Binary.h.
#include <ATen/NativeFunctions.h>
#include <ATen/native/Checks.h>
#include <ATen/native/PointwiseOp.h>

namespace at::native {
namespace {

// The factor of a sum must not change its dtype.
void check_factor(const Scalar& factor, Inputs inputs) {
  if (factor.type() == kLong && factor.equal(1)) return;
  const ScalarType dtype = common_dtype(inputs);
  TORCH_CHECK(
      factor.isBoolean() ? dtype == kBool : isFloatingType(dtype) || !factor.isFloatingPoint(),
      "the factor ", factor, " is a ", factor.type(), ", which does not suit tensors of ", dtype);
  if (!isReducedFloatingType(dtype)) factor.check_fits(dtype);
}

// A bound that the dtype cannot hold would wrap round, and clamp to something else.
Tensor bound_for(const Tensor& self, const Scalar& bound) {
  const ScalarType dtype = native::result_type(self, bound);
  check_domain(Domain::Numbers, dtype);
  bound.check_fits(dtype);
  return detail::wrapped_scalar_tensor(bound);
}

}  // namespace

// [add]
void add(const Tensor& self, const Tensor& other, const Scalar& alpha, Output& into) {
  check_factor(alpha, {self, other});
  pointwise(Pointwise::Add, into, {self, other}, {alpha});
}
// [add]

void sub(const Tensor& self, const Tensor& other, const Scalar& alpha, Output& into) {
  TORCH_CHECK_NOT_IMPLEMENTED(
      self.scalar_type() != kBool && other.scalar_type() != kBool,
      "Bool tensors cannot be subtracted; use logical_xor() or logical_not()");
  check_factor(alpha, {self, other});
  pointwise(Pointwise::Add, into, {self, other}, {-alpha});
}

void rsub(const Tensor& self, const Tensor& other, const Scalar& alpha, Output& into) {
  native::sub(other, self, alpha, into);  // NOLINT(readability-suspicious-call-argument)
}

void mul(const Tensor& self, const Tensor& other, Output& into) {
  pointwise(Pointwise::Mul, into, {self, other});
}

void div(const Tensor& self, const Tensor& other, Output& into) {
  pointwise(Pointwise::Div, into, {self, other});
}

void floor_divide(const Tensor& self, const Tensor& other, Output& into) {
  pointwise(Pointwise::DivFloor, into, {self, other});
}

void remainder(const Tensor& self, const Tensor& other, Output& into) {
  pointwise(Pointwise::Remainder, into, {self, other});
}

void fmod(const Tensor& self, const Tensor& other, Output& into) {
  pointwise(Pointwise::Fmod, into, {self, other});
}

void maximum(const Tensor& self, const Tensor& other, Output& into) {
  pointwise(Pointwise::Maximum, into, {self, other});
}

void minimum(const Tensor& self, const Tensor& other, Output& into) {
  pointwise(Pointwise::Minimum, into, {self, other});
}

void div(const Tensor& self, const Tensor& other, std::optional<std::string_view> rounding_mode,
         Output& into) {
  if (!rounding_mode) return native::div(self, other, into);
  TORCH_CHECK(rounding_mode == "trunc" || rounding_mode == "floor",
              "the rounding mode should be 'trunc' or 'floor', not '", *rounding_mode, "'");
  // Between 16-bit tensors, the quotient is rounded to their precision before it is cut.
  if (rounding_mode == "trunc" && other.numel() > 1 &&
      isReducedFloatingType(common_dtype({self, other}))) {
    return native::trunc(pointwise(Pointwise::Div, {self, other}), into);
  }
  pointwise(rounding_mode == "trunc" ? Pointwise::DivTrunc : Pointwise::DivFloor, into,
            {self, other});
}

void pow(const Tensor& self, const Tensor& exponent, Output& into) {
  pointwise(Pointwise::Pow, into, {self, exponent});
}

void pow(const Tensor& self, const Scalar& exponent, Output& into) {
  const ScalarType dtype = native::result_type(self, exponent);
  TORCH_CHECK(isFloatingType(dtype) || exponent.toDouble() >= 0, "a tensor of ", dtype,
              " cannot be raised to the negative power ", exponent);
  if (!isReducedFloatingType(dtype)) exponent.check_fits(dtype);

  // The common powers have functors that are much quicker than the general one.
  if (dtype == self.scalar_type()) {
    if (exponent.equal(2)) return pointwise(Pointwise::Square, into, {self});
    if (exponent.equal(3)) return pointwise(Pointwise::Cube, into, {self});
    if (exponent.equal(0.5)) return pointwise(Pointwise::Sqrt, into, {self});
    if (exponent.equal(-0.5)) return pointwise(Pointwise::Rsqrt, into, {self});
    if (exponent.equal(-1)) return pointwise(Pointwise::Reciprocal, into, {self});
  }
  const Tensor wrapped = detail::wrapped_scalar_tensor(exponent);
  // Among truth values, only false raised to true is false.
  pointwise(dtype == kBool ? Pointwise::Ge : Pointwise::Pow, into, {self, wrapped});
}

void clamp(const Tensor& self, const std::optional<Scalar>& min, const std::optional<Scalar>& max,
           Output& into) {
  TORCH_CHECK(min || max, "neither `min` nor `max` is given");
  if (!max) return native::clamp_min(self, *min, into);
  if (!min) return native::clamp_max(self, *max, into);
  const Tensor low = bound_for(self, *min);
  const Tensor high = bound_for(self, *max);
  pointwise(Pointwise::Clamp, into, {self, low, high});
}

void clamp_min(const Tensor& self, const Scalar& min, Output& into) {
  native::maximum(self, bound_for(self, min), into);
}

void clamp_max(const Tensor& self, const Scalar& max, Output& into) {
  native::minimum(self, bound_for(self, max), into);
}

void clamp(const Tensor& self, const std::optional<Tensor>& min, const std::optional<Tensor>& max,
           Output& into) {
  TORCH_CHECK(is_given(min) || is_given(max), "neither `min` nor `max` is given");
  if (!is_given(max)) return native::maximum(self, min.value(), into);
  if (!is_given(min)) return native::minimum(self, max.value(), into);
  pointwise(Pointwise::Clamp, into, {self, min.value(), max.value()});
}

void clamp_min(const Tensor& self, const Tensor& min, Output& into) {
  pointwise(Pointwise::Maximum, into, {self, min});
}

void clamp_max(const Tensor& self, const Tensor& max, Output& into) {
  pointwise(Pointwise::Minimum, into, {self, max});
}

void fmax(const Tensor& self, const Tensor& other, Output& into) {
  pointwise(Pointwise::Fmax, into, {self, other});
}

void fmin(const Tensor& self, const Tensor& other, Output& into) {
  pointwise(Pointwise::Fmin, into, {self, other});
}

void atan2(const Tensor& self, const Tensor& other, Output& into) {
  pointwise(Pointwise::Atan2, into, {self, other});
}

void hypot(const Tensor& self, const Tensor& other, Output& into) {
  pointwise(Pointwise::Hypot, into, {self, other});
}

void copysign(const Tensor& self, const Tensor& other, Output& into) {
  pointwise(Pointwise::Copysign, into, {self, other});
}

void logaddexp(const Tensor& self, const Tensor& other, Output& into) {
  pointwise(Pointwise::Logaddexp, into, {self, other});
}

void xlogy(const Tensor& self, const Tensor& other, Output& into) {
  pointwise(Pointwise::Xlogy, into, {self, other});
}

void lerp(const Tensor& self, const Tensor& end, const Tensor& weight, Output& into) {
  check_alike(self, end, "end");
  if (weight.dim() > 0) check_alike(self, weight, "weight");
  check_domain(Domain::Reals, self.scalar_type());
  pointwise(Pointwise::Lerp, into, {self, end, weight});
}

Tensor max(const Tensor& self, const Tensor& other) { return at::maximum(self, other); }

Tensor min(const Tensor& self, const Tensor& other) { return at::minimum(self, other); }

void addcmul(const Tensor& self, const Tensor& tensor1, const Tensor& tensor2, const Scalar& value,
             Output& into) {
  pointwise(Pointwise::Addcmul, into, {self, tensor1, tensor2}, {value});
}

void addcdiv(const Tensor& self, const Tensor& tensor1, const Tensor& tensor2, const Scalar& value,
             Output& into) {
  check_domain(Domain::Reals, common_dtype({tensor1, tensor2}));
  pointwise(Pointwise::Addcdiv, into, {self, tensor1, tensor2}, {value});
}

}  // namespace at::native
