// Matrix products: picks who does each, and shares a stack of them among threads.
#include <ATen/Parallel.h>
#include <ATen/native/cpu/Blas.h>
#include <ATen/native/cpu/Contraction.h>
#include <ATen/native/cpu/Kernels.h>
#include <ATen/native/cpu/LibraryKernels.h>
#include <ATen/native/cpu/VectorProduct.h>
#include <ATen/native/cpu/simd/Blocks.h>

#include <climits>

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
        leading(stack.leading_stride),
        transposed(stack.transposed) {}

  T& operator()(int64_t row, int64_t column) const {
    return data[row * row_stride + column * column_stride];
  }

  T* data;
  int64_t row_stride;
  int64_t column_stride;
  int64_t leading;
  bool transposed;
};

// Integers wrap round, so sums in 32 bits have the same low bits as sums in fewer.
template <class S>
using Sum = std::conditional_t<std::is_integral_v<S> && sizeof(S) < 4, int32_t, opmath_type<S>>;

// One product of a stack. The factors are stored as `S`, and the sums are of `T`.
template <class S, class Out>
class Product {
 public:
  using T = Sum<S>;

  Product(const GemmProblem& problem, int64_t index)
      : p_(problem),
        a_(problem.a, index),
        b_(problem.b, index),
        c_(problem.c, index),
        alpha_(problem.alpha.to_unchecked<T>()),
        beta_(problem.beta.to_unchecked<T>()),
        bias_(static_cast<const S*>(problem.bias)) {}

  // [choose]
  void run() const {
    if constexpr (std::is_floating_point_v<T>) {
      if (p_.m * p_.n * p_.k > kTinyProduct) {
        if (is_thin()) return with_vectors();
        if constexpr (!NarrowFloat<S>) {
          if (suits_blas()) return with_blas();
        }
        return with_blocks();
      }
    }
    parallel_for(0, p_.m, 1 + internal::GRAIN_SIZE / (p_.n * p_.k + 1),
                 [this](int64_t begin, int64_t end) { with_loop(begin, end); });
  }
  // [choose]

 private:
  // Whether one factor is a vector, or a few long ones beside a large matrix.
  bool is_thin() const {
    const auto [few, many] = std::minmax(p_.m, p_.n);
    return few == 1 || (few <= kMostVectors && std::min(many, p_.k) >= 64);
  }

  // Our blocks were measured against the BLAS with vectors of 32 bytes and more.
  bool suits_blas() const {
    return simd::block_kernels<T>().lanes * sizeof(T) < 32 &&
           std::max({p_.m, p_.n, p_.k, a_.leading, b_.leading, c_.leading}) <= INT_MAX;
  }

