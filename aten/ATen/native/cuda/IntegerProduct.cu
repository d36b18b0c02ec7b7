// Matrix products of integers, which cuBLAS does not take. A thread sums one element of the result.
// Neighbouring threads have neighbouring columns, so they read the same element of a, and if b lies
// by rows, neighbouring elements of it.
#include <ATen/native/cuda/Kernels.h>

#include <ATen/native/cuda/Elements.cuh>

namespace at::native::cuda {
namespace {

template <class S>
__device__ S& element(const MatrixStack& stack, int64_t matrix, int64_t row, int64_t column) {
  const int64_t offset =
      stack.transposed ? column * stack.leading_stride + row : row * stack.leading_stride + column;
  return static_cast<S*>(stack.data)[matrix * stack.batch_stride + offset];
}

// Unsigned sums wrap round, and have the same low bits as signed ones.
template <class S, class T = std::make_unsigned_t<Computed<S>>>
__global__ void integer_gemm_kernel(MatrixStack a, MatrixStack b, MatrixStack c, int64_t count,
                                    int64_t m, int64_t n, int64_t k, int64_t alpha, int64_t beta) {
  for (const int64_t index : grid_indices(count)) {
    const int64_t matrix = index / n / m;
    const int64_t row = index / n % m;
    const int64_t column = index % n;
    T sum = 0;
    for (int64_t l = 0; l < k; ++l) {
      sum += static_cast<T>(element<S>(a, matrix, row, l)) *
             static_cast<T>(element<S>(b, matrix, l, column));
    }
    S& out = element<S>(c, matrix, row, column);
    const T kept = beta == 0 ? 0 : static_cast<T>(beta) * static_cast<T>(out);
    out = static_cast<S>(static_cast<T>(alpha) * sum + kept);
  }
}

}  // namespace

void integer_gemm(const GemmProblem& p) {
  const int64_t count = p.batch * p.m * p.n;
  visit_among<uint8_t, int8_t, int16_t, int32_t, int64_t>(p.dtype, [&]<class S>() {
    launch_threads("integer gemm", integer_gemm_kernel<S>, count, p.a, p.b, p.c, count, p.m, p.n,
                   p.k, p.alpha.to_unchecked<int64_t>(), p.beta.to_unchecked<int64_t>());
  });
}

}  // namespace at::native::cuda
