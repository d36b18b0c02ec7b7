// Pointwise operators of one tensor. Their arithmetic is in functors/Unary.h.
#include <ATen/NativeFunctions.h>
#include <ATen/native/PointwiseOp.h>

#include <cmath>
#include <numbers>

namespace at::native {
namespace {

// Integers are whole already.
void round_with(Pointwise functor, const Tensor& self, Output& into) {
  check_domain(Domain::Numbers, self.scalar_type());
  pointwise(self.is_floating_point() ? functor : Pointwise::Identity, into, {self});
}

}  // namespace

void abs(const Tensor& self, Output& into) { pointwise(Pointwise::Abs, into, {self}); }
void neg(const Tensor& self, Output& into) { pointwise(Pointwise::Neg, into, {self}); }
void sign(const Tensor& self, Output& into) { pointwise(Pointwise::Sign, into, {self}); }
void sgn(const Tensor& self, Output& into) { native::sign(self, into); }
void signbit(const Tensor& self, Output& into) { pointwise(Pointwise::Signbit, into, {self}); }
void reciprocal(const Tensor& self, Output& into) {
  pointwise(Pointwise::Reciprocal, into, {self});
}
void sqrt(const Tensor& self, Output& into) { pointwise(Pointwise::Sqrt, into, {self}); }
void rsqrt(const Tensor& self, Output& into) { pointwise(Pointwise::Rsqrt, into, {self}); }
void exp(const Tensor& self, Output& into) { pointwise(Pointwise::Exp, into, {self}); }
void exp2(const Tensor& self, Output& into) { pointwise(Pointwise::Exp2, into, {self}); }
void expm1(const Tensor& self, Output& into) { pointwise(Pointwise::Expm1, into, {self}); }
void log(const Tensor& self, Output& into) { pointwise(Pointwise::Log, into, {self}); }
void log2(const Tensor& self, Output& into) { pointwise(Pointwise::Log2, into, {self}); }
void log10(const Tensor& self, Output& into) { pointwise(Pointwise::Log10, into, {self}); }
void log1p(const Tensor& self, Output& into) { pointwise(Pointwise::Log1p, into, {self}); }
void sin(const Tensor& self, Output& into) { pointwise(Pointwise::Sin, into, {self}); }
void cos(const Tensor& self, Output& into) { pointwise(Pointwise::Cos, into, {self}); }
void tan(const Tensor& self, Output& into) { pointwise(Pointwise::Tan, into, {self}); }
void asin(const Tensor& self, Output& into) { pointwise(Pointwise::Asin, into, {self}); }
void acos(const Tensor& self, Output& into) { pointwise(Pointwise::Acos, into, {self}); }
void atan(const Tensor& self, Output& into) { pointwise(Pointwise::Atan, into, {self}); }
void sinh(const Tensor& self, Output& into) { pointwise(Pointwise::Sinh, into, {self}); }
void cosh(const Tensor& self, Output& into) { pointwise(Pointwise::Cosh, into, {self}); }
void tanh(const Tensor& self, Output& into) { pointwise(Pointwise::Tanh, into, {self}); }
void asinh(const Tensor& self, Output& into) { pointwise(Pointwise::Asinh, into, {self}); }
void acosh(const Tensor& self, Output& into) { pointwise(Pointwise::Acosh, into, {self}); }
void atanh(const Tensor& self, Output& into) { pointwise(Pointwise::Atanh, into, {self}); }
void erf(const Tensor& self, Output& into) { pointwise(Pointwise::Erf, into, {self}); }
void erfc(const Tensor& self, Output& into) { pointwise(Pointwise::Erfc, into, {self}); }
void erfinv(const Tensor& self, Output& into) { pointwise(Pointwise::Erfinv, into, {self}); }
void lgamma(const Tensor& self, Output& into) { pointwise(Pointwise::Lgamma, into, {self}); }
void digamma(const Tensor& self, Output& into) { native::polygamma(0, self, into); }
void frac(const Tensor& self, Output& into) { pointwise(Pointwise::Frac, into, {self}); }
void logical_not(const Tensor& self, Output& into) {
  pointwise(Pointwise::LogicalNot, into, {self});
}

void floor(const Tensor& self, Output& into) { round_with(Pointwise::Floor, self, into); }
void ceil(const Tensor& self, Output& into) { round_with(Pointwise::Ceil, self, into); }
void trunc(const Tensor& self, Output& into) { round_with(Pointwise::Trunc, self, into); }
void round(const Tensor& self, Output& into) { round_with(Pointwise::Round, self, into); }

void round(const Tensor& self, int64_t decimals, Output& into) {
  const double power = std::pow(10.0, std::abs(static_cast<double>(decimals)));
  pointwise(Pointwise::RoundDecimals, into, {self},
            {decimals > 0 ? power : 1, decimals > 0 ? 1 : power});
}

void polygamma(int64_t n, const Tensor& self, Output& into) {
  TORCH_CHECK(n >= 0, "there is no derivative of order ", n);
  pointwise(Pointwise::Polygamma, into, {self}, {n});
}

Tensor sinc(const Tensor& self) {
  const bool is_narrow = isReducedFloatingType(self.scalar_type());
  const Tensor angle = (is_narrow ? self.to(kFloat) : self) * std::numbers::pi;
  const Tensor result = (angle.sin() / angle).masked_fill_(angle == 0, 1);
  return is_narrow ? result.to(self.scalar_type()) : result;
}

Tensor deg2rad(const Tensor& self) { return self * (std::numbers::pi / 180); }
Tensor rad2deg(const Tensor& self) { return self * (180 / std::numbers::pi); }

Tensor heaviside(const Tensor& self, const Tensor& values) {
  TORCH_CHECK(self.scalar_type() == values.scalar_type(), "`values` is ", values.scalar_type(),
              ", but ", self.scalar_type(), " is needed; convert it with to()");
  return at::where(self == 0, values, self > 0);
}

void logit(const Tensor& self, std::optional<double> eps, Output& into) {
  const double margin = eps && *eps >= 0 ? *eps : -HUGE_VAL;
  pointwise(Pointwise::Logit, into, {self}, {margin, 1 - margin});
}

void nan_to_num(const Tensor& self, std::optional<double> nan, std::optional<double> posinf,
                std::optional<double> neginf, Output& into) {
  if (!self.is_floating_point()) return pointwise(Pointwise::Identity, into, {self});
  const double top = c10::impl::visit_dtype(
      self.scalar_type(), []<class T>() { return convert<double>(std::numeric_limits<T>::max()); });
  pointwise(Pointwise::NanToNum, into, {self},
            {nan.value_or(0), posinf.value_or(top), neginf.value_or(-top)});
}

void bitwise_not(const Tensor& self, Output& into) {
  pointwise(self.scalar_type() == kBool ? Pointwise::LogicalNot : Pointwise::BitwiseNot, into,
            {self});
}

Tensor positive(const Tensor& self) {
  check_domain(Domain::Numbers, self.scalar_type());
  return self;
}

Tensor square(const Tensor& self) { return self.pow(2); }
Tensor& square_(Tensor& self) { return self.pow_(2); }

Tensor isnan(const Tensor& self) { return pointwise(Pointwise::IsNan, {self}); }
Tensor isinf(const Tensor& self) { return pointwise(Pointwise::IsInf, {self}); }
Tensor isposinf(const Tensor& self) { return self.isinf() & (self > 0); }
Tensor isneginf(const Tensor& self) { return self.isinf() & (self < 0); }
Tensor isfinite(const Tensor& self) { return ~(self.isnan() | self.isinf()); }

}  // namespace at::native
