/// \file
/// The stubs for matrix products. GEMM is the BLAS's name for the general one.
#pragma once

#include <ATen/native/stubs/DispatchStub.h>
#include <c10/core/Scalar.h>

namespace at::native {

/// A stack of matrices, each lying by rows or by columns. Strides are in elements.
struct MatrixStack {
  void* data;
  int64_t batch_stride;
  int64_t leading_stride;  ///< Between rows, or between columns if it is transposed.
  bool transposed;
};

/// `c = alpha * a * b + beta * c` for each of `batch` products. If beta is 0, c is not read.
///
/// Half and BFloat16 are summed in Float and rounded once. Integers wrap round.
struct GemmProblem {
  ScalarType dtype;
  int64_t batch;
  int64_t m;  ///< The rows of a and c.
  int64_t n;  ///< The columns of b and c.
  int64_t k;  ///< The columns of a and rows of b.
  Scalar alpha;
  Scalar beta;
  MatrixStack a;
  MatrixStack b;
  MatrixStack c;                  ///< Never transposed.
  bool keeps_float_sums = false;  ///< Whether c is of Float, though `dtype` has 16 bits.
  /// A contiguous row of `dtype`, which is added to each row of c as that is written. It is for
  /// reals, with a beta of 0. A GPU takes it only through gemm_with_bias_stub.
  const void* bias = nullptr;
};

/// For reals, and at least one term in each sum.
inline constinit DispatchStub<const GemmProblem&> gemm_stub("gemm");
/// For a GPU, whose library may decline a bias. It sets its last argument to whether it took it.
inline constinit DispatchStub<const GemmProblem&, bool*> gemm_with_bias_stub("gemm with bias");
/// For integers, which no BLAS multiplies.
inline constinit DispatchStub<const GemmProblem&> integer_gemm_stub("integer gemm");

}  // namespace at::native
