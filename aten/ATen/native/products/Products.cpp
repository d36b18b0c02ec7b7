// The products that are one call of GEMM: `beta * self + alpha * a * b`, or a part of that.
//
// Each meta checks its own shapes and returns a ProductPlan, which one impl launches. The factors
// are read where they lie, by rows or by columns, so a transpose costs nothing. The kernels are
// cpu/GemmKernel.cpp and cpu/ComplexGemmKernel.cpp, and for CUDA ATen/cuda/Products.cpp and
// cuda/IntegerProduct.cu.
//
// In PyTorch: ATen/native/LinearAlgebra.cpp and ATen/native/Blas.cpp.
#include <ATen/ExpandUtils.h>
#include <ATen/native/Checks.h>
#include <ATen/native/products/ProductPlan.h>
#include <ATen/native/stubs/Gemm.h>
#include <ATen/ops/copy_native.h>
#include <ATen/ops/products_native.h>
#include <c10/core/impl/Strides.h>

#include <climits>

namespace at::native {
namespace {

// What a vector stands for.
enum class Side : uint8_t { Row, Column };

// A tensor of up to three dimensions, seen as a stack of matrices.
struct Matrices {
  struct Axis {
    int64_t size = 1;
    int64_t stride = 0;
  };

  Matrices(const Tensor& tensor, Side side) {
    const IntArrayRef sizes = tensor.sizes();
    const IntArrayRef strides = tensor.strides();
    const auto axis = [&](size_t d) { return Axis{sizes[d], strides[d]}; };
    if (sizes.size() == 1) (side == Side::Row ? columns : rows) = axis(0);
    if (sizes.size() == 3) batch = axis(0);
    if (sizes.size() >= 2) {
      rows = axis(sizes.size() - 2);
      columns = axis(sizes.size() - 1);
    }
  }

  // The leading stride with which GEMM can read them by rows, or by columns; 0 if it cannot.
  int64_t leading_stride(bool transposed) const {
    const auto [outer, inner] = transposed ? std::pair(columns, rows) : std::pair(rows, columns);
    const int64_t length = std::max<int64_t>(inner.size, 1);
    if (outer.size == 0 || inner.size == 0) return length;
    const int64_t leading = outer.size == 1 ? length : outer.stride;
    const bool is_usable = leading == length || (leading > length && leading <= INT_MAX);
    return is_usable && (inner.size == 1 || inner.stride == 1) ? leading : 0;
  }

  Axis batch;
  Axis rows;
  Axis columns;
};

// A factor as GEMM reads it. If it lies neither by rows nor by columns, `copy` gets one that does.
MatrixStack stack_of(const Tensor& factor, Side side, Tensor& copy) {
  const Matrices matrices(factor, side);
  for (const bool transposed : {false, true}) {
    if (const int64_t leading = matrices.leading_stride(transposed))
      return {factor.data_ptr(), matrices.batch.stride, leading, transposed};
  }
  copy = factor.contiguous();
  return stack_of(copy, side, copy);
}

// Throws unless the factors have these ranks, and each row of `a` is as long as a column of `b`.
void check_factors(const Tensor& a, int64_t a_rank, const Tensor& b, int64_t b_rank) {
  TORCH_CHECK(a.dim() == a_rank && b.dim() == b_rank, "the factors should have ", a_rank, " and ",
              b_rank, " dimensions, but their sizes are ", a.sizes(), " and ", b.sizes());
  TORCH_CHECK(a.size(-1) == b.size(b_rank == 1 ? 0 : -2) && (a_rank < 3 || a.size(0) == b.size(0)),
              "the sizes ", a.sizes(), " and ", b.sizes(), " cannot be multiplied");
  check_alike(a, b, "the second factor");
  if (!isFloat8Type(a.scalar_type()))
    check_domain(Domain::Numbers, toRealValueType(a.scalar_type()));
  TORCH_CHECK_NOT_IMPLEMENTED(a.scalar_type() != kComplexHalf, "there are no products of ",
                              kComplexHalf, "; convert the factors with to()");
}

ProductPlan product(const Tensor& a, const Tensor& b, IntArrayRef sizes, ScalarType dtype,
                    Output& result) {
  // GEMM writes by rows, and there may be gaps between them, as in a slice of a wider matrix.
  const Tensor& given = result.tensor();
  if (given.defined() && given.sizes() == sizes &&
      Matrices(given, Side::Column).leading_stride(false) != 0) {
    result.set_any_strides(sizes, c10::impl::strides_for(sizes, MemoryFormat::Contiguous), dtype,
                           a.device());
  } else {
    result.set(sizes, dtype, a.device());
  }
  return {&a, &b, &result.tensor()};
}

ProductPlan added_product(const Tensor& self, const Tensor& a, const Tensor& b, IntArrayRef sizes,
                          const Scalar& beta, const Scalar& alpha, Output& result) {
  check_alike(a, self, "self");
  TORCH_CHECK(is_expandable_to(self.sizes(), sizes), "the sizes ", self.sizes(),
              " do not broadcast to the product's ", sizes);
  TORCH_CHECK(
      a.is_complex() || (beta.toComplexDouble().imag() == 0 && alpha.toComplexDouble().imag() == 0),
      "`beta` and `alpha` should be real for factors of ", a.scalar_type());
  ProductPlan plan = product(a, b, sizes, a.scalar_type(), result);
  plan.addend = beta.equal(0) ? nullptr : &self;
  plan.beta = beta;
  plan.alpha = alpha;
  return plan;
}

// Whether the addend is a linear layer's bias: one contiguous row, which a kernel can add as it
// writes the result. That saves a pass over memory, and on a GPU a launch.
bool adds_bias(const ProductPlan& plan) {
  const Tensor& result = *plan.result;
  const Tensor* bias = plan.addend;
  return bias != nullptr && result.dim() == 2 && result.is_floating_point() && plan.beta.equal(1) &&
         plan.a->size(1) > 0 && bias->dim() > 0 && bias->numel() == result.size(1) &&
         bias->size(-1) == result.size(1) && bias->is_contiguous() && !bias->is_alias_of(result);
}

// Returns whether the device took it. cuBLASLt may decline, and other devices are not asked.
bool multiply_with_bias(Device device, GemmProblem problem, const Tensor& bias) {
  problem.beta = 0;
  problem.bias = bias.data_ptr();
  bool is_taken = device.is_cpu();
  if (device.is_cpu()) gemm_stub(device, problem);
  if (device.is_cuda()) gemm_with_bias_stub(device, problem, &is_taken);
  return is_taken;
}

}  // namespace

void run_product(const ProductPlan& plan) {
  const Tensor& result = *plan.result;
  if (result.numel() == 0) return;

  // No GEMM takes float8, so such a product is made in Float and rounded once.
  if (isFloat8Type(result.scalar_type())) {
    const Tensor a = plan.a->to(kFloat);
    const Tensor b = plan.b->to(kFloat);
    const Tensor sums = a.new_empty(result.sizes());
    ProductPlan wide = plan;
    wide.a = &a;
    wide.b = &b;
    wide.result = &sums;
    if (plan.addend != nullptr) wide.addend = &sums.copy_(*plan.addend);
    run_product(wide);
    return void(result.copy_(sums));
  }

  Tensor a_copy;
  Tensor b_copy;
  const ScalarType dtype = plan.a->scalar_type();
  const Matrices c(result, Side::Column);
  GemmProblem problem{dtype,
                      c.batch.size,
                      c.rows.size,
                      c.columns.size,
                      plan.a->size(-1),
                      plan.alpha,
                      plan.beta,
                      stack_of(*plan.a, Side::Row, a_copy),
                      stack_of(*plan.b, Side::Column, b_copy),
                      {result.data_ptr(), c.batch.stride, c.leading_stride(false), false},
                      result.scalar_type() != dtype};
  if (adds_bias(plan) && multiply_with_bias(result.device(), problem, *plan.addend)) return;

  // GEMM adds to what its result holds, so any other addend is broadcast into that first.
  if (plan.addend != nullptr && !plan.addend->is_same(result)) {
    Tensor target = result;
    native::copy_(target, *plan.addend, false);
  }

  // A BLAS promises nothing about a sum of no terms.
  if (problem.k == 0 && c10::impl::is_inexact(dtype)) {
    plan.addend != nullptr ? result.mul_(plan.beta) : result.zero_();
    return;
  }
  (c10::impl::is_inexact(dtype) ? gemm_stub : integer_gemm_stub)(result.device(), problem);
}

}  // namespace at::native

