// Matrix products, through cuBLASLt. Integers go to native/cuda/IntegerProduct.cu.
//
// cuBLAS reads matrices by columns, so to it each of ours is its own transpose. The transpose of
// `a * b` is that of `b` times that of `a`. Swapping the factors therefore leaves `c` lying by
// rows, and nothing is copied. Our row of biases is then the column that its epilogue adds.
//
// In PyTorch: ATen/cuda/CUDABlas.cpp.
#include <ATen/cuda/Blas.h>
#include <ATen/cuda/HandleLease.h>
#include <ATen/cuda/Libraries.h>
#include <ATen/cuda/PlanCache.h>
#include <ATen/native/stubs/Gemm.h>
#include <c10/cuda/Launch.h>
#include <c10/device/CUDAHooks.h>
#include <cublasLt.h>

#include <algorithm>
#include <bit>
#include <climits>
#include <optional>

namespace at::cuda::detail {
namespace {

using c10::cuda::impl::Scratch;
using native::GemmProblem;
using native::MatrixStack;

// Some of cuBLASLt's kernels lay the batch along a grid's third dimension, which ends here.
constexpr int64_t kMostInPlannedBatch = 65535;

cublasLtHandle_t make_lt_handle() {
  cublasLtHandle_t handle = nullptr;
  check_cublas(cublasLtCreate(&handle), "cublasLtCreate");
  return handle;
}

cublasComputeType_t compute_type(ScalarType dtype) {
  if (toRealValueType(dtype) == kDouble) return CUBLAS_COMPUTE_64F;
  const bool rounds =
      !isReducedFloatingType(dtype) && c10::impl::gpu_settings().products_allow_tf32;
  return rounds ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
}

cublasOperation_t turn(const MatrixStack& stack) {
  return stack.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
}

ScalarType result_dtype(const GemmProblem& p) { return p.keeps_float_sums ? kFloat : p.dtype; }

// The largest power of two, up to 256, that divides the address of every matrix, and of `also`.
uint32_t alignment_of(const GemmProblem& p, const MatrixStack& stack, const void* also = nullptr) {
  const uintptr_t step =
      p.batch > 1 ? stack.batch_stride * elementSize(&stack == &p.c ? result_dtype(p) : p.dtype)
                  : 0;
  return 1U << std::countr_zero(reinterpret_cast<uintptr_t>(stack.data) |
                                reinterpret_cast<uintptr_t>(also) | step | 256);
}

// What a plan depends on beyond the problem's geometry.
struct Circumstances {
  cublasComputeType_t compute;
  const void* bias;
  uint32_t a_alignment;
  uint32_t b_alignment;
  uint32_t c_alignment;
};

template <class Opaque>
using Owned = std::unique_ptr<Opaque, cublasStatus_t (*)(Opaque*)>;

template <class Object, class Name, class Value>
void set(cublasStatus_t (*setter)(Object*, Name, const void*, size_t), const Owned<Object>& object,
         Name name, Value value) {
  check_cublas(setter(object.get(), name, &value, sizeof value),
               "setting an attribute of cuBLASLt");
}

// The `rows` and `columns` are ours, before any transposition.
Owned<cublasLtMatrixLayoutOpaque_t> layout_of(const MatrixStack& stack, ScalarType dtype,
                                              int64_t batch, int64_t rows, int64_t columns) {
  if (!stack.transposed) std::swap(rows, columns);
  cublasLtMatrixLayout_t made = nullptr;
  check_cublas(
      cublasLtMatrixLayoutCreate(&made, storage_type(dtype), rows, columns, stack.leading_stride),
      "cublasLtMatrixLayoutCreate");
  Owned<cublasLtMatrixLayoutOpaque_t> layout(made, cublasLtMatrixLayoutDestroy);
  if (batch > 1) {
    set(cublasLtMatrixLayoutSetAttribute, layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT,
        static_cast<int32_t>(batch));
    set(cublasLtMatrixLayoutSetAttribute, layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET,
        stack.batch_stride);
  }
  return layout;
}

Owned<cublasLtMatmulDescOpaque_t> operation_of(const GemmProblem& p, const Circumstances& it) {
  cublasLtMatmulDesc_t made = nullptr;
  check_cublas(
      cublasLtMatmulDescCreate(&made, it.compute, p.dtype == kDouble ? CUDA_R_64F : CUDA_R_32F),
      "cublasLtMatmulDescCreate");
  Owned<cublasLtMatmulDescOpaque_t> operation(made, cublasLtMatmulDescDestroy);
  set(cublasLtMatmulDescSetAttribute, operation, CUBLASLT_MATMUL_DESC_TRANSA, turn(p.b));
  set(cublasLtMatmulDescSetAttribute, operation, CUBLASLT_MATMUL_DESC_TRANSB, turn(p.a));
  if (it.bias != nullptr) {
    set(cublasLtMatmulDescSetAttribute, operation, CUBLASLT_MATMUL_DESC_EPILOGUE,
        CUBLASLT_EPILOGUE_BIAS);
    set(cublasLtMatmulDescSetAttribute, operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER, it.bias);
  }
  return operation;
}

Owned<cublasLtMatmulPreferenceOpaque_t> preferences_of(const Circumstances& it) {
  cublasLtMatmulPreference_t made = nullptr;
  check_cublas(cublasLtMatmulPreferenceCreate(&made), "cublasLtMatmulPreferenceCreate");
  Owned<cublasLtMatmulPreferenceOpaque_t> preferences(made, cublasLtMatmulPreferenceDestroy);
  const auto prefer = [&](cublasLtMatmulPreferenceAttributes_t name, auto value) {
    set(cublasLtMatmulPreferenceSetAttribute, preferences, name, value);
  };
  prefer(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, uint64_t{cublas_workspace_bytes()});
  // A product that is split along its terms must add the parts in Float, and in a fixed order.
  prefer(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
         uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});
  // Unless it is told otherwise, the heuristic assumes 256 bytes.
  prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, it.b_alignment);
  prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, it.a_alignment);
  prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, it.c_alignment);
  prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, it.c_alignment);
  return preferences;
}

