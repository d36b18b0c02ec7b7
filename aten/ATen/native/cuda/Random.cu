// Fills an array with random values. Each counter gives 128 bits: four values of up to 32 bits, or
// two of 64.
#include <ATen/native/cuda/Kernels.h>
#include <ATen/native/cuda/Philox.h>

#include <ATen/native/cuda/Elements.cuh>
#include <cmath>
#include <numbers>

namespace at::native::cuda {
namespace {

template <class S>
constexpr int kValuesOfACounter = sizeof(S) == 8 ? 2 : 4;

// The bits for value `i`, at the top of 64.
template <class S>
__device__ uint64_t bits_for(const FourWords& words, int i) {
  if constexpr (sizeof(S) == 8) {
    return uint64_t{words.at[2 * i]} << 32 | words.at[2 * i + 1];
  } else {
    return uint64_t{words.at[i]} << 32;
  }
}

// In [0, 1), with every digit that a T has.
template <class T>
__device__ T unit_from(uint64_t bits) {
  constexpr int kDigits = std::numeric_limits<T>::digits;
  return static_cast<T>(bits >> (64 - kDigits)) / static_cast<T>(uint64_t{1} << kDigits);
}

// Makes values `i` and `i + 1`, since normal ones come in pairs.
template <class S, class T = Computed<S>>
__device__ void draw_pair(Distribution kind, const DrawSettings& settings, const FourWords& words,
                          int i, S* pair) {
  const uint64_t bits[2] = {bits_for<S>(words, i), bits_for<S>(words, i + 1)};
  if constexpr (std::is_integral_v<S>) {
    for (int k = 0; k < 2; ++k) {
      const uint64_t step = settings.range == 0 ? bits[k] : __umul64hi(bits[k], settings.range);
      pair[k] = static_cast<S>(static_cast<uint64_t>(settings.lowest) + step);
    }
  } else if (kind == Distribution::Normal) {
    const T radius = std::sqrt(-2 * std::log(1 - unit_from<T>(bits[0])));
    const T angle = 2 * std::numbers::pi_v<T> * unit_from<T>(bits[1]);
    const auto mean = static_cast<T>(settings.first);
    const auto deviation = static_cast<T>(settings.second);
    pair[0] = cast<S>(mean + deviation * radius * std::cos(angle));
    pair[1] = cast<S>(mean + deviation * radius * std::sin(angle));
  } else {
    const auto first = static_cast<T>(settings.first);
    const auto second = static_cast<T>(settings.second);
    for (int k = 0; k < 2; ++k) {
      const T unit = unit_from<T>(bits[k]);
      if (kind == Distribution::Bernoulli) {
        pair[k] = cast<S>(unit < first ? T{1} : T{0});
      } else if (kind == Distribution::Exponential) {
        // Never 0, since `multinomial` divides by it.
        const T least = std::numeric_limits<T>::epsilon() / 4;
        pair[k] = cast<S>((unit > 0 ? -std::log1p(-unit) : least) / first);
      } else {
        // Rounding can reach the upper bound, which is not in the range.
        const S value = cast<S>(first + unit * (second - first));
        pair[k] = cast<T>(value) >= cast<T>(cast<S>(second)) ? cast<S>(first) : value;
      }
    }
  }
}

// [draw]
template <class S>
__global__ void draw_kernel(Distribution kind, DrawProblem p) {
  constexpr int kCount = kValuesOfACounter<S>;
  for (const int64_t index : grid_indices(divide_up(p.count, kCount))) {
    const uint64_t counter = p.offset + index;
    const FourWords words = philox(
        {{static_cast<uint32_t>(counter), static_cast<uint32_t>(counter >> 32), 0, 0}}, p.seed);
    Pack<S, kCount> values;
#pragma unroll
    for (int i = 0; i < kCount; i += 2) draw_pair(kind, p.settings, words, i, values.at + i);
    values.store(static_cast<char*>(p.values) + index * sizeof values, sizeof(S),
                 p.count - index * kCount);
  }
}
// [draw]

}  // namespace

void draw(Distribution kind, const DrawProblem& p) {
  visit_among<float, double, Half, BFloat16, int64_t>(p.dtype, [&]<class S>() {
    launch_threads(name_of(kind), draw_kernel<S>, divide_up(p.count, kValuesOfACounter<S>), kind,
                   p);
  });
}

}  // namespace at::native::cuda
