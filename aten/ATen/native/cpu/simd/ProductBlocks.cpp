// The loops in which products, convolutions and attention spend their time.
//
// A processor can multiply faster than it can load. So a block of sums is kept in registers, where
// each element that is loaded serves a whole row or column of the block.
#include <ATen/native/cpu/simd/Amx.h>
#include <ATen/native/cpu/simd/Blocks.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ATen/native/cpu/simd/ProductBlocks.cpp"
#include <hwy/foreach_target.h>  // It includes this file again for each target.
// After foreach_target.h, as everything that is compiled for each target must be.
#include <ATen/native/cpu/simd/VectorMath-inl.h>

HWY_BEFORE_NAMESPACE();
namespace at::native::simd::HWY_NAMESPACE {
namespace {

// The sums take three quarters of the registers, of which there are 32 or 16.
constexpr int kPanelVectors = HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_NEON ? 4 : 2;

// Writes a block of finished sums, whose first row is `first`.
template <int kVectors, class T>
HWY_NOINLINE void write_sums(const PanelProduct<T>& p, int64_t first, int rows,
                             const Vec<T> (*sums)[kVectors]) {
  constexpr int kLast = kVectors - 1;
  const int64_t rest = p.columns - kLast * kLanes<T>;
  const bool is_ragged = rest < kLanes<T>;
  const bool adds = p.beta != 0;
  const Vec<T> alpha = splat(p.alpha);
  const Vec<T> beta = splat(p.beta);
  Vec<T> bias[kVectors];
  for (int v = 0; v < kVectors; ++v) {
    bias[v] = p.bias == nullptr ? splat(T{0})
              : v == kLast      ? load_some(p.bias + v * kLanes<T>, rest, T{0})
                                : load(p.bias + v * kLanes<T>);
  }
  T* const c = p.c;
  const int64_t* const c_rows = p.c_rows + first;
  for (int r = 0; r < rows; ++r) {
    T* out = c + c_rows[r];
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v, out += kLanes<T>) {
      const Vec<T> value = hn::MulAdd(sums[r][v], alpha, bias[v]);
      if (v == kLast && is_ragged) {
        store_some(adds ? hn::MulAdd(load_some(out, rest, T{0}), beta, value) : value, out, rest);
      } else {
        store(adds ? hn::MulAdd(load(out), beta, value) : value, out);
      }
    }
  }
}

// `sum + a * b`, where each lane of a and b is one number, or a pair of BFloat16.
template <bool kPairs, class V>
HWY_INLINE V multiply_add(V a, V b, V sum) {
  if constexpr (kPairs) {
    auto raw = sum.raw;
    asm("vdpbf16ps %2, %1, %0"
        : "+v"(raw)
        : "v"(a.raw), "v"(b.raw));  // Highway has no such operation.
    return {raw};
  } else {
    return hn::MulAdd(a, b, sum);
  }
}

template <int kRows, int kVectors, bool kPairs, class T>
HWY_NOINLINE void multiply_block(const PanelProduct<T>& p, int64_t first) {
  const T* a[kRows];
  Vec<T> sums[kRows][kVectors];
#pragma GCC unroll 12
  for (int r = 0; r < kRows; ++r) {
    a[r] = p.a + p.a_rows[first + r];
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) {
      sums[r][v] = splat(T{0});
      __builtin_prefetch(p.c + p.c_rows[first + r] + v * kLanes<T>, 1);
    }
  }

  // [block]
  const T* b = p.b;
  for (int64_t step = 0; step < p.steps; ++step, b += p.b_stride) {
    const int64_t offset = p.a_steps[step];
    Vec<T> right[kVectors];
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) right[v] = load(b + v * kLanes<T>);
#pragma GCC unroll 12
    for (int r = 0; r < kRows; ++r) {
      const Vec<T> left = splat(a[r][offset]);
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v)
        sums[r][v] = multiply_add<kPairs>(left, right[v], sums[r][v]);
    }
  }
  // [block]

  // The sums are handed on as a copy. If their own address were taken, they would live in memory.
  Vec<T> finished[kRows][kVectors];
#pragma GCC unroll 12
  for (int r = 0; r < kRows; ++r) {
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) finished[r][v] = sums[r][v];
  }
  write_sums<kVectors>(p, first, kRows, finished);
}

template <class T, bool kPairs = false, int kVectors = kPanelVectors>
void multiply(const PanelProduct<T>& p) {
  if constexpr (kVectors > 1) {
    if (p.columns <= (kVectors - 1) * kLanes<T>) return multiply<T, kPairs, kVectors - 1>(p);
  }
  constexpr int kRows = kVectors == kPanelVectors ? 6 : 8;
  int64_t row = 0;
  // One vector of 8 rows has too few sums to hide how long a pair's addition takes. But 12 rows
  // that lie a multiple of 4 KiB apart would be too many for one set of the first cache.
  if constexpr (kVectors == 1 && kPairs) {
    for (; row + 12 <= p.rows && (p.a_rows[1] - p.a_rows[0]) * sizeof(T) % 4096 != 0; row += 12)
      multiply_block<12, kVectors, kPairs>(p, row);
  }
  for (; row + kRows <= p.rows; row += kRows) multiply_block<kRows, kVectors, kPairs>(p, row);
  for (; row + 4 <= p.rows; row += 4) multiply_block<4, kVectors, kPairs>(p, row);
  for (; row + 2 <= p.rows; row += 2) multiply_block<2, kVectors, kPairs>(p, row);
  if (row < p.rows) multiply_block<1, kVectors, kPairs>(p, row);
}

void interleave(void* words, const void* first, const void* second, int64_t count) {
  const auto* low = static_cast<const uint16_t*>(first);
  const auto* high = static_cast<const uint16_t*>(second);
  for (int64_t i = 0; i < count; ++i) {
    const uint32_t word = low[i] | uint32_t{high[i]} << 16;
    std::memcpy(static_cast<char*>(words) + i * sizeof(word), &word, sizeof(word));
  }
}

// On Intel's processors without AMX, the instruction for pairs does no more work in a cycle than
// the one for floats.
PairKernels choose_pair_kernels() {
#if HWY_TARGET == HWY_AVX3
  if (has_amx()) return {multiply_with_amx, false, interleave};
  if (__builtin_cpu_supports("avx512bf16") && __builtin_cpu_is("amd"))
    return {multiply<float, true>, true, interleave};
#endif
  return {nullptr, false, interleave};
}

template <class T>
constexpr BlockKernels<T> kKernels = {kLanes<T>, (kPanelVectors * kLanes<T>), multiply<T>};

}  // namespace

PairKernels* pair_blocks() {
  static PairKernels kernels = choose_pair_kernels();
  return &kernels;
}

const BlockKernels<float>* float_blocks() { return &kKernels<float>; }
const BlockKernels<double>* double_blocks() { return &kKernels<double>; }

}  // namespace at::native::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace at::native::simd {

HWY_EXPORT(float_blocks);
HWY_EXPORT(double_blocks);
HWY_EXPORT(pair_blocks);

PairKernels& pair_kernels() { return *HWY_DYNAMIC_DISPATCH(pair_blocks)(); }

template <>
const BlockKernels<float>& block_kernels() {
  return *HWY_DYNAMIC_DISPATCH(float_blocks)();
}

template <>
const BlockKernels<double>& block_kernels() {
  return *HWY_DYNAMIC_DISPATCH(double_blocks)();
}

}  // namespace at::native::simd
#endif
