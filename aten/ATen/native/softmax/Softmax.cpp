// Softmax and its logarithm: y = exp(x) / sum(exp(x)) along one dimension.
//
// Whatever the dimension, a contiguous tensor is [outer, length, inner] with the softmax along the
// middle, so no case needs a transposed copy. Forward and backward have one stub, and both sum in
// float32 for a 16-bit tensor. With `half_to_float` they also read or write the probabilities as
// Float, which saves autocast a converted copy of the scores.
//
// The kernels are cpu/SoftmaxKernel.cpp and cuda/Softmax.cu. In PyTorch: ATen/native/SoftMax.cpp.
#include <ATen/native/Operands.h>
#include <ATen/native/RealArrays.h>
#include <ATen/native/stubs/Softmax.h>
#include <ATen/ops/softmax.h>
#include <ATen/ops/softmax_native.h>

namespace at::native {
namespace {

bool is_half_to_float(ScalarType scores, std::optional<ScalarType> probabilities) {
  return isReducedFloatingType(scores) && probabilities == kFloat;
}

void check_softmax(const Tensor& tensor, int64_t dim) {
  maybe_wrap_dim(dim, tensor.dim());
  if (tensor.numel() > 0) check_domain(Domain::Reals, tensor.scalar_type());
}

// Forward, or backward if `grad` is defined.
void launch_softmax(const Tensor& in, const Tensor& grad, int64_t dim, bool logarithm,
                    const Tensor& result) {
  if (in.numel() == 0) return;
  dim = maybe_wrap_dim(dim, in.dim());
  const int64_t length = size_or_one(in, dim);
  const int64_t inner = in.dim() == 0 ? 1 : product_of(in.sizes().slice(dim + 1));
  const Tensor dense = in.contiguous();
  const Tensor dense_grad = contiguous_if_defined(grad);
  softmax_stub(in.device(), {logarithm, in.numel() / (length * inner), length, inner,
                             real_array(result), real_array(dense), real_array(dense_grad)});
}

}  // namespace

Tensor softmax(const Tensor& self, int64_t dim, std::optional<ScalarType> dtype) {
  if (is_half_to_float(self.scalar_type(), dtype)) return at::_softmax(self, dim, true);
  return at::_softmax(as_dtype(self, dtype.value_or(self.scalar_type())), dim, false);
}

Tensor log_softmax(const Tensor& self, int64_t dim, std::optional<ScalarType> dtype) {
  if (is_half_to_float(self.scalar_type(), dtype)) return at::_log_softmax(self, dim, true);
  return at::_log_softmax(as_dtype(self, dtype.value_or(self.scalar_type())), dim, false);
}

void softmax_out(const Tensor& self, int64_t dim, bool /*half_to_float*/, const Tensor& result) {
  launch_softmax(self, {}, dim, /*logarithm=*/false, result);
}

void log_softmax_out(const Tensor& self, int64_t dim, bool /*half_to_float*/,
                     const Tensor& result) {
  launch_softmax(self, {}, dim, /*logarithm=*/true, result);
}

void softmax_backward_out(const Tensor& grad_output, const Tensor& output, int64_t dim,
                          ScalarType /*input_dtype*/, const Tensor& result) {
  launch_softmax(output, grad_output, dim, /*logarithm=*/false, result);
}

void log_softmax_backward_out(const Tensor& grad_output, const Tensor& output, int64_t dim,
                              ScalarType /*input_dtype*/, const Tensor& result) {
  launch_softmax(output, grad_output, dim, /*logarithm=*/true, result);
}

}  // namespace at::native

namespace at::meta {

void _softmax(const Tensor& self, int64_t dim, bool half_to_float, Output& result) {
  check_softmax(self, dim);
  const bool widens = half_to_float && isReducedFloatingType(self.scalar_type());
  result.set(self.sizes(), widens ? kFloat : self.scalar_type(), self.device());
}

void _log_softmax(const Tensor& self, int64_t dim, bool half_to_float, Output& result) {
  meta::_softmax(self, dim, half_to_float, result);
}

void _softmax_backward_data(const Tensor& grad_output, const Tensor& output, int64_t dim,
                            ScalarType input_dtype, Output& result) {
  check_softmax(output, dim);
  check_alike(output, grad_output, "grad_output");
  check_sizes(grad_output, output.sizes(), "grad_output");
  TORCH_CHECK(
      input_dtype == output.scalar_type() || is_half_to_float(input_dtype, output.scalar_type()),
      "a softmax of ", input_dtype, " does not give a result of ", output.scalar_type());
  result.set(output.sizes(), input_dtype, output.device());
}

void _log_softmax_backward_data(const Tensor& grad_output, const Tensor& output, int64_t dim,
                                ScalarType input_dtype, Output& result) {
  meta::_softmax_backward_data(grad_output, output, dim, input_dtype, result);
}

}  // namespace at::meta
