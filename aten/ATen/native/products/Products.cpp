// The products that go straight to the gemm kernel.
#include <ATen/ExpandUtils.h>
#include <ATen/native/Checks.h>
#include <ATen/native/stubs/Gemm.h>
#include <ATen/ops/copy.h>
#include <ATen/ops/copy_native.h>
#include <ATen/ops/products_native.h>
#include <ATen/ops/views_native.h>

#include <climits>

namespace at::native {
namespace {

// How the BLAS can read the matrices in the last two dimensions, if it can.
std::optional<MatrixStack> as_matrix_stack(const Tensor& tensor) {
  const int64_t batch_stride = tensor.dim() == 3 ? tensor.stride(0) : 0;
  for (const bool transposed : {false, true}) {
    const int64_t inner = transposed ? -2 : -1;
    const int64_t outer = transposed ? -1 : -2;
    const int64_t length = std::max<int64_t>(tensor.size(inner), 1);
    const int64_t leading =
        tensor.size(outer) <= 1 || tensor.numel() == 0 ? length : tensor.stride(outer);
    if ((tensor.size(inner) <= 1 || tensor.stride(inner) == 1 || tensor.numel() == 0) &&
        leading >= length && leading <= INT_MAX) {
      return MatrixStack{tensor.data_ptr(), batch_stride, leading, transposed};
    }
  }
  return std::nullopt;
}

// An operand in a dtype and an order that the kernel takes, which is a copy only if it must be.
class Operand {
 public:
  Operand(const Tensor& tensor, ScalarType dtype) {
    if (tensor.scalar_type() == dtype) stack_ = as_matrix_stack(tensor);
    if (stack_) return;
    copy_ = at::_to_copy(tensor, dtype, false, MemoryFormat::Contiguous);
    stack_ = as_matrix_stack(copy_);
  }
  MatrixStack stack() const { return stack_.value(); }

 private:
  Tensor copy_;
  std::optional<MatrixStack> stack_;
};

// `beta * addend + alpha * a * b`, for matrices or stacks of them. `addend` may be null.
Tensor multiply(const Tensor* addend, const Tensor& a, const Tensor& b, const Scalar& beta,
                const Scalar& alpha, int64_t rank) {
  TORCH_CHECK(a.dim() == rank && b.dim() == rank, "both factors should have ", rank,
              " dimensions, but their sizes are ", a.sizes(), " and ", b.sizes());
  TORCH_CHECK(a.size(-1) == b.size(-2) && (rank == 2 || a.size(0) == b.size(0)), "the sizes ",
              a.sizes(), " and ", b.sizes(), " cannot be multiplied");
  check_alike(a, b, "the second factor");
  check_domain(Domain::Numbers, a.scalar_type());
  DimVector sizes(a.sizes());
  sizes.back() = b.size(-1);
  TORCH_CHECK(a.is_meta() || std::max({a.size(-2), a.size(-1), b.size(-1)}) <= INT_MAX,
              "the sizes ", a.sizes(), " and ", b.sizes(), " are too large for the BLAS");
  if (addend != nullptr) {
    check_alike(a, *addend, "self");
    TORCH_CHECK(is_expandable_to(addend->sizes(), sizes), "the sizes ", addend->sizes(),
                " do not broadcast to the product's ", sizes);
  }
  if (a.is_meta()) return detail::empty_as(a, sizes);

  // cuBLAS takes the 16-bit dtypes as they are.
  const ScalarType real = a.is_cuda() || a.scalar_type() == kDouble ? a.scalar_type() : kFloat;
  const ScalarType dtype = a.is_floating_point() ? real : kLong;
  Tensor result = detail::empty(sizes, dtype, a.device());
  if (addend != nullptr && beta.toBool()) native::copy_(result, *addend, false);
  if (a.is_cuda() && a.size(-1) == 0) {  // It promises nothing about a sum of no terms.
    result = beta.toBool() ? result.mul_(beta) : result.zero_();
  } else if (result.numel() > 0) {
    const Operand left(a, dtype);
    const Operand right(b, dtype);
    gemm_stub(a.device(),
              {dtype, rank == 3 ? sizes[0] : 1, a.size(-2), b.size(-1), a.size(-1), alpha, beta,
               left.stack(), right.stack(), Operand(result, dtype).stack()});
  }
  return as_dtype(std::move(result), a.scalar_type());
}

Tensor as_column(const Tensor& vector, const char* name) {
  check_rank(vector, 1, name);
  return native::unsqueeze(vector, 1);
}

}  // namespace

Tensor mm(const Tensor& self, const Tensor& mat2) { return multiply(nullptr, self, mat2, 0, 1, 2); }

Tensor addmm(const Tensor& self, const Tensor& mat1, const Tensor& mat2, const Scalar& beta,
             const Scalar& alpha) {
  return multiply(&self, mat1, mat2, beta, alpha, 2);
}

Tensor bmm(const Tensor& self, const Tensor& mat2) {
  return multiply(nullptr, self, mat2, 0, 1, 3);
}

Tensor baddbmm(const Tensor& self, const Tensor& batch1, const Tensor& batch2, const Scalar& beta,
               const Scalar& alpha) {
  return multiply(&self, batch1, batch2, beta, alpha, 3);
}

Tensor mv(const Tensor& self, const Tensor& vec) {
  check_rank(self, 2, "self");
  return native::mm(self, as_column(vec, "vec")).squeeze_(1);
}

Tensor addmv(const Tensor& self, const Tensor& mat, const Tensor& vec, const Scalar& beta,
             const Scalar& alpha) {
  check_rank(mat, 2, "mat");
  const Tensor addend = self.dim() == 0 ? self : as_column(self, "self");
  return native::addmm(addend, mat, as_column(vec, "vec"), beta, alpha).squeeze_(1);
}

Tensor dot(const Tensor& self, const Tensor& tensor) {
  return native::mm(native::t(as_column(self, "self")), as_column(tensor, "tensor")).squeeze_();
}

}  // namespace at::native