namespace at::meta {

// [n, k] @ [k, m]
ProductPlan mm(const Tensor& self, const Tensor& mat2, Output& result) {
  check_factors(self, 2, mat2, 2);
  return product(self, mat2, {self.size(0), mat2.size(1)}, self.scalar_type(), result);
}

ProductPlan addmm(const Tensor& self, const Tensor& mat1, const Tensor& mat2, const Scalar& beta,
                  const Scalar& alpha, Output& result) {
  check_factors(mat1, 2, mat2, 2);
  return added_product(self, mat1, mat2, {mat1.size(0), mat2.size(1)}, beta, alpha, result);
}

// [b, n, k] @ [b, k, m]
ProductPlan bmm(const Tensor& self, const Tensor& mat2, ScalarType out_dtype, Output& result) {
  check_factors(self, 3, mat2, 3);
  const ScalarType dtype = self.scalar_type();
  TORCH_CHECK(out_dtype == dtype || (out_dtype == kFloat && isReducedFloatingType(dtype)),
              "`out_dtype` should be the factors' dtype, or Float for 16-bit reals, but it is ",
              out_dtype, " for factors of ", dtype);
  return product(self, mat2, {self.size(0), self.size(1), mat2.size(2)}, out_dtype, result);
}

ProductPlan bmm(const Tensor& self, const Tensor& mat2, Output& result) {
  return meta::bmm(self, mat2, self.scalar_type(), result);
}

ProductPlan baddbmm(const Tensor& self, const Tensor& batch1, const Tensor& batch2,
                    const Scalar& beta, const Scalar& alpha, Output& result) {
  check_factors(batch1, 3, batch2, 3);
  return added_product(self, batch1, batch2, {batch1.size(0), batch1.size(1), batch2.size(2)}, beta,
                       alpha, result);
}

// [n, k] @ [k]
ProductPlan mv(const Tensor& self, const Tensor& vec, Output& result) {
  check_factors(self, 2, vec, 1);
  return product(self, vec, self.size(0), self.scalar_type(), result);
}

ProductPlan addmv(const Tensor& self, const Tensor& mat, const Tensor& vec, const Scalar& beta,
                  const Scalar& alpha, Output& result) {
  check_factors(mat, 2, vec, 1);
  return added_product(self, mat, vec, mat.size(0), beta, alpha, result);
}

// [k] @ [k]
ProductPlan dot(const Tensor& self, const Tensor& tensor, Output& result) {
  check_factors(self, 1, tensor, 1);
  return product(self, tensor, {}, self.scalar_type(), result);
}

}  // namespace at::meta