struct MatmulPlan final : Plan {
  MatmulPlan(const GemmProblem& p, const Circumstances& it, cublasLtHandle_t handle)
      : operation(operation_of(p, it)),
        a(layout_of(p.a, p.dtype, p.batch, p.m, p.k)),
        b(layout_of(p.b, p.dtype, p.batch, p.k, p.n)),
        c(layout_of(p.c, result_dtype(p), p.batch, p.m, p.n)) {
    int found = 0;
    const cublasStatus_t status =
        cublasLtMatmulAlgoGetHeuristic(handle, operation.get(), b.get(), a.get(), c.get(), c.get(),
                                       preferences_of(it).get(), 1, &choice, &found);
    if (status != CUBLAS_STATUS_NOT_SUPPORTED && status != CUBLAS_STATUS_INVALID_VALUE)
      check_cublas(status, "cublasLtMatmulAlgoGetHeuristic");
    if (status != CUBLAS_STATUS_SUCCESS || found == 0) refusal = "cuBLASLt has no algorithm for it";
  }

  Owned<cublasLtMatmulDescOpaque_t> operation;
  Owned<cublasLtMatrixLayoutOpaque_t> a, b, c;
  cublasLtMatmulHeuristicResult_t choice{};
};

// [key]
PlanKey key_of(const GemmProblem& p, const Circumstances& it) {
  PlanKey key;
  add_to_key(key, p.dtype, p.keeps_float_sums, p.batch, p.m, p.n, p.k);
  for (const MatrixStack* stack : {&p.a, &p.b, &p.c})
    add_to_key(key, stack->transposed, stack->leading_stride,
               p.batch > 1 ? stack->batch_stride : 0);
  add_to_key(key, it.compute, it.bias != nullptr, it.a_alignment, it.b_alignment, it.c_alignment);
  return key;
}
// [key]

