// cuBLAS's product, as its manual defines it: every matrix lies by columns.
#include <cublas_v2.h>
#include <tests/gpu/fake/Fake.h>

#include <algorithm>

struct cublasContext {
  int device;
  cudaStream_t stream = nullptr;
};

namespace {

c10::ScalarType dtype_of_blas(cudaDataType type) {
  if (type == CUDA_R_16F) return c10::kHalf;
  if (type == CUDA_R_16BF) return c10::kBFloat16;
  return type == CUDA_R_64F ? c10::kDouble : c10::kFloat;
}

}  // namespace

const char* cublasGetStatusName(cublasStatus_t /*status*/) { return "a status"; }

const char* cublasGetStatusString(cublasStatus_t /*status*/) { return "an error of the stand-in"; }

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  *handle = new cublasContext{fake::current_device()};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t /*handle*/, void* workspace, size_t /*bytes*/) {
  const bool suits =
      fake::is_on_current_device(workspace) && reinterpret_cast<uintptr_t>(workspace) % 256 == 0;
  return suits ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t cublasGemmStridedBatchedEx(
    cublasHandle_t handle, cublasOperation_t turn_a, cublasOperation_t turn_b, int m, int n, int k,
    const void* alpha, const void* a, cudaDataType a_type, int lda, long long a_stride,
    const void* b, cudaDataType b_type, int ldb, long long b_stride, const void* beta, void* c,
    cudaDataType c_type, int ldc, long long c_stride, int batch, cublasComputeType_t compute,
    cublasGemmAlgo_t /*algorithm*/) {
  const bool a_is_plain = turn_a == CUBLAS_OP_N;
  const bool b_is_plain = turn_b == CUBLAS_OP_N;
  if (lda < std::max(1, a_is_plain ? m : k) || ldb < std::max(1, b_is_plain ? k : n) ||
      ldc < std::max(1, m) || handle->device != fake::current_device() ||
      !std::ranges::all_of(std::initializer_list<const void*>{a, b, c}, fake::is_on_current_device))
    return CUBLAS_STATUS_INVALID_VALUE;
  const bool keeps_sums = c_type == CUDA_R_32F && (a_type == CUDA_R_16F || a_type == CUDA_R_16BF);
  if (a_type != b_type || (a_type != c_type && !keeps_sums) ||
      (compute == CUBLAS_COMPUTE_64F) != (c_type == CUDA_R_64F))
    return CUBLAS_STATUS_NOT_SUPPORTED;

  const c10::ScalarType dtype = dtype_of_blas(c_type);
  const c10::ScalarType stored = dtype_of_blas(a_type);
  const double scale = fake::factor(alpha, dtype);
  const double kept = fake::factor(beta, dtype);
  const cudaError_t status = fake::queue(handle->stream, [=] {
    for (int64_t at = 0; at < int64_t{batch} * m * n; ++at) {
      const int64_t row = at % m;
      const int64_t column = at / m % n;
      const int64_t matrix = at / m / n;
      double sum = 0;
      for (int64_t i = 0; i < k; ++i) {
        sum += fake::load(a, stored,
                          matrix * a_stride + (a_is_plain ? row + i * lda : i + row * lda)) *
               fake::load(b, stored,
                          matrix * b_stride + (b_is_plain ? i + column * ldb : column + i * ldb));
      }
      const int64_t place = matrix * c_stride + row + column * ldc;
      fake::store(c, dtype, place,
                  scale * sum + (kept == 0 ? 0 : kept * fake::load(c, dtype, place)));
    }
  });
  return status == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
}
