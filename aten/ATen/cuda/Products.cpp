// Matrix products of reals, through cuBLAS. Integers go to native/cuda/IntegerProduct.cu.
//
// In PyTorch: ATen/cuda/CUDABlas.cpp.
#include <ATen/cuda/HandleLease.h>
#include <ATen/cuda/Libraries.h>
#include <c10/cuda/Launch.h>
#include <c10/device/CUDAHooks.h>
#include <cublas_v2.h>

#include <algorithm>
#include <climits>

namespace at::cuda::detail {
namespace {

void check_cublas(cublasStatus_t status, const char* call) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  const std::string message =
      str(call, " failed with ", cublasGetStatusName(status), ": ", cublasGetStatusString(status));
  if (status == CUBLAS_STATUS_ALLOC_FAILED) C10_THROW_ERROR(OutOfMemoryError, message);
  AT_ERROR(message);
}

cublasHandle_t make_cublas_handle() {
  cublasHandle_t handle = nullptr;
  check_cublas(cublasCreate(&handle), "cublasCreate");
  return handle;
}

cudaDataType storage_type(ScalarType dtype) {
  if (dtype == kHalf) return CUDA_R_16F;
  if (dtype == kBFloat16) return CUDA_R_16BF;
  return dtype == kDouble ? CUDA_R_64F : CUDA_R_32F;
}

cublasComputeType_t compute_type(ScalarType dtype) {
  if (dtype == kDouble) return CUBLAS_COMPUTE_64F;
  const bool rounds = dtype == kFloat && c10::impl::gpu_settings().products_allow_tf32;
  return rounds ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
}

// The sizes that NVIDIA recommends.
size_t workspace_bytes() {
  return size_t{c10::cuda::impl::properties_of(-1).major >= 9 ? 32U : 4U} << 20;
}

}  // namespace

// cuBLAS reads matrices by columns, so to it each of ours is its own transpose. The transpose of
// `a * b` is that of `b` times that of `a`. Swapping the factors therefore leaves `c` lying by
// rows, and nothing is copied.
void multiply_with_cublas(const native::GemmProblem& problem) {
  const ScalarType dtype = problem.dtype;
  TORCH_CHECK(std::max({problem.batch, problem.m, problem.n, problem.k}) <= INT_MAX,
              "cuBLAS takes sizes up to ", INT_MAX, ", but this is ", problem.batch,
              " products of ", problem.m, " rows, ", problem.n, " columns and ", problem.k,
              " terms");
  const auto turn = [](const native::MatrixStack& stack) {
    return stack.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
  };
  const cudaDataType type = storage_type(dtype);
  const cudaDataType result_type = problem.keeps_float_sums ? CUDA_R_32F : type;
  const Factor product_factor(problem.alpha.toDouble(), dtype);
  const Factor addend_factor(problem.beta.toDouble(), dtype);
  const HandleLease handle(make_cublas_handle);
  // A handle's own workspace would be shared by all the streams that it is used on.
  const c10::cuda::impl::Scratch workspace(workspace_bytes());

  c10::cuda::impl::launch("cuBLAS gemm", [&](cudaStream_t stream) {
    // In this order, since setting the stream puts the handle's own workspace back.
    check_cublas(cublasSetStream(handle, stream), "cublasSetStream");
    check_cublas(cublasSetWorkspace(handle, workspace.get(), workspace_bytes()),
                 "cublasSetWorkspace");
    check_cublas(cublasGemmStridedBatchedEx(
                     handle, turn(problem.b), turn(problem.a), problem.n, problem.m, problem.k,
                     product_factor.address(), problem.b.data, type, problem.b.leading_stride,
                     problem.b.batch_stride, problem.a.data, type, problem.a.leading_stride,
                     problem.a.batch_stride, addend_factor.address(), problem.c.data, result_type,
                     problem.c.leading_stride, problem.c.batch_stride, problem.batch,
                     compute_type(dtype), CUBLAS_GEMM_DEFAULT),
                 "cublasGemmStridedBatchedEx");
  });
}

}  // namespace at::cuda::detail