// Returns whether the product was queued.
bool multiply_with_plan(const GemmProblem& p) {
  TORCH_CHECK(std::max({p.batch, p.m, p.n, p.k}) <= INT_MAX, "cuBLAS takes sizes up to ", INT_MAX,
              ", but this is ", p.batch, " products of ", p.m, " rows, ", p.n, " columns and ", p.k,
              " terms");
  if (!isFloatingType(p.dtype) || p.batch > kMostInPlannedBatch) return false;
  static auto* const plans = new PlanCache("cuBLASLt matmul", 8192);
  const Circumstances it{compute_type(p.dtype), p.bias, alignment_of(p, p.a), alignment_of(p, p.b),
                         alignment_of(p, p.c, p.bias)};
  const HandleLease handle(make_lt_handle);
  PlanKey key = key_of(p, it);
  const auto plan = plans->find<MatmulPlan>(key, p, it, handle.get());
  if (!plan->refusal.empty()) return false;

  // [run]
  if (p.bias != nullptr)
    set(cublasLtMatmulDescSetAttribute, plan->operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER, p.bias);
  const size_t bytes = plan->choice.workspaceSize;
  std::optional<Scratch> workspace;
  if (bytes > 0) workspace.emplace(bytes);
  const Factor alpha(p.alpha, p.dtype);
  const Factor beta(p.beta, p.dtype);
  cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
  c10::cuda::impl::launch("cuBLASLt matmul", [&](cudaStream_t stream) {
    status = cublasLtMatmul(handle, plan->operation.get(), alpha.address(), p.b.data, plan->b.get(),
                            p.a.data, plan->a.get(), beta.address(), p.c.data, plan->c.get(),
                            p.c.data, plan->c.get(), &plan->choice.algo,
                            workspace ? workspace->get() : nullptr, bytes, stream);
  });
  // [run]
  // The heuristic sometimes offers an algorithm that then declines, before it has queued anything.
  if (status == CUBLAS_STATUS_NOT_SUPPORTED) {
    plan->refusal = "the algorithm that cuBLASLt chose declined it";
    return false;
  }
  check_cublas(status, "cublasLtMatmul");
  return true;
}

// The older interface makes its own choice at each call, and takes anything, complex numbers too.
void multiply_with_no_plan(const GemmProblem& p) {
  const cudaDataType type = storage_type(p.dtype);
  const Factor alpha(p.alpha, p.dtype);
  const Factor beta(p.beta, p.dtype);
  const HandleLease handle(make_cublas_handle);
  const Scratch workspace(cublas_workspace_bytes());
  c10::cuda::impl::launch("cuBLAS gemm", [&](cudaStream_t stream) {
    aim_cublas(handle, stream, workspace.get());
    check_cublas(cublasGemmStridedBatchedEx(
                     handle, turn(p.b), turn(p.a), p.n, p.m, p.k, alpha.address(), p.b.data, type,
                     p.b.leading_stride, p.b.batch_stride, p.a.data, type, p.a.leading_stride,
                     p.a.batch_stride, beta.address(), p.c.data, storage_type(result_dtype(p)),
                     p.c.leading_stride, p.c.batch_stride, p.batch, compute_type(p.dtype),
                     CUBLAS_GEMM_DEFAULT),
                 "cublasGemmStridedBatchedEx");
  });
}

void multiply(const GemmProblem& problem) {
  if (!multiply_with_plan(problem)) multiply_with_no_plan(problem);
}

void multiply_with_bias(const GemmProblem& problem, bool* is_queued) {
  *is_queued = multiply_with_plan(problem);
}

}  // namespace

void register_products() {
  native::gemm_stub.set_kernel(kCUDA, multiply);
  native::gemm_with_bias_stub.set_kernel(kCUDA, multiply_with_bias);
}

}  // namespace at::cuda::detail
