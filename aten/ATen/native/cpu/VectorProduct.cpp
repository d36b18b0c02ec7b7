#include <ATen/Parallel.h>
#include <ATen/native/cpu/Scratch.h>
#include <ATen/native/cpu/VectorProduct.h>
#include <ATen/native/cpu/simd/Blocks.h>

namespace at::native::cpu {
namespace {

constexpr int64_t kMostSums = 2048;  // They stay in the first cache.
constexpr int64_t kUnit = 16;        // Threads part at a multiple of this many results.

}  // namespace

template <class T>
void multiply_by_vector(const VectorProduct<T>& p) {
  const bool gathers = p.vector_stride != 1;
  const Scratch<T> gathered(gathers ? p.terms : 0);
  for (int64_t l = 0; gathers && l < p.terms; ++l)
    gathered.data()[l] = p.vector[l * p.vector_stride];
  const T* vector = gathers ? gathered.data() : p.vector;

  const simd::BlockKernels<T>& kernels = simd::block_kernels<T>();
  const int64_t grain = 1 + internal::GRAIN_SIZE / (kUnit * p.terms);
  parallel_for(0, divup(p.results, kUnit), grain, [&](int64_t begin, int64_t end) {
    const int64_t last = std::min(p.results, end * kUnit);
    for (int64_t first = begin * kUnit; first < last; first += kMostSums) {
      const int64_t count = std::min(kMostSums, last - first);
      alignas(64) T sums[kMostSums];
      const T* part = p.matrix + first * (p.is_across ? 1 : p.leading_stride);
      (p.is_across ? kernels.weigh_rows : kernels.dot_rows)(sums, count, part, p.leading_stride,
                                                            vector, p.terms);
      T* out = p.c + first * p.c_stride;
      for (int64_t i = 0; i < count; ++i, out += p.c_stride)
        *out = p.beta == 0 ? p.alpha * sums[i] : p.alpha * sums[i] + p.beta * *out;
    }
  });
}

template void multiply_by_vector(const VectorProduct<float>&);
template void multiply_by_vector(const VectorProduct<double>&);

}  // namespace at::native::cpu
