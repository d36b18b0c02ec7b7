/// \file
/// The formulas of reductions/derivatives.yaml that would not fit on a line.
#pragma once

#include <autograd/derivatives/Formulas.h>
#include <autograd/derivatives/scans/Formulas.h>

namespace torch::autograd::formulas {

/// How many elements made each result.
int64_t reduced_count(IntArrayRef sizes, OptionalIntArrayRef dims);
/// Shares `grad` equally among the elements that are equal to the result.
Tensor shared_among_ties(const Tensor& grad, const Tensor& self, const Tensor& result,
                         IntArrayRef dims, bool keepdim);
/// The same, but where the result is NaN, which equals nothing, so is the gradient.
Tensor shared_among_equals(const Tensor& grad, const Tensor& self, const Tensor& result,
                           IntArrayRef dims, bool keepdim);
Tensor both_extremes_gradient(const variable_list& grads, const Tensor& self, const Tensor& min,
                              const Tensor& max, std::optional<int64_t> dim, bool keepdim);
Tensor variance_gradient(const Tensor& grad, const Tensor& self, OptionalIntArrayRef dims,
                         const std::optional<Scalar>& correction, bool keepdim);
/// The gradient of a variance and a mean, either of whose own may be undefined.
Tensor moments_gradient(const Tensor& variance_grad, const Tensor& mean_grad, const Tensor& self,
                        OptionalIntArrayRef dims, const std::optional<Scalar>& correction,
                        bool keepdim);
Tensor norm_gradient(const Tensor& grad, const Tensor& self, const Tensor& result,
                     const Scalar& order, OptionalIntArrayRef dims, bool keepdim);
Tensor renorm_gradient(const Tensor& grad, const Tensor& self, const Scalar& p, int64_t dim,
                       const Scalar& maxnorm);

}  // namespace torch::autograd::formulas
