/// \file
/// The formulas of scans/derivatives.yaml that would not fit on a line.
#pragma once

#include <autograd/derivatives/Formulas.h>

namespace torch::autograd::formulas {

/// At each place along `dim`, the sum from there to the end.
Tensor sums_to_end(const Tensor& tensor, int64_t dim);
/// These are right where factors are zero. `grad` broadcasts to `self`.
Tensor product_gradient(const Tensor& grad, const Tensor& self, int64_t dim);
Tensor running_product_gradient(const Tensor& grad, const Tensor& self, const Tensor& result,
                                int64_t dim);
Tensor running_logsumexp_gradient(const Tensor& grad, const Tensor& self, const Tensor& result,
                                  int64_t dim);

}  // namespace torch::autograd::formulas
