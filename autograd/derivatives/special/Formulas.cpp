#include <autograd/derivatives/special/Formulas.h>

namespace torch::autograd::formulas {

Tensor gamma_density(const Tensor& a, const Tensor& x) {
  return ((a - 1).xlogy(x) - x - a.lgamma()).exp();
}

Tensor refuse_shape_gradient(const Tensor& /*grad*/) {
  C10_THROW_ERROR(NotImplementedError,
                  "an incomplete gamma function has no derivative by its first argument");
}

Tensor multivariate_digamma(const Tensor& x, int64_t p) {
  Tensor sum = x.digamma();
  for (int64_t k = 1; k < p; ++k) sum = sum + (x - static_cast<double>(k) / 2).digamma();
  return sum;
}

}  // namespace torch::autograd::formulas
