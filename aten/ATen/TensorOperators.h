/// \file
/// C++'s operators on tensors. Each is another spelling of a method.
#pragma once

#include <ATen/core/TensorBody.h>

namespace at {

/// \cond
#define AT_BINARY_OPERATOR(op)                          \
  Tensor operator op(const Tensor& a, const Tensor& b); \
  Tensor operator op(const Tensor& a, const Scalar& b); \
  Tensor operator op(const Scalar& a, const Tensor& b);
#define AT_ASSIGNING_OPERATOR(op)                          \
  Tensor& operator op(const Tensor & a, const Tensor & b); \
  Tensor& operator op(const Tensor & a, const Scalar & b);
// clang-format off
AT_BINARY_OPERATOR(+) AT_BINARY_OPERATOR(-) AT_BINARY_OPERATOR(*) AT_BINARY_OPERATOR(/)
AT_BINARY_OPERATOR(%) AT_BINARY_OPERATOR(&) AT_BINARY_OPERATOR(|) AT_BINARY_OPERATOR(^)
AT_BINARY_OPERATOR(<) AT_BINARY_OPERATOR(<=) AT_BINARY_OPERATOR(>) AT_BINARY_OPERATOR(>=)
AT_BINARY_OPERATOR(==) AT_BINARY_OPERATOR(!=)
AT_ASSIGNING_OPERATOR(+=) AT_ASSIGNING_OPERATOR(-=) AT_ASSIGNING_OPERATOR(*=)
AT_ASSIGNING_OPERATOR(/=) AT_ASSIGNING_OPERATOR(&=) AT_ASSIGNING_OPERATOR(|=)
AT_ASSIGNING_OPERATOR(^=)
// clang-format on
#undef AT_BINARY_OPERATOR
#undef AT_ASSIGNING_OPERATOR
    /// \endcond

    /// The same as `neg`.
    Tensor
    operator-(const Tensor& a);
/// The same as `bitwise_not`.
Tensor operator~(const Tensor& a);

}  // namespace at