  // Whichever way b lies, the innermost loop runs along it.
  C10_NOINLINE void with_loop(int64_t begin, int64_t end) const {
    constexpr int64_t kRun = 64;
    const int64_t k = p_.k;
    for (int64_t i = begin; i < end; ++i) {
      for (int64_t first = 0; first < p_.n; first += kRun) {
        const int64_t count = std::min(kRun, p_.n - first);
        T sums[kRun];
        if (b_.transposed || count < 8) {
          for (int64_t j = 0; j < count; ++j) {
            T sum = 0;
            for (int64_t l = 0; l < k; ++l)
              sum += static_cast<T>(a_(i, l)) * static_cast<T>(b_(l, first + j));
            sums[j] = sum;
          }
        } else {
          std::fill_n(sums, count, T{0});
          for (int64_t l = 0; l < k; ++l) {
            // NOLINTNEXTLINE(bugprone-signed-char-misuse): an int8 is a number.
            const auto left = static_cast<T>(a_(i, l));
            const S* right = &b_(l, first);
            for (int64_t j = 0; j < count; ++j) sums[j] += left * static_cast<T>(right[j]);
          }
        }
        Out* out = &c_(i, first);
        for (int64_t j = 0; j < count; ++j) {
          T product = alpha_ * sums[j];
          if (bias_ != nullptr) product += static_cast<T>(bias_[first + j]);
          out[j] =
              static_cast<Out>(beta_ == 0 ? product : product + beta_ * static_cast<T>(out[j]));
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
      contract<S, Out>({m, n, k, a_.data, a_.row_stride, a_.column_stride, b_.data, b_.row_stride,
                        b_.column_stride, c_.data, c_.row_stride, 1, alpha_, beta_, bias_});
    } else {
      contract<S, Out>({n, m, k, b_.data, b_.column_stride, b_.row_stride, a_.data,
                        a_.column_stride, a_.row_stride, c_.data, 1, c_.row_stride, alpha_, beta_,
                        bias_, /*bias_by_rows=*/bias_ != nullptr});
    }
  }

  // The BLAS reads matrices by columns, so it too is given the product of the transposes.
  void with_blas() const {
    const auto as_ints = [](auto... sizes) { return std::array{static_cast<int>(sizes)...}; };
    const auto [m, n, k, a_leading, b_leading, c_leading] =
        as_ints(p_.m, p_.n, p_.k, a_.leading, b_.leading, c_.leading);
    if (bias_ != nullptr) copy_matrix<T>({c_.data, c_.row_stride, 1}, {bias_, 0, 1}, m, n);
    const T beta = bias_ != nullptr ? 1 : beta_;
    blas<T>().gemm(b_.transposed ? "T" : "N", a_.transposed ? "T" : "N", &n, &m, &k, &alpha_,
                   b_.data, &b_leading, a_.data, &a_leading, &beta, c_.data, &c_leading, 1, 1);
  }

  // The vectors are the columns of b, or the rows of a.
  void with_vectors() const {
    if (p_.n <= p_.m) {
      multiply_by_vectors<S, Out>({p_.n,
                                   p_.m,
                                   p_.k,
                                   a_.data,
                                   a_.leading,
                                   a_.transposed,
                                   {b_.data, b_.column_stride, b_.row_stride},
                                   {c_.data, 1, c_.row_stride},
                                   alpha_,
                                   beta_,
                                   {bias_, 1, 0}});
    } else {
      multiply_by_vectors<S, Out>({p_.m,
                                   p_.n,
                                   p_.k,
                                   b_.data,
                                   b_.leading,
                                   !b_.transposed,
                                   {a_.data, a_.row_stride, a_.column_stride},
                                   {c_.data, c_.row_stride, 1},
                                   alpha_,
                                   beta_,
                                   {bias_, 0, 1}});
    }
  }

  const GemmProblem& p_;
  Matrix<S> a_;
  Matrix<S> b_;
  Matrix<Out> c_;
  T alpha_;
  T beta_;
  const S* bias_;
};

template <class S, class Out = S>
void run_stack(const GemmProblem& problem) {
  if (problem.batch == 1) return Product<S, Out>(problem, 0).run();
  const int64_t work = problem.m * problem.n * problem.k + 1;
  const bool by_products = work < kSmallProduct || problem.batch % get_num_threads() == 0;
  parallel_for(0, problem.batch, by_products ? 1 + internal::GRAIN_SIZE / work : problem.batch,
               [&](int64_t begin, int64_t end) {
                 for (int64_t index = begin; index < end; ++index)
                   Product<S, Out>(problem, index).run();
               });
}

}  // namespace

void gemm_kernel(const GemmProblem& problem) {
  if (isComplexType(problem.dtype)) return multiply_complex(problem);
  c10::impl::visit_dtype(problem.dtype, [&]<class S>() {
    if constexpr (NarrowFloat<S>) {
      if (problem.keeps_float_sums) return run_stack<S, float>(problem);
    }
    if constexpr (!std::is_same_v<S, bool>) run_stack<S>(problem);
  });
}

}  // namespace at::native::cpu
