/// \file
/// Special functions, under the names that SciPy gives them.
#pragma once

#include <ATen/ops/pointwise.h>
#include <ATen/ops/reductions.h>
#include <ATen/ops/softmax.h>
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
Tensor entr(const Tensor& self);
/// The same as `sigmoid`.
Tensor expit(const Tensor& self);
/// The same as `lgamma`.
Tensor gammaln(const Tensor& self);
/// The same as `digamma`.
Tensor psi(const Tensor& self);
/// The chance that a standard normal number is below `self`.
Tensor ndtr(const Tensor& self);

}  // namespace torch::special
