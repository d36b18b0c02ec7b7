// Softmax and its gradient in terms of reductions and pointwise operators.
//
// The reduced tensors are in Float for a 16-bit input, and promotion carries that to the rest.
//
// In PyTorch: torch/_decomp/decompositions.py.
#include <ATen/native/Checks.h>
#include <ATen/native/stubs/RealArray.h>
#include <ATen/ops/softmax_native.h>

namespace at::decomp {
namespace {

// Taking off the largest changes no softmax, and keeps the exponentials from overflowing.
Tensor less_largest(const Tensor& self, int64_t dim) {
  if (self.numel() == 0) return self;
  native::check_domain(native::Domain::Reals, self.scalar_type());
  return self - self.amax(dim, /*keepdim=*/true).to(native::opmath_dtype(self.scalar_type()));
}

Tensor total_of(const Tensor& terms, int64_t dim) {
  return terms.sum(dim, /*keepdim=*/true, native::opmath_dtype(terms.scalar_type()));
}

Tensor as_result(const Tensor& result, const Tensor& self, bool half_to_float) {
  const bool widens = half_to_float && isReducedFloatingType(self.scalar_type());
  return result.to(widens ? kFloat : self.scalar_type()).contiguous();
}

}  // namespace

Tensor _softmax(const Tensor& self, int64_t dim, bool half_to_float) {
  const Tensor powers = less_largest(self, dim).exp();
  return as_result(powers / total_of(powers, dim), self, half_to_float);
}

Tensor _log_softmax(const Tensor& self, int64_t dim, bool half_to_float) {
  const Tensor shifted = less_largest(self, dim);
  return as_result(shifted - total_of(shifted.exp(), dim).log(), self, half_to_float);
}

Tensor _softmax_backward_data(const Tensor& grad_output, const Tensor& output, int64_t dim,
                              ScalarType input_dtype) {
  const Tensor total = total_of(grad_output * output, dim);
  return (output * (grad_output - total)).to(input_dtype).contiguous();
}

Tensor _log_softmax_backward_data(const Tensor& grad_output, const Tensor& output, int64_t dim,
                                  ScalarType input_dtype) {
  return (grad_output - output.exp() * total_of(grad_output, dim)).to(input_dtype).contiguous();
}

}  // namespace at::decomp
