#include <ATen/Parallel.h>
#include <ATen/native/cpu/Contraction.h>
#include <ATen/native/cpu/ConvertMatrix.h>
#include <ATen/native/cpu/ConvertRun.h>
#include <ATen/native/cpu/Scratch.h>
#include <ATen/native/cpu/VectorProduct.h>

namespace at::native::cpu {
namespace {

constexpr int64_t kUnit = 16;         // Threads part at a multiple of this many results.
constexpr int64_t kMostSums = 4096;   // They stay in the first cache,
constexpr int64_t kMostTerms = 8192;  // as does a piece of the vectors with this many elements.
constexpr int64_t kBlockRows = 96;    // A multiple of the rows of every block of dot products.

// One thread's buffers, and its work on a block of results.
template <class S, class Out, class In>
class Stream {
 public:
  using T = opmath_type<S>;

  explicit Stream(const VectorProduct<S, Out, In>& problem) : p_(problem) {}

  // The most results in a block. Several passes over a block of rows find them in the cache.
  int64_t block_results() const {
    if (p_.count == 1) return kMostSums / 2;
    return p_.is_across ? kMostSums / p_.count / kUnit * kUnit : kBlockRows;
  }

  // Sums the terms `[begin, end)` for `results` from `first`, piece by piece, which also keeps the
  // rounding error of a long sum small.
  Strided<T> sum(int64_t first, int64_t results, int64_t begin, int64_t end) const {
    const int64_t pitch = divup(results, kUnit) * kUnit;
    const int64_t piece = p_.count == 1 ? kMostTerms : kMostTerms / 4;
    for (int64_t term = begin; term < end; term += piece) {
      const int64_t terms = std::min(piece, end - term);
      const S* matrix = p_.matrix + (p_.is_across ? term * p_.leading_stride + first
                                                  : first * p_.leading_stride + term);
      const auto multiply = [&]<class V>(void (*kernel)(const simd::ThinProduct<S, V>&)) {
        const Strided<const V> vectors = vectors_from<V>(term, terms);
        kernel({p_.count, results, terms, matrix, p_.leading_stride, vectors.data,
                vectors.row_stride, term == begin ? totals_ : sums_, pitch});
      };
      if (goes_by_pairs()) {
        multiply(kernels_.dot_rows_by_pairs);
      } else {
        multiply(p_.is_across ? kernels_.weigh_rows : kernels_.dot_rows);
      }
      for (int64_t row = 0; term > begin && row < p_.count * pitch; row += pitch) {
        for (int64_t i = row; i < row + results; ++i) totals_[i] += sums_[i];
      }
    }
    return {totals_, pitch, 1};
  }

  // Each result is rounded once, here.
  void write(Strided<T> sums, int64_t first, int64_t results) const {
    const auto [alpha, beta, bias, step] =
        std::tuple(p_.alpha, p_.beta, p_.bias, p_.c.column_stride);
    for (int64_t v = 0; v < p_.count; ++v) {
      T* in = sums.data + v * sums.row_stride;
      Out* out = p_.c.data + v * p_.c.row_stride + first * step;
      for (int64_t i = 0; alpha != 1 && i < results; ++i) in[i] *= alpha;
      for (int64_t i = 0; beta != 0 && i < results; ++i)
        in[i] += beta * static_cast<T>(out[i * step]);
      for (int64_t i = 0; bias.data != nullptr && i < results; ++i)
        in[i] += static_cast<T>(bias.data[v * bias.row_stride + (first + i) * bias.column_stride]);
      if (NarrowFloat<Out> && step == 1 && results >= kUnit) {
        convert_run(out, CppTypeToScalarType<Out>::value, in, kFloat, results);
      } else {
        for (int64_t i = 0; i < results; ++i) out[i * step] = in[i];
      }
    }
  }

 private:
  bool goes_by_pairs() const {
    return std::is_same_v<In, S> && !p_.is_across && kernels_.dot_rows_by_pairs != nullptr;
  }

  // A piece of the vectors with contiguous rows of `V`, which is a copy only if it must be.
  template <class V>
  Strided<const V> vectors_from(int64_t term, int64_t terms) const {
    Strided<const In> stored = p_.vectors;
    stored.data += term * stored.column_stride;
    if constexpr (std::is_same_v<In, V>) {
      if (stored.column_stride == 1) return stored;
    }
    const Strided<V> copy{reinterpret_cast<V*>(vectors_), divup(terms, kUnit) * kUnit, 1};
    convert_matrix<V, In>(copy, stored, p_.count, terms);
    return copy;
  }

  const VectorProduct<S, Out, In>& p_;
  const simd::StoredKernels<S>& kernels_ = simd::stored_kernels<S>();
  T* totals_ = reinterpret_cast<T*>(
      thread_scratch((2 * kMostSums + kMostVectors * kMostTerms / 4) * sizeof(T)));
  T* sums_ = totals_ + kMostSums;
  T* vectors_ = sums_ + kMostSums;
};

// With few results, as in a dot product, the terms are cut into parts for the threads.
template <class S, class Out, class In>
void share_terms(const VectorProduct<S, Out, In>& p, int64_t parts) {
  using T = opmath_type<S>;
  const int64_t elements = p.count * p.results;
  const int64_t length = divup(divup(p.terms, parts), kUnit) * kUnit;
  const Scratch<T> partial(parts * elements);
  parallel_for(0, divup(p.terms, length), 1, [&](int64_t begin, int64_t end) {
    const Stream own(p);
    for (int64_t part = begin; part < end; ++part) {
      copy_matrix<T>({partial.data() + part * elements, p.results, 1},
                     own.sum(0, p.results, part * length, std::min(p.terms, (part + 1) * length)),
                     p.count, p.results);
    }
  });
  T* total = partial.data();
  for (int64_t part = 1; part * length < p.terms; ++part) {
    for (int64_t i = 0; i < elements; ++i) total[i] += total[part * elements + i];
  }
  Stream(p).write({total, p.results, 1}, 0, p.results);
}

}  // namespace

template <class S, class Out, class In>
void multiply_by_vectors(const VectorProduct<S, Out, In>& p) {
  if (p.results < 2 * kUnit) {
    const int64_t parts = std::min<int64_t>(p.results * p.terms / internal::GRAIN_SIZE, kMostCuts);
    if (parts > 1) return share_terms(p, parts);
  }
  const int64_t grain = 1 + internal::GRAIN_SIZE / (kUnit * p.terms);
  parallel_for(0, divup(p.results, kUnit), grain, [&](int64_t begin, int64_t end) {
    const Stream own(p);
    const int64_t last = std::min(p.results, end * kUnit);
    for (int64_t first = begin * kUnit; first < last; first += own.block_results()) {
      const int64_t results = std::min(own.block_results(), last - first);
      own.write(own.sum(first, results, 0, p.terms), first, results);
    }
  });
}

template void multiply_by_vectors(const VectorProduct<float>&);
template void multiply_by_vectors(const VectorProduct<double>&);
template void multiply_by_vectors(const VectorProduct<Half>&);
template void multiply_by_vectors(const VectorProduct<Half, float>&);
template void multiply_by_vectors(const VectorProduct<Half, Half, float>&);
template void multiply_by_vectors(const VectorProduct<BFloat16>&);
template void multiply_by_vectors(const VectorProduct<BFloat16, float>&);
template void multiply_by_vectors(const VectorProduct<BFloat16, BFloat16, float>&);

}  // namespace at::native::cpu
