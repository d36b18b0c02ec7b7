// Pointwise operators of one tensor.
//
// Each meta function names a functor of functors/Unary.h, and PointwisePlan.h does the rest. The
// functor's row in stubs/Pointwise.h says which dtypes it takes, and whether integers become
// floating point, as they do for `sin`. The loops are cpu/PointwiseKernel.cpp and
// cuda/jit/Map.cuh.
//
// In PyTorch: ATen/native/UnaryOps.cpp, with its kernels in cpu/UnaryOpsKernel.cpp.
#include <ATen/EmptyTensor.h>
#include <ATen/native/pointwise/PointwisePlan.h>
#include <ATen/ops/pointwise_native.h>

#include <cmath>
#include <numbers>

namespace at::native {
namespace {

// Integers are whole already.
PointwisePlan round_with(Pointwise functor, const Tensor& self, Output& into) {
  if (!isBarebonesUnsignedType(self.scalar_type()))
    check_domain(Domain::Numbers, self.scalar_type());
  return pointwise(self.is_floating_point() ? functor : Pointwise::Identity, into, {self});
}

}  // namespace
}  // namespace at::native

namespace at::meta {

PointwisePlan abs(const Tensor& self, Output& into) {
  TORCH_CHECK(!self.is_complex() || into.may_resize(),
              "the absolute value of a complex number is real, so it cannot be taken in place");
  return pointwise(Pointwise::Abs, into, {self});
}

PointwisePlan neg(const Tensor& self, Output& into) {
  return pointwise(Pointwise::Neg, into, {self});
}

PointwisePlan sign(const Tensor& self, Output& into) {
  TORCH_CHECK_NOT_IMPLEMENTED(!self.is_complex(),
                              "a complex number has no sign; sgn() gives z / |z|");
  return pointwise(Pointwise::Sign, into, {self});
}

// `sgn` differs from `sign` only for complex numbers.
PointwisePlan sgn(const Tensor& self, Output& into) {
  return pointwise(Pointwise::Sign, into, {self});
}

PointwisePlan signbit(const Tensor& self, Output& into) {
  if (isBarebonesUnsignedType(self.scalar_type()))
    return pointwise(Pointwise::Ne, into, {self, self});  // Never.
  return pointwise(Pointwise::Signbit, into, {self});
}

PointwisePlan reciprocal(const Tensor& self, Output& into) {
  return pointwise(Pointwise::Reciprocal, into, {self});
}

PointwisePlan sqrt(const Tensor& self, Output& into) {
  return pointwise(Pointwise::Sqrt, into, {self});
}

PointwisePlan rsqrt(const Tensor& self, Output& into) {
  return pointwise(Pointwise::Rsqrt, into, {self});
}

PointwisePlan exp(const Tensor& self, Output& into) {
  return pointwise(Pointwise::Exp, into, {self});
}

PointwisePlan exp2(const Tensor& self, Output& into) {
  return pointwise(Pointwise::Exp2, into, {self});
}

PointwisePlan expm1(const Tensor& self, Output& into) {
  return pointwise(Pointwise::Expm1, into, {self});
}

PointwisePlan log(const Tensor& self, Output& into) {
  return pointwise(Pointwise::Log, into, {self});
}

PointwisePlan log2(const Tensor& self, Output& into) {
  return pointwise(Pointwise::Log2, into, {self});
}

PointwisePlan log10(const Tensor& self, Output& into) {
  return pointwise(Pointwise::Log10, into, {self});
}

PointwisePlan log1p(const Tensor& self, Output& into) {
  return pointwise(Pointwise::Log1p, into, {self});
}

PointwisePlan sin(const Tensor& self, Output& into) {
  return pointwise(Pointwise::Sin, into, {self});
}

PointwisePlan cos(const Tensor& self, Output& into) {
  return pointwise(Pointwise::Cos, into, {self});
}

PointwisePlan tan(const Tensor& self, Output& into) {
  return pointwise(Pointwise::Tan, into, {self});
}

PointwisePlan asin(const Tensor& self, Output& into) {
  return pointwise(Pointwise::Asin, into, {self});
}

PointwisePlan acos(const Tensor& self, Output& into) {
  return pointwise(Pointwise::Acos, into, {self});
}

PointwisePlan atan(const Tensor& self, Output& into) {
  return pointwise(Pointwise::Atan, into, {self});
}

PointwisePlan sinh(const Tensor& self, Output& into) {
  return pointwise(Pointwise::Sinh, into, {self});
}

PointwisePlan cosh(const Tensor& self, Output& into) {
  return pointwise(Pointwise::Cosh, into, {self});
}

PointwisePlan tanh(const Tensor& self, Output& into) {
  return pointwise(Pointwise::Tanh, into, {self});
}

PointwisePlan asinh(const Tensor& self, Output& into) {
  return pointwise(Pointwise::Asinh, into, {self});
}

PointwisePlan acosh(const Tensor& self, Output& into) {
  return pointwise(Pointwise::Acosh, into, {self});
}

PointwisePlan atanh(const Tensor& self, Output& into) {
  return pointwise(Pointwise::Atanh, into, {self});
}

PointwisePlan erf(const Tensor& self, Output& into) {
  return pointwise(Pointwise::Erf, into, {self});
}

PointwisePlan erfc(const Tensor& self, Output& into) {
  return pointwise(Pointwise::Erfc, into, {self});
}

PointwisePlan erfinv(const Tensor& self, Output& into) {
  return pointwise(Pointwise::Erfinv, into, {self});
}

PointwisePlan lgamma(const Tensor& self, Output& into) {
  return pointwise(Pointwise::Lgamma, into, {self});
}

PointwisePlan digamma(const Tensor& self, Output& into) { return meta::polygamma(0, self, into); }

PointwisePlan frac(const Tensor& self, Output& into) {
  return pointwise(Pointwise::Frac, into, {self});
}

PointwisePlan isnan(const Tensor& self, Output& into) {
  return pointwise(Pointwise::IsNan, into, {self});
}

PointwisePlan isinf(const Tensor& self, Output& into) {
  return pointwise(Pointwise::IsInf, into, {self});
}

PointwisePlan logical_not(const Tensor& self, Output& into) {
  return pointwise(Pointwise::LogicalNot, into, {self});
}

PointwisePlan floor(const Tensor& self, Output& into) {
  return round_with(Pointwise::Floor, self, into);
}

PointwisePlan ceil(const Tensor& self, Output& into) {
  return round_with(Pointwise::Ceil, self, into);
}

PointwisePlan trunc(const Tensor& self, Output& into) {
  return round_with(Pointwise::Trunc, self, into);
}

PointwisePlan round(const Tensor& self, Output& into) {
  return round_with(Pointwise::Round, self, into);
}

// round(x · 10ᵈ) / 10ᵈ. For a negative d it divides first, since 10ᵈ would not be exact.
PointwisePlan round(const Tensor& self, int64_t decimals, Output& into) {
  const double power = std::pow(10.0, std::abs(static_cast<double>(decimals)));
  return pointwise(Pointwise::RoundDecimals, into, {self},
                   {decimals > 0 ? power : 1, decimals > 0 ? 1 : power});
}

PointwisePlan polygamma(int64_t n, const Tensor& self, Output& into) {
  TORCH_CHECK(n >= 0, "there is no derivative of order ", n);
  return pointwise(Pointwise::Polygamma, into, {self}, {n});
}

// With `eps`, the input is first clamped to [eps, 1 - eps]. Without, the bounds are infinite.
PointwisePlan logit(const Tensor& self, std::optional<double> eps, Output& into) {
  const double margin = eps && *eps >= 0 ? *eps : -HUGE_VAL;
  return pointwise(Pointwise::Logit, into, {self}, {margin, 1 - margin});
}

PointwisePlan logit_backward(const Tensor& grad_output, const Tensor& self,
                             std::optional<double> eps, Output& into) {
  const bool clamps = eps && *eps >= 0;
  const double margin = clamps ? *eps : 0;
  return pointwise(Pointwise::LogitBackward, into, {grad_output, self},
                   {margin, 1 - margin, clamps ? 0 : NAN});
}

// An infinity becomes by default the largest finite number of the tensor's own dtype.
PointwisePlan nan_to_num(const Tensor& self, std::optional<double> nan,
                         std::optional<double> posinf, std::optional<double> neginf, Output& into) {
  const ScalarType part = toRealValueType(self.scalar_type());
  if (!isFloatingType(part)) return pointwise(Pointwise::Identity, into, {self});
  const double top = c10::impl::visit_dtype(
      part, []<class T>() { return convert<double>(std::numeric_limits<T>::max()); });
  return pointwise(Pointwise::NanToNum, into, {self},
                   {nan.value_or(0), posinf.value_or(top), neginf.value_or(-top)});
}

// A Bool is a byte that holds 0 or 1, so flipping all its bits would not give a Bool.
PointwisePlan bitwise_not(const Tensor& self, Output& into) {
  return pointwise(self.scalar_type() == kBool ? Pointwise::LogicalNot : Pointwise::BitwiseNot,
                   into, {self});
}

PointwisePlan sigmoid(const Tensor& self, Output& into) {
  return pointwise(Pointwise::Sigmoid, into, {self});
}

// These two gradients go by the result of forward, which is all that their nodes need save.
PointwisePlan sigmoid_backward(const Tensor& grad_output, const Tensor& output, Output& into) {
  return pointwise(Pointwise::SigmoidBackward, into, {grad_output, output});
}

PointwisePlan tanh_backward(const Tensor& grad_output, const Tensor& output, Output& into) {
  return pointwise(Pointwise::TanhBackward, into, {grad_output, output});
}

PointwisePlan deg2rad(const Tensor& self, Output& into) {
  if (!isBarebonesUnsignedType(self.scalar_type())) check_domain(Domain::All, self.scalar_type());
  return meta::mul(self, detail::wrapped_scalar_tensor(std::numbers::pi / 180), into);
}

PointwisePlan rad2deg(const Tensor& self, Output& into) {
  if (!isBarebonesUnsignedType(self.scalar_type())) check_domain(Domain::All, self.scalar_type());
  return meta::mul(self, detail::wrapped_scalar_tensor(180 / std::numbers::pi), into);
}

PointwisePlan sinc(const Tensor& self, Output& into) {
  return pointwise(Pointwise::Sinc, into, {self});
}

}  // namespace at::meta

namespace at::native {

// The composites.

Tensor positive(const Tensor& self) {
  if (self.scalar_type() == kBool) check_domain(Domain::Numbers, kBool);
  return self;
}

Tensor square(const Tensor& self) { return self.pow(2); }
Tensor& square_(Tensor& self) { return self.pow_(2); }

Tensor isposinf(const Tensor& self) {
  return self.isinf() & (self.is_signed() ? self > 0 : self != 0);
}
Tensor isneginf(const Tensor& self) {
  return self.is_signed() ? self.isinf() & (self < 0) : self.isinf();
}
Tensor isfinite(const Tensor& self) { return ~(self.isnan() | self.isinf()); }

// Backward needs the elements that this overwrites, so a graph is given a copy of them.
Tensor& polygamma_(Tensor& self, int64_t n) {
  check_domain(Domain::Reals, self.scalar_type());
  return self.copy_((self.requires_grad() ? self.clone() : self).polygamma(n));
}

}  // namespace at::native
