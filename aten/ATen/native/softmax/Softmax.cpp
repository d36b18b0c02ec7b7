// Softmax and its logarithm.
#include <ATen/native/Checks.h>
#include <ATen/native/Operands.h>
#include <ATen/native/stubs/Softmax.h>
#include <ATen/ops/softmax.h>
#include <ATen/ops/softmax_native.h>

namespace at::native {
namespace {

// Forward, or backward if there is a `grad`. The kernel works along the last dimension.
Tensor run_softmax(const Tensor& in, const Tensor* grad, int64_t dim, bool logarithm) {
  dim = maybe_wrap_dim(dim, in.dim());
  if (in.numel() == 0) return detail::empty_as(in, in.sizes());
  check_domain(Domain::Reals, in.scalar_type());
  if (grad != nullptr) {
    check_alike(in, *grad, "grad_output");
    TORCH_CHECK(grad->sizes() == in.sizes(), "the gradient has sizes ", grad->sizes(), ", not ",
                in.sizes());
  }
  const bool is_last = dim >= in.dim() - 1;
  const auto along_rows = [&](const Tensor& tensor) {
    return is_last ? tensor : tensor.transpose(dim, -1);
  };

  const Tensor rows = widened(along_rows(in));
  const Tensor grad_rows = grad != nullptr ? widened(along_rows(*grad)) : Tensor();
  const Tensor result = detail::empty_as(rows, rows.sizes());
  const int64_t length = size_or_one(in, dim);
  softmax_stub(in.device(),
               {rows.scalar_type(), logarithm, in.numel() / length, length, result.data_ptr(),
                rows.data_ptr(), grad != nullptr ? grad_rows.data_ptr() : nullptr});
  return as_dtype(along_rows(result).contiguous(), in.scalar_type());
}

}  // namespace

Tensor softmax(const Tensor& self, int64_t dim, std::optional<ScalarType> dtype) {
  return at::_softmax(as_dtype(self, dtype.value_or(self.scalar_type())), dim, false);
}

Tensor log_softmax(const Tensor& self, int64_t dim, std::optional<ScalarType> dtype) {
  return at::_log_softmax(as_dtype(self, dtype.value_or(self.scalar_type())), dim, false);
}

Tensor _softmax(const Tensor& self, int64_t dim, bool half_to_float) {
  return run_softmax(half_to_float ? widened(self) : self, nullptr, dim, /*logarithm=*/false);
}

Tensor _log_softmax(const Tensor& self, int64_t dim, bool half_to_float) {
  return run_softmax(half_to_float ? widened(self) : self, nullptr, dim, /*logarithm=*/true);
}

Tensor _softmax_backward_data(const Tensor& grad_output, const Tensor& output, int64_t dim,
                              ScalarType input_dtype) {
  return as_dtype(run_softmax(output, &grad_output, dim, /*logarithm=*/false), input_dtype);
}

Tensor _log_softmax_backward_data(const Tensor& grad_output, const Tensor& output, int64_t dim,
                                  ScalarType input_dtype) {
  return as_dtype(run_softmax(output, &grad_output, dim, /*logarithm=*/true), input_dtype);
}

}  // namespace at::native
