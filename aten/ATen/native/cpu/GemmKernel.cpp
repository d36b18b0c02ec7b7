// Matrix products: picks who does each, and shares a stack of them among threads.
#include <ATen/Parallel.h>
#include <ATen/native/cpu/Contraction.h>
#include <ATen/native/cpu/Kernels.h>
#include <ATen/native/cpu/VectorProduct.h>
#include <ATen/native/cpu/simd/Blocks.h>
#include <cblas.h>

namespace at::native::cpu {
namespace {

// Below this many multiplications, anything else spends longer setting up than a plain loop takes.
constexpr int64_t kTinyProduct = 128;
// Below this many, a stack is shared among threads by whole products.
constexpr int64_t kSmallProduct = int64_t{1} << 21;

template <class T>
struct Matrix {
  Matrix(const MatrixStack& stack, int64_t index)
      : data(static_cast<T*>(stack.data) + index * stack.batch_stride),
        row_stride(stack.transposed ? 1 : stack.leading_stride),
        column_stride(stack.transposed ? stack.leading_stride : 1),
        leading(static_cast<int>(stack.leading_stride)),
        transposed(stack.transposed) {}

  T& operator()(int64_t row, int64_t column) const {
    return data[row * row_stride + column * column_stride];
  }

  T* data;
  int64_t row_stride;
  int64_t column_stride;
  int leading;
  bool transposed;
};

CBLAS_TRANSPOSE transpose_if(bool transposed) { return transposed ? CblasTrans : CblasNoTrans; }

template <class T>
class Product {
 public:
  Product(const GemmProblem& problem, int64_t index)
      : p_(problem),
        a_(problem.a, index),
        b_(problem.b, index),
        c_(problem.c, index),
        alpha_(problem.alpha.to_unchecked<T>()),
        beta_(problem.beta.to_unchecked<T>()) {}

  // [choose]
  void run() const {
    if constexpr (std::is_floating_point_v<T>) {
      if (p_.m * p_.n * p_.k > kTinyProduct) {
        if (p_.m == 1 || p_.n == 1) return with_vector();
        return has_wide_vectors() ? with_blocks() : with_blas();
      }
    }
    parallel_for(0, p_.m, 1 + internal::GRAIN_SIZE / (p_.n * p_.k + 1),
                 [this](int64_t begin, int64_t end) { with_loop(begin, end); });
  }
  // [choose]

 private:
  // Our loops were measured against the BLAS with vectors of 32 bytes and more.
  static bool has_wide_vectors() { return simd::block_kernels<T>().lanes * sizeof(T) >= 32; }

  // Whichever way b lies, the innermost loop runs along it.
  void with_loop(int64_t begin, int64_t end) const {
    constexpr int64_t kRun = 64;
    const int64_t k = p_.k;
    for (int64_t i = begin; i < end; ++i) {
      for (int64_t first = 0; first < p_.n; first += kRun) {
        const int64_t count = std::min(kRun, p_.n - first);
        T sums[kRun];
        if (b_.transposed || count < 8) {
          for (int64_t j = 0; j < count; ++j) {
            T sum = 0;
            for (int64_t l = 0; l < k; ++l) sum += a_(i, l) * b_(l, first + j);
            sums[j] = sum;
          }
        } else {
          std::fill_n(sums, count, T{0});
          for (int64_t l = 0; l < k; ++l) {
            const T left = a_(i, l);
            const T* right = &b_(l, first);
            for (int64_t j = 0; j < count; ++j) sums[j] += left * right[j];
          }
        }
        T* out = &c_(i, first);
        for (int64_t j = 0; j < count; ++j) {
          out[j] = beta_ == 0 ? alpha_ * sums[j] : alpha_ * sums[j] + beta_ * out[j];
        }
      }
    }
  }

