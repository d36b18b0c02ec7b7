// Limits the norm of each slice of a tensor.
//
// In PyTorch: ATen/native/Normalization.cpp.
#include <ATen/native/Checks.h>
#include <ATen/native/reductions/Renorm.h>
#include <ATen/ops/reductions.h>
#include <ATen/ops/reductions_native.h>

namespace at::native {

DimVector slice_dims(const Tensor& self, int64_t dim) {
  DimVector dims;
  for (int64_t d = 0; d < self.dim(); ++d) {
    if (d != maybe_wrap_dim(dim, self.dim())) dims.push_back(d);
  }
  return dims;
}

Tensor renorm_factors(const Tensor& norms, const Scalar& maxnorm) {
  return (maxnorm / (norms + kRenormMargin)).masked_fill(~(norms > maxnorm), 1);
}

Tensor renorm(const Tensor& self, const Scalar& p, int64_t dim, const Scalar& maxnorm) {
  TORCH_CHECK(self.dim() >= 2, "slices need 2 dimensions or more, but the sizes are ",
              self.sizes());
  TORCH_CHECK(p.toDouble() > 0, "the order `p` should be above 0, not ", p);
  TORCH_CHECK(maxnorm.toDouble() >= 0, "`maxnorm` cannot be negative, but it is ", maxnorm);
  const Tensor norms = at::linalg_vector_norm(self, p, slice_dims(self, dim), /*keepdim=*/true);
  return self * renorm_factors(norms, maxnorm);
}

}  // namespace at::native
