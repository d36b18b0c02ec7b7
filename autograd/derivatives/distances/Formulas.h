/// \file
/// The formulas of distances/derivatives.yaml that would not fit on a line.
#pragma once

#include <autograd/derivatives/Formulas.h>
#include <autograd/derivatives/reductions/Formulas.h>

namespace torch::autograd::formulas {

/// The gradient of the rows of `from`, given that of their `distances` to the rows of `to`.
Tensor cdist_gradient(const Tensor& grad, const Tensor& from, const Tensor& to, double p,
                      const Tensor& distances);
/// The same, for distances of order 2 that came from a matmul.
Tensor euclidean_gradient(const Tensor& grad, const Tensor& from, const Tensor& to,
                          const Tensor& distances);
/// The gradients of the tensors that `_cdist_backward` and `_pdist_backward` take, in their order.
std::tuple<Tensor, Tensor, Tensor, Tensor> cdist_second_gradients(const Tensor& grad,
                                                                  const Tensor& weights,
                                                                  const Tensor& from,
                                                                  const Tensor& to, double p,
                                                                  const Tensor& distances);
std::tuple<Tensor, Tensor, Tensor> pdist_second_gradients(const Tensor& grad, const Tensor& weights,
                                                          const Tensor& self, double p,
                                                          const Tensor& distances);

}  // namespace torch::autograd::formulas
