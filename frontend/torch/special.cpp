#include <ATen/ops/pointwise.h>
#include <torch/special.h>

#include <numbers>

namespace torch::special {

Tensor entr(const Tensor& self) { return at::special_entr(self); }

Tensor expit(const Tensor& self) { return self.sigmoid(); }

Tensor gammaln(const Tensor& self) { return self.lgamma(); }

Tensor psi(const Tensor& self) { return self.digamma(); }

Tensor ndtr(const Tensor& self) { return (self / -std::numbers::sqrt2).erfc() / 2; }

}  // namespace torch::special
