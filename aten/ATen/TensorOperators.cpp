#include <ATen/EmptyTensor.h>
#include <ATen/TensorOperators.h>
#include <ATen/ops/pointwise.h>

namespace at {

#define AT_BINARY_OPERATOR(op, method, number_first)                           \
  Tensor operator op(const Tensor& a, const Tensor& b) { return a.method(b); } \
  Tensor operator op(const Tensor& a, const Scalar& b) { return a.method(b); } \
  Tensor operator op(const Scalar& a, const Tensor& b) { return number_first; }
AT_BINARY_OPERATOR(+, add, b.add(a))
AT_BINARY_OPERATOR(-, sub, at::rsub(b, a))
AT_BINARY_OPERATOR(*, mul, b.mul(a))
AT_BINARY_OPERATOR(/, div, detail::wrapped_scalar_tensor(a).div(b))
AT_BINARY_OPERATOR(%, remainder, at::remainder(a, b))
AT_BINARY_OPERATOR(&, bitwise_and, b.bitwise_and(a))
AT_BINARY_OPERATOR(|, bitwise_or, b.bitwise_or(a))
AT_BINARY_OPERATOR(^, bitwise_xor, b.bitwise_xor(a))
AT_BINARY_OPERATOR(<, lt, b.gt(a))
AT_BINARY_OPERATOR(<=, le, b.ge(a))
AT_BINARY_OPERATOR(>, gt, b.lt(a))
AT_BINARY_OPERATOR(>=, ge, b.le(a))
AT_BINARY_OPERATOR(==, eq, b.eq(a))
AT_BINARY_OPERATOR(!=, ne, b.ne(a))

#define AT_ASSIGNING_OPERATOR(op, method)                                         \
  Tensor& operator op(const Tensor & a, const Tensor & b) { return a.method(b); } \
  Tensor& operator op(const Tensor & a, const Scalar & b) { return a.method(b); }
AT_ASSIGNING_OPERATOR(+=, add_)
AT_ASSIGNING_OPERATOR(-=, sub_)
AT_ASSIGNING_OPERATOR(*=, mul_)
AT_ASSIGNING_OPERATOR(/=, div_)
AT_ASSIGNING_OPERATOR(&=, bitwise_and_)
AT_ASSIGNING_OPERATOR(|=, bitwise_or_)
AT_ASSIGNING_OPERATOR(^=, bitwise_xor_)

Tensor operator-(const Tensor& a) { return a.neg(); }
Tensor operator~(const Tensor& a) { return a.bitwise_not(); }

}  // namespace at
