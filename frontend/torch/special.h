/// \file
/// Special functions, under the names that SciPy gives them.
#pragma once

#include <ATen/ops/pointwise.h>
#include <ATen/ops/reductions.h>
#include <ATen/ops/softmax.h>
#include <ATen/ops/special.h>
#include <torch/types.h>

/// Special functions. Most are operators of `torch` too.
namespace torch::special {

using at::digamma;
using at::erf;
using at::erfc;
using at::erfinv;
using at::exp2;
using at::expm1;
using at::log1p;
using at::log_softmax;
using at::logit;
using at::logsumexp;
using at::polygamma;
using at::round;
using at::sinc;
using at::softmax;
using at::xlogy;

/// A term of an entropy, `-x * log(x)`.
inline Tensor entr(const Tensor& self) { return at::special_entr(self); }
/// `exp(x * x) * erfc(x)`, with no overflow.
inline Tensor erfcx(const Tensor& self) { return at::special_erfcx(self); }
/// The logarithm of ndtr().
inline Tensor log_ndtr(const Tensor& self) { return at::special_log_ndtr(self); }
/// The chance that a standard normal number is below `self`.
inline Tensor ndtr(const Tensor& self) { return at::special_ndtr(self); }
/// The inverse of ndtr().
inline Tensor ndtri(const Tensor& self) { return at::special_ndtri(self); }
/// The same as `sigmoid`.
inline Tensor expit(const Tensor& self) { return at::special_expit(self); }
/// The same as `lgamma`.
inline Tensor gammaln(const Tensor& self) { return at::special_gammaln(self); }
/// The same as `digamma`.
inline Tensor psi(const Tensor& self) { return at::special_psi(self); }
/// The same as `igamma`.
inline Tensor gammainc(const Tensor& self, const Tensor& other) {
  return at::special_gammainc(self, other);
}
/// The same as `igammac`.
inline Tensor gammaincc(const Tensor& self, const Tensor& other) {
  return at::special_gammaincc(self, other);
}
/// The same as `mvlgamma`.
inline Tensor multigammaln(const Tensor& self, int64_t p) {
  return at::special_multigammaln(self, p);
}
/// `self * log1p(other)`, which is 0 where `self` is.
inline Tensor xlog1py(const Tensor& self, const Tensor& other) {
  return at::special_xlog1py(self, other);
}
/// The same, with a number.
inline Tensor xlog1py(const Scalar& self, const Tensor& other) {
  return at::special_xlog1py(self, other);
}
/// The same, with a number.
inline Tensor xlog1py(const Tensor& self, const Scalar& other) {
  return at::special_xlog1py(self, other);
}

}  // namespace torch::special
