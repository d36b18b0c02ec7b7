/// \file
/// How the operators of neural networks check their operands.
#pragma once

#include <ATen/EmptyTensor.h>
#include <ATen/TensorOperators.h>
#include <ATen/native/Checks.h>
#include <c10/core/GradMode.h>

namespace at::native {

/// The data of `tensor`, or null if it is undefined.
inline void* data_or_null(const Tensor& tensor) {
  return tensor.defined() ? tensor.data_ptr() : nullptr;
}

/// Throws unless `tensor`, which is called `name`, has these sizes.
inline void check_sizes(const Tensor& tensor, IntArrayRef sizes, const char* name) {
  TORCH_CHECK(tensor.sizes() == sizes, "`", name, "` should have sizes ", sizes, ", not ",
              tensor.sizes());
}

/// Throws unless `grad` suits a result with these sizes and the dtype and device of `model`.
inline void check_gradient(const Tensor& grad, const Tensor& model, IntArrayRef sizes) {
  check_domain(Domain::Reals, model.scalar_type());
  check_alike(model, grad, "grad_output");
  check_sizes(grad, sizes, "grad_output");
}

/// Throws if a gradient is expected for `tensor`, which has no derivative.
inline void check_is_constant(const std::optional<Tensor>& tensor, const char* name) {
  TORCH_CHECK(!(tensor && tensor->requires_grad() && GradMode::is_enabled()), "`", name,
              "` requires a gradient, but none is defined for it; pass it through detach()");
}

/// Throws unless `self` is [channels, ...] or [batch, channels, ...] with `axes` more dimensions.
inline void check_spatial_rank(const Tensor& self, int64_t axes) {
  TORCH_CHECK(self.dim() == axes + 1 || self.dim() == axes + 2, "the input should have ", axes + 1,
              " dimensions, or ", axes + 2, " with a batch, but its sizes are ", self.sizes());
}

/// Throws unless the same holds, and only the batch is empty if anything is.
inline void check_spatial(const Tensor& self, int64_t axes) {
  check_spatial_rank(self, axes);
  for (int64_t dim = -axes - 1; dim < 0; ++dim) {
    TORCH_CHECK(self.size(dim) > 0, "only the batch may be empty, but the input's sizes are ",
                self.sizes());
  }
}

/// `sizes`, with `last` in place of as many at its end.
inline DimVector with_last(IntArrayRef sizes, IntArrayRef last) {
  DimVector result(sizes);
  std::copy(last.begin(), last.end(), result.end() - last.size());
  return result;
}

/// The product of some of the sizes of a tensor.
inline int64_t product_of(IntArrayRef sizes) {
  int64_t product = 1;
  for (const int64_t size : sizes) {
    TORCH_CHECK(!__builtin_mul_overflow(product, size, &product), "the product of the sizes ",
                sizes, " is too large");
  }
  return product;
}

}  // namespace at::native
