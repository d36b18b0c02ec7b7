/// \file
/// The formulas of distances/derivatives.yaml that would not fit on a line.
#pragma once

#include <autograd/derivatives/Formulas.h>
#include <autograd/derivatives/reductions/Formulas.h>

namespace torch::autograd::formulas {

/// The gradient of the rows of `from`, given that of their `distances` to the rows of `to`.
Tensor distances_gradient(const Tensor& grad, const Tensor& from, const Tensor& to,
                          const Tensor& distances, double order, std::optional<int64_t> mode);

}  // namespace torch::autograd::formulas