  // The transpose of c is the product of the other two transposes, the other way round. That form
  // copies a and c where this one copies b, and runs its vectors along the rows of c.
  void with_blocks() const {
    const auto [m, n, k] = std::array{p_.m, p_.n, p_.k};
    const simd::BlockKernels<T>& kernels = simd::block_kernels<T>();
    // Costs are in multiplications: copying an element takes about 3, and transposing it 8.
    const int64_t plain_cost = k * (m * kernels.padded(n) + n * (b_.transposed ? 8 : 3));
    const int64_t flipped_cost =
        k * (n * kernels.padded(m) + m * (a_.transposed ? 3 : 8)) + m * n * (beta_ == 0 ? 8 : 16);
    if (plain_cost <= flipped_cost) {
      contract<T>({m, n, k, a_.data, a_.row_stride, a_.column_stride, b_.data, b_.row_stride,
                   b_.column_stride, c_.data, c_.row_stride, 1, alpha_, beta_});
    } else {
      contract<T>({n, m, k, b_.data, b_.column_stride, b_.row_stride, a_.data, a_.column_stride,
                   a_.row_stride, c_.data, 1, c_.row_stride, alpha_, beta_});
    }
  }

  void with_blas() const {
    const auto [m, n, k] =
        std::array{static_cast<int>(p_.m), static_cast<int>(p_.n), static_cast<int>(p_.k)};
    impl::apply_thread_count();
    blas(cblas_sgemm, cblas_dgemm)(CblasRowMajor, transpose_if(a_.transposed),
                                   transpose_if(b_.transposed), m, n, k, alpha_, a_.data,
                                   a_.leading, b_.data, b_.leading, beta_, c_.data, c_.leading);
  }

  void with_vector() const {
    const auto [m, n, k] =
        std::array{static_cast<int>(p_.m), static_cast<int>(p_.n), static_cast<int>(p_.k)};
    if (n == 1) return times_vector(a_, m, k, a_.transposed, b_.data, b_.row_stride, c_.row_stride);
    times_vector(b_, n, k, !b_.transposed, a_.data, a_.column_stride, 1);
  }

  // The matrix has `results` rows of `terms`; with `across`, it is stored the other way round.
  void times_vector(const Matrix<T>& matrix, int results, int terms, bool across, const T* vector,
                    int64_t vector_stride, int64_t result_stride) const {
    // Our loops fill a vector along whichever way the matrix lies, and share out the results.
    if (has_wide_vectors() && results >= 32 && (across || terms >= 32)) {
      return multiply_by_vector<T>({results, terms, matrix.data, matrix.leading, across, vector,
                                    vector_stride, c_.data, result_stride, alpha_, beta_});
    }
    impl::apply_thread_count();
    // Some BLAS builds multiply the old result by a beta of 0, which keeps NaNs.
    for (int i = 0; beta_ == 0 && i < results; ++i) c_.data[i * result_stride] = 0;
    blas(cblas_sgemv, cblas_dgemv)(CblasRowMajor, transpose_if(across), across ? terms : results,
                                   across ? results : terms, alpha_, matrix.data, matrix.leading,
                                   vector, static_cast<int>(vector_stride), beta_, c_.data,
                                   static_cast<int>(result_stride));
  }

  template <class ForFloat, class ForDouble>
  static auto blas(ForFloat for_float, ForDouble for_double) {
    return std::get<std::is_same_v<T, float> ? 0 : 1>(std::pair(for_float, for_double));
  }

  const GemmProblem& p_;
  Matrix<T> a_;
  Matrix<T> b_;
  Matrix<T> c_;
  T alpha_;
  T beta_;
};

template <class T>
void run_stack(const GemmProblem& problem) {
  if (problem.batch == 1) return Product<T>(problem, 0).run();
  const int64_t work = problem.m * problem.n * problem.k + 1;
  const bool by_products = work < kSmallProduct || problem.batch % get_num_threads() == 0;
  parallel_for(0, problem.batch, by_products ? 1 + internal::GRAIN_SIZE / work : problem.batch,
               [&](int64_t begin, int64_t end) {
                 for (int64_t index = begin; index < end; ++index) Product<T>(problem, index).run();
               });
}

}  // namespace

void gemm_kernel(const GemmProblem& problem) {
  if (problem.dtype == kFloat) return run_stack<float>(problem);
  if (problem.dtype == kDouble) return run_stack<double>(problem);
  run_stack<int64_t>(problem);
}

}  // namespace at::native::cpu
