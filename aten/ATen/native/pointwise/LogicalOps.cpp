// Comparisons, operators on bits and truth values, and `where`.
//
// A comparison promotes its operands as arithmetic does, and only its result is Bool. The functors
// are in functors/Binary.h, and PointwisePlan.h runs them.
//
// In PyTorch: ATen/native/BinaryOps.cpp and TensorCompare.cpp.
#include <ATen/native/Checks.h>
#include <ATen/native/pointwise/PointwisePlan.h>
#include <ATen/ops/copy.h>
#include <ATen/ops/factories.h>
#include <ATen/ops/pointwise.h>
#include <ATen/ops/pointwise_native.h>

namespace at::meta {

PointwisePlan eq(const Tensor& self, const Tensor& other, Output& into) {
  return pointwise(Pointwise::Eq, into, {self, other});
}

PointwisePlan ne(const Tensor& self, const Tensor& other, Output& into) {
  return pointwise(Pointwise::Ne, into, {self, other});
}

PointwisePlan lt(const Tensor& self, const Tensor& other, Output& into) {
  return pointwise(Pointwise::Lt, into, {self, other});
}

PointwisePlan le(const Tensor& self, const Tensor& other, Output& into) {
  return pointwise(Pointwise::Le, into, {self, other});
}

PointwisePlan gt(const Tensor& self, const Tensor& other, Output& into) {
  return pointwise(Pointwise::Gt, into, {self, other});
}

PointwisePlan ge(const Tensor& self, const Tensor& other, Output& into) {
  return pointwise(Pointwise::Ge, into, {self, other});
}

PointwisePlan logical_and(const Tensor& self, const Tensor& other, Output& into) {
  return pointwise(Pointwise::LogicalAnd, into, {self, other});
}

PointwisePlan logical_or(const Tensor& self, const Tensor& other, Output& into) {
  return pointwise(Pointwise::LogicalOr, into, {self, other});
}

PointwisePlan logical_xor(const Tensor& self, const Tensor& other, Output& into) {
  return pointwise(Pointwise::LogicalXor, into, {self, other});
}

PointwisePlan bitwise_and(const Tensor& self, const Tensor& other, Output& into) {
  return pointwise(Pointwise::BitwiseAnd, into, {self, other});
}

PointwisePlan bitwise_or(const Tensor& self, const Tensor& other, Output& into) {
  return pointwise(Pointwise::BitwiseOr, into, {self, other});
}

PointwisePlan bitwise_xor(const Tensor& self, const Tensor& other, Output& into) {
  return pointwise(Pointwise::BitwiseXor, into, {self, other});
}

PointwisePlan bitwise_left_shift(const Tensor& self, const Tensor& other, Output& into) {
  return pointwise(Pointwise::ShiftLeft, into, {self, other});
}

PointwisePlan bitwise_right_shift(const Tensor& self, const Tensor& other, Output& into) {
  return pointwise(Pointwise::ShiftRight, into, {self, other});
}

// Only the two values are promoted. The condition broadcasts with them, and stays a mask.
PointwisePlan where(const Tensor& condition, const Tensor& self, const Tensor& other,
                    Output& into) {
  TORCH_CHECK(condition.scalar_type() == kBool || condition.scalar_type() == kByte,
              "the condition must be of Bool, not ", condition.scalar_type());
  return pointwise(Pointwise::Where, into, {condition, self, other});
}

}  // namespace at::meta

namespace at::native {

// The composites.

// |self - other| ≤ atol + rtol · |other|, which is not symmetric in its operands.
Tensor isclose(const Tensor& self, const Tensor& other, double rtol, double atol, bool equal_nan) {
  check_alike(self, other, "other");
  TORCH_CHECK(rtol >= 0 && atol >= 0, "the tolerances cannot be negative, but rtol is ", rtol,
              " and atol is ", atol);
  Tensor close = self == other;
  if (equal_nan) close |= self.isnan() & other.isnan();
  if (rtol == 0 && atol == 0) return close;

  // An infinite distance would be within the infinite tolerance that an infinite `other` gives.
  const ScalarType real = c10::impl::is_inexact(self.scalar_type())
                              ? self.scalar_type()
                              : get_default_dtype_as_scalartype();
  const Tensor wanted = as_dtype(other.detach(), real);
  const Tensor distance = (as_dtype(self.detach(), real) - wanted).abs();
  return close | (distance.isfinite() & (distance <= (wanted * rtol).abs() + atol));
}

bool allclose(const Tensor& self, const Tensor& other, double rtol, double atol, bool equal_nan) {
  return at::isclose(self, other, rtol, atol, equal_nan).all().item<bool>();
}

bool equal(const Tensor& self, const Tensor& other) {
  check_same_device(self, other, "other");
  if (self.sizes() != other.sizes()) return false;
  const auto all_equal = [](const Tensor& a, const Tensor& b) {
    return a.eq(b).all().item<bool>();
  };
  // Large tensors that differ mostly do so from the start, which a short look finds.
  for (const int64_t share : {1024, 32}) {
    if (self.numel() <= 65536 || self.size(0) < share) continue;
    const int64_t head = self.size(0) / share;
    if (!all_equal(self.narrow(0, 0, head), other.narrow(0, 0, head))) return false;
  }
  return all_equal(self, other);
}

Tensor where(const Tensor& condition, const Scalar& self, const Tensor& other) {
  return at::where(condition,
                   at::scalar_tensor(self, other.options().dtype(at::result_type(other, self))),
                   other);
}

Tensor where(const Tensor& condition, const Tensor& self, const Scalar& other) {
  return at::where(condition, self,
                   at::scalar_tensor(other, self.options().dtype(at::result_type(self, other))));
}

Tensor where(const Tensor& condition, const Scalar& self, const Scalar& other) {
  const TensorOptions options = condition.options().dtype(at::result_type(self, other));
  return at::where(condition, at::scalar_tensor(self, options), at::scalar_tensor(other, options));
}

// With only a condition, it gives the coordinates of the true elements, as NumPy's does.
std::vector<Tensor> where(const Tensor& condition) {
  return (condition.dim() == 0 ? condition.unsqueeze(0) : condition).nonzero().unbind(1);
}

}  // namespace at::native
