// Comparisons, and operators on bits and truth values.
#include <ATen/NativeFunctions.h>
#include <ATen/native/Checks.h>
#include <ATen/native/PointwiseOp.h>

namespace at::native {

void eq(const Tensor& self, const Tensor& other, Output& into) {
  pointwise(Pointwise::Eq, into, {self, other});
}

void ne(const Tensor& self, const Tensor& other, Output& into) {
  pointwise(Pointwise::Ne, into, {self, other});
}

void lt(const Tensor& self, const Tensor& other, Output& into) {
  pointwise(Pointwise::Lt, into, {self, other});
}

void le(const Tensor& self, const Tensor& other, Output& into) {
  pointwise(Pointwise::Le, into, {self, other});
}

void gt(const Tensor& self, const Tensor& other, Output& into) {
  pointwise(Pointwise::Gt, into, {self, other});
}

void ge(const Tensor& self, const Tensor& other, Output& into) {
  pointwise(Pointwise::Ge, into, {self, other});
}

void logical_and(const Tensor& self, const Tensor& other, Output& into) {
  pointwise(Pointwise::LogicalAnd, into, {self, other});
}

void logical_or(const Tensor& self, const Tensor& other, Output& into) {
  pointwise(Pointwise::LogicalOr, into, {self, other});
}

void logical_xor(const Tensor& self, const Tensor& other, Output& into) {
  pointwise(Pointwise::LogicalXor, into, {self, other});
}

void bitwise_and(const Tensor& self, const Tensor& other, Output& into) {
  pointwise(Pointwise::BitwiseAnd, into, {self, other});
}

void bitwise_or(const Tensor& self, const Tensor& other, Output& into) {
  pointwise(Pointwise::BitwiseOr, into, {self, other});
}

void bitwise_xor(const Tensor& self, const Tensor& other, Output& into) {
  pointwise(Pointwise::BitwiseXor, into, {self, other});
}

void bitwise_left_shift(const Tensor& self, const Tensor& other, Output& into) {
  pointwise(Pointwise::ShiftLeft, into, {self, other});
}

void bitwise_right_shift(const Tensor& self, const Tensor& other, Output& into) {
  pointwise(Pointwise::ShiftRight, into, {self, other});
}

Tensor isclose(const Tensor& self, const Tensor& other, double rtol, double atol, bool equal_nan) {
  check_alike(self, other, "other");
  TORCH_CHECK(rtol >= 0 && atol >= 0, "the tolerances cannot be negative, but rtol is ", rtol,
              " and atol is ", atol);
  Tensor close = self == other;
  if (equal_nan) close |= self.isnan() & other.isnan();
  if (rtol == 0 && atol == 0) return close;

  // An infinite distance would be within the infinite tolerance that an infinite `other` gives.
  const ScalarType real =
      self.is_floating_point() ? self.scalar_type() : get_default_dtype_as_scalartype();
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
  if (self.numel() > 65536 && self.size(0) >= 64) {
    const int64_t head = self.size(0) / 64;
    if (!all_equal(self.narrow(0, 0, head), other.narrow(0, 0, head))) return false;
  }
  return all_equal(self, other);
}

}  // namespace at::native
